import assert from "assert";
import * as fc from "fast-check";
import { isSameFailure, newLines } from "./failure.ts";

const failure = (output, code = 1, root = "/work/app") => ({ code, output, root });
const each = (names, line) => names.map(line).join("\n");

/** Each tool's output for the tests that fail and pass, with `n` in all that differs from run to run. */
const TOOLS = {
  pytest: (bad, good, n) =>
    `collected ${bad.length + good.length} items\n\ntests/test_a.py ${"F".repeat(bad.length)}${
      ".".repeat(good.length)
    } [100%]
${
      each(bad, (name) =>
        `____ ${name} ____\ntmp_path = PosixPath('/tmp/pytest-of-me/pytest-${n}/x0')\nE  assert <A at 0x7f00aa${n}> is None\ntests/test_a.py:${n}: AssertionError`)
    }
${"=".repeat(3 + n % 9)} ${bad.length} failed, ${good.length} passed in 0.${n}s =====`,
  go: (bad, good, n) =>
    `${each(bad, (name) => `--- FAIL: ${name} (0.${n}s)\n    a_test.go:${n}: got 1`)}\nFAIL\tx/a\t0.${n}s\n${
      each(good, (name) => `ok  \tx/${name}\t(cached)`)
    }`,
  node: (bad, good, n) =>
    `${each(good, (name, at) => `# Subtest: ${name}\nok ${at} - ${name}\n  ---\n  duration_ms: ${n}.1\n  ...`)}
${each(bad, (name, at) => `not ok ${n + at} - ${name}\n  location: '/work/app/a.test.js:${n}:1'`)}
1..${n}\n# tests ${n}\n# pass ${good.length}\n# fail ${bad.length}\n# duration_ms ${n}`,
  mocha: (bad, good, n) =>
    `${
      each(good, (name) => `  ${name}\n    inner\n      ✔ works (${n}ms)`)
    }\n  ${good.length} passing (${n}ms)\n  ${bad.length} failing
${each(bad, (name, at) => `  ${at + 1}) ${name}:\n     Error: no\n      at Context.<anonymous> (a.test.js:${n}:3)`)}`,
  jest: (bad, good, n) =>
    `${each(good, (name) => `PASS ${name}.js`)}\n${
      each(bad, (name) => `  ● ${name}\n      ${n} | near(${n});\n    > ${n + 1} | expect(1)`)
    }
Tests:       ${bad.length} failed, ${good.length} passed, ${n} total\nTime:        ${n}.1 s`,
  cargo: (bad, good, n) =>
    `running ${n} tests\n${each(good, (name) => `test ${name} ... ok`)}\n${
      each(bad, (name) => `thread '${name}' (${n}) panicked at src/lib.rs:${n}:9:`)
    }
test result: FAILED. ${good.length} passed; ${bad.length} failed; 0 ignored; finished in 0.${n}s`,
  eslint: (bad, _, n) =>
    `/work/app/a.js\n${
      each(bad, (name) => `  ${n}:7  error  '${name}' is unused  no-unused-vars`)
    }\n✖ ${bad.length} problems (${bad.length} errors, 0 warnings)`,
  tsc: (bad, _, n) => each(bad, (name) => `src/a.ts(${n},7): error TS2304: Cannot find name '${name}'.`),
  mypy: (bad, _, n) =>
    `${each(bad, (name) => `a.py:${n}: error: Name "${name}" is not defined`)}\nFound ${bad.length} error${
      bad.length > 1 ? "s" : ""
    } in 1 file (checked ${n} source files)`,
};

for (const [tool, print] of Object.entries(TOOLS)) {
  Deno.test(`${tool}: any part of the old failures is the same, in any order, and one more is not`, () => {
    const old = ["alpha", "beta", "gamma"];
    const before = failure(print(old, ["one"], 7));
    const cases = [
      fc.shuffledSubarray(old, { minLength: 1 }),
      fc.subarray(["one", "two"]),
      fc.integer({ min: 1, max: 999 }),
    ];
    fc.assert(
      fc.property(...cases, (bad, good, n) => {
        assert.deepEqual(newLines(failure(print(bad, good, n)), before), []);
        assert.ok(isSameFailure(failure(print(bad, good, n)), before));
        for (const more of ["delta", bad[0]]) {
          assert.ok(!isSameFailure(failure(print([...bad, more], good, n)), before));
        }
      }),
      { seed: 12, numRuns: 40 },
    );
  });
}

Deno.test("another value, file, count or ending is another failure, and so is output that says nothing", () => {
  const pairs = [
    ["expected 3, got 4", "expected 3, got 5"],
    ["expected 1.5, got 1.6", "expected 1.5, got 1.7"],
    ["expected 3 items, got 2 items", "expected 3 items, got 1 items"],
    ["AssertionError: took 100ms instead", "AssertionError: took 200ms instead"],
    ["a.js\n  1:1  error  x\nb.js\n  1:1  error  y", "a.js\n  1:1  error  x\n  2:1  error  y"],
    ["broken\n2 failed", "broken\n3 failed"],
    ["broken", "broken\nChecking b.ts failed"],
    ["broken", "broken\n/tmp/build/b.c: error"],
    ["", ""],
    ["> app@1 test\n> ./test", "> app@1 test\n> ./test"],
  ];
  for (const [before, now] of pairs) assert.ok(!isSameFailure(failure(now), failure(before)), now);
  assert.ok(!isSameFailure(failure("broken", 139), failure("broken")));
  assert.ok(isSameFailure(failure("/other/a.ts: broken", 1, "/other"), failure("/work/app/a.ts: broken", 2)));
});

Deno.test("long outputs and odd lines are compared quickly", () => {
  const lines = Array.from({ length: 20_000 }, (_, at) => `src/file${at}.ts(${at},1): error TS1: no`);
  const output = [...lines, ..."a1 ./|:".split("").map((mark) => `x${mark.repeat(1990)}!`), "a".repeat(1e6)].join("\n");
  const began = performance.now();
  assert.ok(isSameFailure(failure(output), failure(output)));
  assert.ok(performance.now() - began < 10_000);
});
