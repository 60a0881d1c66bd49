import assert from "assert";
import * as fc from "fast-check";
import { posix } from "node:path";
import { basename, dirname, resolve } from "./paths.ts";

const names = fc.array(fc.constantFrom("a", "b.c", ".d", "e f"), { minLength: 1, maxLength: 4 });

Deno.test("dirname, basename and resolve agree with node:path, on relative paths too", async () => {
  await fc.assert(
    fc.property(fc.constantFrom("", "/", "../"), names, (start, parts) => {
      const path = start + parts.join("/");
      assert.deepEqual(
        [dirname(path), basename(path), resolve("/x/y", path)],
        [posix.dirname(path), posix.basename(path), posix.resolve("/x/y", path)],
      );
    }),
    { seed: 1 },
  );
});
