import assert from "assert";
import * as fc from "fast-check";
import { trailsFrom } from "./ledger.ts";

Deno.test("a version counts as reviewed exactly when reviewed steps lead to it", async () => {
  const version = fc.constantFrom(..."abcdef");
  await fc.assert(
    fc.property(fc.array(fc.record({ before: version, after: version })), (steps) => {
      const trails = trailsFrom(["a"], steps);
      for (const [end, trail] of trails) {
        assert.deepEqual([trail[0], trail.at(-1)], ["a", end]);
        const isStep = (to: string, at: number) =>
          steps.some(({ before, after }) => before === trail[at] && after === to);
        assert.ok(trail.slice(1).every(isStep));
      }
      assert.ok(steps.every(({ before, after }) => !trails.has(before) || trails.has(after)));
    }),
    { seed: 4 },
  );
});
