import assert from "assert";
import * as fc from "fast-check";
import { splitDiff } from "./diff.ts";

Deno.test("splitting keeps every character, in order, in parts near the limit", async () => {
  const body = fc.array(fc.stringMatching(/^[-+ ][a-z]{0,90}$/), { maxLength: 20 });
  await fc.assert(
    fc.property(fc.array(body, { maxLength: 6 }), fc.integer({ min: 40, max: 400 }), (bodies, length) => {
      const patches = bodies.map((lines, n) => ({
        paths: [`${n}`],
        text: [`diff --git ${n}`, ...lines, ""].join("\n"),
      }));
      const parts = splitDiff(patches, length);
      const bare = parts.map(({ text }) => text.replace(/diff --git \d\n@@ continued at \+\d+ @@\n/g, ""));
      assert.equal(bare.join(""), patches.map(({ text }) => text).join(""));
      assert.ok(bare.every((text) => text.length <= length));
      for (const { paths, text } of parts) assert.ok(paths.every((path) => text.includes(`diff --git ${path}`)));
    }),
    { seed: 4 },
  );
});
