import assert from "assert";
import * as fc from "fast-check";
import { chainsFrom } from "./ledger.ts";

Deno.test("a version counts as reviewed exactly when reviewed steps lead to it", async () => {
  const version = fc.constantFrom(..."abcdef");
  await fc.assert(
    fc.property(fc.array(fc.record({ before: version, after: version })), (steps) => {
      const chains = chainsFrom(["a"], steps);
      for (const [end, chain] of chains) {
        assert.deepEqual([chain[0], chain.at(-1)], ["a", end]);
        const isStep = (to: string, at: number) =>
          steps.some(({ before, after }) => before === chain[at] && after === to);
        assert.ok(chain.slice(1).every(isStep));
      }
      assert.ok(steps.every(({ before, after }) => !chains.has(before) || chains.has(after)));
    }),
    { seed: 4 },
  );
});
