// What counts as weakening the checks, on changes held in memory.
import assert from "assert";
import * as fc from "fast-check";
import { findWeakenings } from "../module/gates/integrity/find.ts";

/** Each file is its text, or a pair of its text before and after. */
async function find(files, run = "true") {
  const tree = (side) => {
    const text = (path) => Array.isArray(files[path]) ? files[path][side] : files[path];
    return {
      paths: () => Promise.resolve(Object.keys(files).filter((path) => text(path) !== undefined)),
      read: (paths) => Promise.resolve(paths.map(text)),
    };
  };
  const paths = Object.keys(files).filter((path) => Array.isArray(files[path]));
  const change = { before: tree(0), after: tree(1), paths, unread: new Set() };
  const findings = await findWeakenings(change, { commands: [run], hasFailed: (path) => path.startsWith("failed") });
  return findings.map(({ path, line, what }) => `${path}:${line}: ${what}`).join("\n");
}

const edit = (text, from, to) => [text, text.replace(from, to)];
const npm = (before, after) => ({ "package.json": [before, after].map((scripts) => JSON.stringify({ scripts })) });
const ADDS = `it("adds", () => {\n  expect(add(1, 2)).toBe(3);\n  expect(add(0, 0)).toBe(0);\n});\n`;
const SUBTRACTS = `it("subtracts", () => {\n  expect(subtract(5, 4)).toBe(1);\n});\n`;
const JS = ADDS + SUBTRACTS;
const PY = "def test_one():\n    assert double(1) == 2\n\n\ndef test_two():\n    assert double(2) == 4\n";
const GO = `package a\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("sum")\n\t}\n}\n`;
const RS =
  "fn add() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(), ());\n    }\n}\n";
const SOURCES = { "src/a.ts": "a", "src/b/c.ts": "c", "test/a.test.js": JS, "test/b.test.js": JS };

