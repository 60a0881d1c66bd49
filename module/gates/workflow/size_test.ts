import assert from "assert";
import * as fc from "fast-check";
import { expectedLines } from "./size.ts";

Deno.test("an edit's size is the lines that it adds and removes, whatever surrounds them and whichever tool makes it", async () => {
  const some = (name: string) => fc.nat(20).map((count) => Array.from({ length: count }, (_, n) => `${name} ${n}\n`));
  await fc.assert(
    fc.asyncProperty(some("same"), some("old"), some("new"), async (same, removed, added) => {
      fc.pre(removed.length + added.length > 0);
      const edit = { old_string: [...same, ...removed].join(""), new_string: [...same, ...added].join("") };
      const hunk = [same.map((line) => ` ${line}`), removed.map((line) => `-${line}`), added.map((line) => `+${line}`)];
      const command = `*** Update File: other.ts\n+x\n*** Update File: src/a.ts\n@@\n${
        hunk.flat().join("")
      }*** End Patch`;
      for (const input of [edit, { edits: [edit] }, { command }]) {
        assert.equal(await expectedLines({ path: "/project/src/a.ts", input }), removed.length + added.length);
      }
    }),
    { seed: 14, numRuns: 100 },
  );
});
