import assert from "assert";
import * as fc from "fast-check";
import { globMatcher } from "../module/policy/globs.ts";
import { compileGlob } from "../module/policy/compile_glob.ts";
import { parsePolicy } from "../module/engine/policy.ts";
import { DEFAULT_POLICY } from "../module/gates/mod.ts";

function policyOf(text) {
  const parsed = parsePolicy(text);
  assert.equal(parsed.kind, "policy", parsed.problems?.join("\n"));
  return JSON.parse(JSON.stringify(parsed.policy));
}

function problemsOf(text) {
  const parsed = parsePolicy(text);
  assert.equal(parsed.kind, "problems");
  return parsed.problems;
}

const SAMPLE = `# Our rules
guard:
  off: [cloud]
checks:
  - name: test
    run: |
      npm run build
      npm test
    on: push
`;

Deno.test("an empty file, or one of comments, is the default policy", () => {
  for (const text of ["", "\n", "# nothing yet\n", "---\n", "version: 1\nguard:\nchecks:\n"]) {
    assert.deepEqual(policyOf(text), DEFAULT_POLICY);
  }
});

Deno.test("defaults are filled in, and one item may stand for a list", () => {
  assert.deepEqual(policyOf(SAMPLE).checks, [
    { name: "test", run: "npm run build\nnpm test\n", on: ["push"], timeout: 300 },
  ]);
});

Deno.test("review is on when its key is present, even with nothing under it", () => {
  assert.equal(policyOf("").review, undefined);
  assert.deepEqual(policyOf("review:\n").review, policyOf("review: {}").review);
  assert.deepEqual(policyOf("review:\n").review.on, ["push", "pr"]);
});

Deno.test("line endings and a BOM change nothing", () => {
  for (const text of [SAMPLE.replaceAll("\n", "\r\n"), SAMPLE.replaceAll("\n", "\r"), `\uFEFF${SAMPLE}`]) {
    assert.deepEqual(policyOf(text), policyOf(SAMPLE));
  }
});

Deno.test("all errors come together, each with its line and the nearest key", () => {
  assert.deepEqual(
    problemsOf(`gaurd: {}
secret: {}
guard:
  off: [clould]
checks:
  - name: a
    rum: x
    on: [comit]
    timeout: soon
`),
    [
      'harness.yaml:1: gaurd: unknown key; did you mean "guard"?',
      'harness.yaml:2: secret: unknown key; did you mean "secrets"?',
      'harness.yaml:4: guard.off[0]: "clould" is no rule or family; did you mean "cloud"?',
      'harness.yaml:6: checks[0]: the key "run" is missing',
      'harness.yaml:7: checks[0].rum: unknown key; did you mean "run"?',
      'harness.yaml:8: checks[0].on[0]: "comit" is not allowed here; did you mean "commit"?',
      'harness.yaml:9: checks[0].timeout: expected a number without quotes or unit, found "soon"',
    ],
  );
});

for (
  const [text, expected] of [
    ["guard:\n\toff: []\n", /:2: Tabs/],
    ["version:\u00A01\nguard: {}\n", /:1: .*no-break/],
    ["guard:\n  off: []\n\trules: []\n", /:3: .*indented with a tab/],
    ["checks: [{name: a, run: x, timeout: 0}]", /whole number from 1 to 1500/],
    ["a: 1\na: 2\n", /:2: .*unique/],
    ["- guard\n", /:1: expected keys and values, found a list/],
    ["just words", /:1: expected keys and values/],
    ["guard:\n  off: []\n  rules:\n  - id:\u00A0a\n    command: b\n", /^harness.yaml:4: .*no-break/],
    ["```yaml\nguard: {}\n```\n", /^harness.yaml:1: .*Markdown fence/],
    ["review:\n  block_at:\n", /:2: review.block_at: it has no value; choose from/],
    ["checks: [{name: a, run: x, files: []}]", /no file would ever match/],
    ["checks: [{name: a, run: x, files: '*.ts, *.js'}]", /no single pattern/],
    ["format: [{run: x, files: “*.ts”}]", /plain quotes/],
    ["guard:\n  protected_branches: main, dev\n", /can never match/],
    ["guard: {protected_branches: [refs/heads/main]}", /without refs\/heads/],
    ["version: 2", /reads version 1/],
    ["checks:\n  lint: npm run lint\n", /:1: checks: expected a list/],
    ["checks:\n  - {name: a, run: true}\n", /run: expected text, found true; put it in quotes/],
    ["checks:\n  - {name: a, run: x}\n  - {name: a, run: y}\n", /:3: .*already taken/],
    ["secrets:\n  allow_paths: **/x\n", /:2: .*in quotes/],
    ["context: [../../.ssh/config]", /inside the repository/],
    ["guard: {off: [harness]}", /cannot be switched off/],
    ["review: false", /review: expected keys and values, found false/],
    ["workflows:\n  w:\n    gates:\n      - {skill: a, reads: b}\n      - {skill: b, reads: a}\n", /:4: .*cycle/],
    [`context: ${"[".repeat(5000)}`, /levels deep/],
  ]
) {
  Deno.test(`names the cause in ${JSON.stringify(text.slice(0, 50))}`, () => {
    assert.match(problemsOf(text).join("\n"), expected);
  });
}

Deno.test("any text gives a policy or problems with lines", async () => {
  const pieces = ["guard:", "checks:", "review:", "workflows:", " ", "  ", "\n", "- ", "run: x", "[", "]", "&a ", "*a"];
  const text = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 4 }))).map((all) => all.join(""));
  await fc.assert(
    fc.property(
      text,
      (source) => (parsePolicy(source).problems ?? []).every((each) => /^harness.yaml:\d+: /.test(each)),
    ),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("globs match as .gitignore's do, with braces", () => {
  for (
    const [patterns, yes, no] of [
      [["*.ts"], ["a.ts", "src/.hidden/a.ts", "設定 x.ts"], ["a.tsx"]],
      [["**/*.{ts,json}"], ["a.ts", "b/c.json"], ["a.js"]],
      [["src/*.ts"], ["src/a.ts"], ["src/b/a.ts", "lib/src/a.ts"]],
      [["tests/fixtures"], ["tests/fixtures/a/b"], ["tests/fixtures2/a"]],
      [["./docs/", "/x"], ["docs/a.md", "x"], ["a/x"]],
      [["src/(auth)/**"], ["src/(auth)/p.ts"], ["src/auth/p.ts"]],
      [["src/**", "!**/*_test.ts"], ["src/a.ts"], ["src/a_test.ts"]],
      [[], [], ["a"]],
      [["!docs"], [], ["a", "docs/a"]],
    ]
  ) {
    assert.deepEqual([...yes, ...no].filter(globMatcher(patterns.map(compileGlob))), yes, patterns.join());
  }
});
