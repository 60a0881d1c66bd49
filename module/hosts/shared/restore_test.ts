import assert from "assert";
import * as fc from "fast-check";
import { listing } from "../../../tests/support/hosts/machine.ts";
import { scratchDir } from "../../process/run.ts";
import { restorePoint } from "./restore.ts";
import { removeAll } from "./tree.ts";

const { entry } = fc.letrec((tie) => ({
  entry: fc.oneof(
    { maxDepth: 2 },
    fc.constant(undefined),
    fc.record({ text: fc.string({ maxLength: 2 }), mode: fc.constantFrom(0o600, 0o666, 0o755) }),
    fc.record({ target: fc.constantFrom("a", "nowhere", ".") }),
    fc.record({ children: fc.dictionary(fc.constantFrom("a", "b"), tie("entry")) }),
  ),
}));

function make(path, each) {
  removeAll(path);
  if (each?.target) Deno.symlinkSync(each.target, path);
  if (each?.mode) Deno.writeTextFileSync(path, each.text, { mode: each.mode });
  if (each?.children) Deno.mkdirSync(path);
  for (const [name, child] of Object.entries(each?.children ?? {})) make(`${path}/${name}`, child);
}

Deno.test("whatever was at a path comes back, whatever has replaced it", async () => {
  await fc.assert(
    fc.property(entry, entry, (before, after) => {
      using scratch = scratchDir();
      make(`${scratch.path}/it`, before);
      const [expected, restore] = [listing(scratch.path), restorePoint(`${scratch.path}/it`)];
      make(`${scratch.path}/it`, after);
      restore();
      assert.deepEqual(listing(scratch.path), expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});