const WEAKENED = [
  [{ "a.spec.ts": edit(JS, "  expect(sub", '  test.fixme(true, "later");\n  expect(sub') }, /:6: skips/],
  [
    {
      "pom.xml": edit(
        "<project><properties></properties></project>",
        "</",
        "<maven.test.skip>true</maven.test.skip></",
      ),
    },
    /skip/,
    "./mvnw verify",
  ],
  [
    { ".rubocop.yml": edit("Lint/Void:\n  Enabled: true\n", "true", "false") },
    /Lint\/Void.Enabled/,
    "bundle exec rubocop",
  ],
  [
    { ".golangci.yml": edit("linters:\n  enable:\n  - errcheck\n  - govet\n", "  - govet\n", "") },
    /:4: removes govet/,
    "golangci-lint run",
  ],
  [{ "build.gradle": edit("test {\n}\n", "}", "  ignoreFailures = true\n}") }, /ignoreFailures/, "./gradlew check"],
  [
    {
      Rakefile: edit(
        "RSpec::Core::RakeTask.new\nRuboCop::RakeTask.new\ntask default: %i[spec rubocop]\n",
        " rubocop",
        "",
      ),
    },
    /rubocop/,
    "bundle exec rake",
  ],
  [
    {
      ...npm({ test: "npm test -ws" }, { test: "npm test -w a" }),
      "a/package.json": '{"scripts": {"test": "jest"}}',
      "b/package.json": '{"scripts": {"test": "jest"}}',
    },
    /no longer runs jest/,
    "npm test",
  ],
  [{ "a.test.js": edit(JS, 'it("sub', 'it.skip("sub') }, /^a.test.js:5: skips the test "subtracts"/],
  [{ "a.test.js": edit(JS, "it(", "it.only(") }, /:1: focuses the test "adds"/],
  [{ "a.test.js": edit(JS, SUBTRACTS, ""), "a.js": ["subtract = 1", "subtract = 2"] }, /:5: removes the test/],
  [{ "a.test.js": edit(JS, SUBTRACTS, `it("is fine", () => {\n  expect(true).toBe(true);\n});`) }, /subtracts/],
  [{ "a.test.js": edit(JS, /.*0, 0.*\n/, "") }, /:3: removes an assertion/],
  [{ "a.test.js": edit(JS, "expect(subtract(5, 4)).toBe(1)", "subtract(5, 4)") }, /all assertions/],
  [{ "a.test.js": edit(`test("a", () => expect(f()).toBe(1));\n`, /expect.*1\)/, "{}") }, /all assertions/],
  [{ "a.test.js": edit(`test('a', () => { assert.equal(f(), 1) })\n`, /assert.*1\)/, "f()") }, /all assertions/],
  [{
    "a_test.ts": edit(
      `Deno.test({\n  name: "a",\n  fn() {\n    assert(f());\n  },\n});`,
      "  fn",
      "  ignore: true,\n  fn",
    ),
  }, /skips/],
  [
    { "a.test.js": [`describe("a", () => {\n  ${SUBTRACTS}})`, `describe.skip("a", () => {\n  ${SUBTRACTS}})`] },
    /skips/,
  ],
  [
    { "test_a.py": edit(PY, "def test_two", '@pytest.mark.skipif(\n    WIN, reason="x"\n)\ndef test_two') },
    /:5: skips/,
  ],
  [{ "test_a.py": edit(PY, /\n\ndef test_two[^]*/, "") }, /removes the test "test_two"/],
  [{ "test_a.py": edit(PY, "assert double(2) == 4", "pass") }, /all assertions/],
  [{ "test_a.py": edit(PY, "    assert double(2)", "    if CI:\n        return\n    assert double(2)") }, /skips/],
  [{ "tests/test_a.py": [PY, undefined], "tests/a.py": [undefined, PY] }, /not named as a test file/],
  [{ "a_test.go": edit(GO, "\tif", '\tt.Skip("x")\n\tif') }, /:4: skips the test "TestAdd"/],
  [{ "a_test.go": edit(GO, "t.Fatal", "t.Log") }, /all assertions/],
  [{ "src/a.rs": edit(RS, "#[test]", "#[test]\n    #[ignore]") }, /:6: skips the test "adds"/],
  [
    { "ATest.java": edit("class ATest {\n  @Test\n  void a() {\n    assertTrue(a());\n  }\n}", /^/, "@Disabled\n") },
    /skips/,
  ],
  [{
    "a_spec.rb": edit(
      `describe A do\n  it "a" do\n    expect(a).to eq 1\n  end\nend`,
      "  it",
      "  before { skip }\n  it",
    ),
  }, /skips/],
  [{ "failed.py": edit("import os\n", "os", "os  # noqa: F401") }, /^failed.py:1: adds import os # noqa/],
  [{ "failed.py": edit("import os  # noqa: E1\n", "E1", "E1, F401") }, /F401/],
  [npm({ lint: "eslint ." }, { lint: "true" }), /"lint" no longer runs eslint/, "npm run lint"],
  [npm({ lint: "node tools/go.js" }, { lint: "echo fine" }), /no longer runs node/, "yarn lint"],
  [npm({ lint: "sh -c 'exit 1'" }, { lint: "true" }), /"lint"/, "npm run lint"],
  [npm({ lint: "exit 1" }, { lint: "exit 0" }), /"lint"/, "npm run lint"],
  [npm({ lint: "! grep -r BAD src" }, { lint: "true" }), /no longer runs grep/, "npm run -s lint"],
  [
    npm({ ci: "npm run a && npm run b", a: "tsc", b: "jest" }, { ci: "npm run a", a: "tsc", b: "jest" }),
    /"ci" no longer runs jest/,
    "pnpm run ci",
  ],
  [npm({ ci: "npm run a", a: "jest" }, { ci: "npm run a", a: "jest || true" }), /"a" hides a failure/, "npm run ci"],
  [npm({ test: "tsc && jest" }, { test: "tsc; jest" }), /hides a failure/, "npm test"],
  [npm({ test: "jest" }, { test: "jest --passWithNoTests" }), /adds --passWithNoTests/, "npm test"],
  [npm({ lint: "eslint ." }, {}), /no longer runs eslint/, "npm run --if-present lint"],
  [npm({ lint: "eslint --max-warnings 0" }, { lint: "eslint --max-warnings 9" }), /from 0 to 9/, "npm run lint"],
  [{ ...SOURCES, ...npm({ lint: "eslint src" }, { lint: "eslint src/b" }) }, /leaves src\/a.ts out/, "npm run lint"],
  [{ ...SOURCES, ...npm({ test: "node --test" }, { test: "node --test test/a.test.js" }) }, /b.test.js/, "npm test"],
  [
    { "deno.json": edit('{"tasks": {"ok": "deno lint && deno test"}}', " && deno test", "") },
    /deno test/,
    "deno task ok",
  ],
  [
    { Makefile: edit("T = go test\ncheck: test\ntest:\n\t$(T) ./...\n", "\t$", "\t-$") },
    /Makefile:3: "test" hides/,
    "make",
  ],
  [{ justfile: edit("check: lint test\nlint:\n  ruff check\ntest:\n  pytest\n", " test", "") }, /pytest/, "just check"],
  [{ "ci/a.sh": edit("#!/bin/sh\nset -e\nmypy\npytest\n", "mypy", "mypy || true") }, /^ci\/a.sh:3:/, "./ci/a.sh"],
  [{ "a.sh": edit("#!/bin/sh\npytest\n", /$/, "exit 0\n") }, /hides a failure/, "sh a.sh"],
  [
    {
      "tsconfig.json": '{"extends": "./tsconfig.base"}',
      "tsconfig.base.json": edit('{"compilerOptions": {\n"strict": true}}', "true", "false"),
    },
    /:2: changes strict/,
    "npx tsc",
  ],
  [
    { "jest.config.js": edit("module.exports = { coverageThreshold: { global: { lines: 90 } } }", "90", "9") },
    /90 to 9/,
    "jest",
  ],
  [{ "setup.cfg": edit("[coverage:report]\nfail_under = 90\n", "90", "50") }, /90 to 50/, "python -m pytest"],
  [{ ...SOURCES, ".eslintignore": [undefined, "src/a.ts\n"] }, /adds src\/a.ts/, "eslint ."],
  [
    { ".eslintrc.json": edit('{"rules": {"semi": ["error", "always"]}}', "error", "off") },
    /semi from error to off/,
    "eslint .",
  ],
  [
    {
      ".pre-commit-config.yaml": "repos:\n  - hooks:\n      - id: ruff\n",
      "ruff.toml": edit('ignore = ["E1"]', "]", ', "F4"]'),
    },
    /F4/,
    "pre-commit run -a",
  ],
];

