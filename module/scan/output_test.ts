import assert from "assert";
import { missingProgram } from "../process/command.ts";
import { cleanOutput, endOf } from "./output.ts";

const usefulEnd = (output) => endOf(cleanOutput(output), 3000);

Deno.test("colours, links, progress lines and CRLF are gone from the output", () => {
  const output = "\n\x1b[1;31merror\x1b[0m\x1b(B \x1b]8;;file:///a\x07a.ts\x1b]8;;\x07\r\n10%\r50%\rdone\n\n";
  assert.equal(usefulEnd(output), "error a.ts\ndone");
});

Deno.test("a secret is masked even when colour splits it", () => {
  const body = "Zq8" + "x7Kp2Lm9Rt4Vw6Yb1Nc3Hd5Jf0Gs8TeAu";
  assert.ok(!usefulEnd(`token ghp_\x1b[1m${body}\x1b[0m`).includes(body));
});

Deno.test("a long output keeps its first failure and its end, within the limit", () => {
  const passing = (from) => Array.from({ length: 500 }, (_, n) => `ok ${from + n} - fine`);
  const text = usefulEnd([...passing(0), "not ok 500 - adds", "  expected: 3", ...passing(501), "# fail 1"].join("\n"));
  assert.match(text, /^\[…\]\nnot ok 500 - adds\n {2}expected: 3\n[^]*\[…\][^]*# fail 1$/);
  assert.ok(text.length < 3100);
  assert.ok(usefulEnd("x".repeat(100_000)).length < 500);
});

Deno.test("a missing program is told from a failure that mentions one", () => {
  for (
    const [code, output, program] of [
      [127, "sh: 1: eval: tsc: not found", "tsc"],
      [127, "sh: line 9: eslint: command not found", "eslint"],
      [127, "/usr/bin/env: ‘node’: No such file or directory", "node"],
      [
        1,
        'npm error npx canceled due to missing packages and no YES option: ["@biomejs/biome@2.0.0"]',
        "@biomejs/biome",
      ],
      [101, "error: no such command: `clippy`", "clippy"],
      [1, "/usr/bin/python3: No module named pytest", "pytest"],
      [1, "ModuleNotFoundError: No module named 'helper'", undefined],
      [1, "user: not found", undefined],
    ]
  ) assert.equal(missingProgram(code, output), program, output);
});