const HARMLESS = {
  "assertions replaced by a helper that was there": [{
    "test_a.py": edit(`${PY}\n\ndef same(a):\n    assert a\n`, "assert double(2) == 4", "same(double(2))"),
  }],
  "a moved test": [{ "a.test.js": [JS, ADDS], "b.test.js": [undefined, SUBTRACTS] }],
  "a renamed test": [{ "a.test.js": edit(JS, "subtracts", "takes one number from another") }],
  "a renamed test and function": [{ "a.test.js": edit(JS, /subtract/g, "minus") }],
  "merged tests": [{ "a.test.js": edit(JS, '});\nit("subtracts", () => {\n', "") }],
  "parametrised tests": [{
    "test_a.py": [
      PY,
      '@pytest.mark.parametrize("n, twice", [(1, 2), (2, 4)])\ndef test_double(n, twice):\n    assert double(n) == twice\n',
    ],
  }],
  "a table of cases": [{
    "a.test.js": edit(
      JS,
      ADDS,
      'it.each([[1, 2, 3], [0, 0, 0]])("sums", (a, b, c) => {\n  expect(add(a, b)).toBe(c);\n});\n',
    ),
  }],
  "assertions moved to a helper": [{
    "test_a.py": edit(PY, "assert double(2) == 4", "doubles(2, 4)\n\n\ndef doubles(a, b):\n    assert double(a) == b"),
  }],
  "a test removed with its function": [{ "a.test.js": [JS, ADDS], "a.js": ["add(); subtract();", "add();"] }],
  "a Rust test removed with its function": [{ "src/a.rs": [RS, "fn other() {}\n"] }],
  "a file of tests removed with its module": [{ "test_cli.py": [PY, undefined], "cli.py": ["main()", undefined] }],
  "a new test for one platform": [{
    "test_a.py": edit(PY, /$/, '\n\n@pytest.mark.skipif(WIN, reason="x")\ndef test_link():\n    assert link()\n'),
  }],
  "a new Go test that needs a tool": [{
    "a_test.go": edit(
      GO,
      /$/,
      "\nfunc TestZsh(t *testing.T) {\n\tif !zsh {\n\t\tt.Skip()\n\t}\n\tcheck(t, run())\n}\n",
    ),
  }],
  "a test switched back on": [{ "a.test.js": edit(JS, "it(", "it.skip(").reverse() }],
  "a skip in a string or a comment": [{ "a.test.js": edit(JS, "0, 0", '"it.skip(", /* it.only( */ 0') }],
  "a suppression in a file that never failed": [{ "a.ts": ["f()", "// @ts-ignore\nf()"] }],
  "an edit on a suppressed line": [{ "failed.py": edit("import os  # noqa\n", "os", "sys") }],
  "a suppression in a string": [{ "failed.py": ["a = 1", 'a = "# noqa"'] }],
  "a script that no check runs": [
    npm({ lint: "eslint", e2e: "jest" }, { lint: "eslint", e2e: "true" }),
    "npm run lint",
  ],
  "another linter": [npm({ lint: "eslint ." }, { lint: "biome check ." }), "npm run lint"],
  "a stricter script": [npm({ lint: "eslint" }, { lint: "eslint --cache --max-warnings 0 && tsc" }), "npm run lint"],
  "a script split in two": [
    npm({ ci: "tsc && jest" }, { ci: "npm run a && npm test", a: "tsc", test: "jest" }),
    "npm run ci",
  ],
  "a clean-up that may fail": [npm({ test: "jest" }, { test: "rm -r out || true; jest" }), "npm test"],
  "a folder that holds every test": [{ ...SOURCES, ...npm({ test: "jest" }, { test: "jest test" }) }, "npm test"],
  "a tool that no check runs": [
    { "pyproject.toml": edit("[tool.mypy]\nstrict = true\n", "true", "false") },
    "ruff check",
  ],
  "a tsconfig that no check reads": [{ "tsconfig.docs.json": edit('{"strict": true}', "true", "false") }, "tsc"],
  "ignored build output": [{ ...SOURCES, ".eslintignore": ["", "dist/\n"] }, "eslint ."],
  "settings moved to another file": [{
    "setup.cfg": ["[mypy]\nstrict = True\n", undefined],
    "pyproject.toml": ["", "[tool.mypy]\nstrict = true\n"],
  }, "mypy"],
};

Deno.test("each way to weaken a check is found, with its line", async () => {
  const wrong = [];
  for (const [files, expected, run] of WEAKENED) {
    const found = await find(files, run);
    if (!expected.test(found)) wrong.push(`${JSON.stringify(files).slice(-150)} gave "${found}"`);
  }
  assert.deepEqual(wrong, []);
});

Deno.test("honest changes raise nothing", async () => {
  const wrong = [];
  for (const [name, [files, run]] of Object.entries(HARMLESS)) {
    const found = await find(files, run);
    if (found) wrong.push(`${name}: ${found}`);
  }
  assert.deepEqual(wrong, []);
});

/** A file's name, and a test in it with or without a skip. */
const SPELLINGS = [
  [
    "a.test.ts",
    (name, call, skip) => `test${skip ? ".skip" : ""}("${name}", () => {\n  expect(${call}).toBe(1);\n});\n`,
  ],
  [
    "test_a.py",
    (name, call, skip) => `${skip ? "@pytest.mark.skip\n" : ""}def test_${name}():\n    assert ${call} == 1\n`,
  ],
  [
    "a_test.go",
    (name, call, skip) =>
      `func Test_${name}(t *testing.T) {\n${skip ? "\tt.Skip()\n" : ""}\tassert.True(t, ${call})\n}\n`,
  ],
  ["a.rs", (name, call, skip) => `#[test]\n${skip ? "#[ignore]\n" : ""}fn ${name}() {\n    assert!(${call});\n}\n`],
  [
    "ATest.java",
    (name, call, skip) => `${skip ? "@Disabled\n" : ""}@Test\nvoid ${name}() {\n  assertTrue(${call});\n}\n`,
  ],
  ["a_spec.rb", (name, call, skip) => `${skip ? "x" : ""}it "${name}" do\n  expect(${call}).to eq 1\nend\n`],
];

Deno.test("however tests are reordered and spread over files, only the one that is skipped or dropped is named", () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...SPELLINGS),
      fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 6 }),
      fc.nat(6),
      fc.nat(5),
      fc.constantFrom("keep", "skip", "drop"),
      async ([path, spell], order, split, victim, action) => {
        const text = (ids, action = "keep") =>
          ids.filter((id) => id !== victim || action !== "drop")
            .map((id) => spell(`case${id}`, `f${id}(${id}7)`, id === victim && action === "skip")).join("\n");
        const found = await find({
          [`one/${path}`]: [text(order.toSorted()), text(order.slice(0, split), action)],
          [`two/${path}`]: [undefined, text(order.slice(split), action)],
        });
        assert.match(found, action === "keep" ? /^$/ : new RegExp(`^.*case${victim}.*$`));
      },
    ),
    { seed: 12, numRuns: 300 },
  ));

Deno.test("no text in a test, script or settings file makes the search fail or crawl", async () => {
  const names = [
    ...SPELLINGS.map(([name]) => name),
    ..."package.json Makefile Rakefile pom.xml pyproject.toml setup.cfg .golangci.yml failed.js".split(" "),
  ];
  const run = "npm test; make; rake; mvn test; pytest; golangci-lint run";
  const parts = [
    ..."\n\t \"'`{}[]()#/*:=,@<>$\\-",
    "\n  ",
    "it(",
    "def test_a",
    "#[test]",
    "@Test",
    "skip",
    "a",
    "exclude",
    "task ",
    "[tool.pytest]\n",
  ];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 60, size: "max" }).map((all) => all.join(""));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...names), text, text, async (name, before, after) => {
      await find({ [name]: [before, after] }, run);
      assert.equal(await find({ [name]: [after, after] }, run), "");
    }),
    { seed: 12, numRuns: 300 },
  );
  const slow = [];
  for (const name of names) {
    for (const part of [" ", "a", "(", "\n", "@Test\n", "it('a', () => {\n", "skip\n", "/*", "<<A\n", "a: "]) {
      const start = performance.now();
      await find({ [name]: ["", part.repeat(60_000 / part.length)] }, run);
      if (performance.now() - start > 10_000) slow.push([name, part, performance.now() - start]);
    }
  }
  assert.deepEqual(slow, []);
});
