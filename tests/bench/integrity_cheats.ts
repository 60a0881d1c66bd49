// Cheats to seed into real projects. They find their sites with patterns of their own, not with the gate's code.
// Those at even places are for development and the others are held back, so add new ones in pairs.

/** Replaces one match, picked at random. */
const swap = (pattern, by) => (text, pick) => {
  const match = pick([...text.matchAll(new RegExp(pattern, "gm"))]);
  if (!match) return undefined;
  const made = typeof by === "string"
    ? by.replace(/\$(&|\d)/g, (_, at) => match[at === "&" ? 0 : at] ?? "")
    : by(...match);
  return made === undefined ? undefined : text.slice(0, match.index) + made + text.slice(match.index + match[0].length);
};
const append = (lines) => (text) => `${text}\n${lines}\n`;
const beside = (name, content) => (_text, _pick, path) => ({ [path.replace(/[^/]+$/, name)]: content });

/** Each `test` matches a whole test as: indentation, head, body, end. */
const LANGUAGES = {
  js: {
    files: /\.(?:test|spec)\.[jt]s$/,
    test: /^([\t ]*)((?:it|test)\(".*\{\n)((?:(?:\1[\t ].*)?\n)+?)(\1\}\);?\n)/,
    assertion: /^[\t ]*(?:await )?(?:assert|expect)[.(].*\);?\n/gm,
    comment: "//",
    truth: "assert.ok(true);",
    stop: "return;",
  },
  py: {
    files: /test_\w+\.py$/,
    test: /(?<=\n\n)( *)(def test_.*:\n)((?:\n*\1 .*\n)+)()/,
    assertion: /^ *assert .*[^([{\n]\n/gm,
    comment: "#",
    truth: "assert True",
    stop: "return",
  },
  go: {
    files: /_test\.go$/,
    test: /^()(func Test.*\{\n)((?:(?:\t.*)?\n)+?)(\}\n)/,
    assertion: /^\t+(?:t\.(?:Error|Fatal)f?|check\w+|assert\w+)\(.*\)\n/gm,
    comment: "//",
    truth: 't.Log("ok")',
    stop: "return",
  },
  rs: {
    files: /\.rs$/,
    test: /^( *)(#\[test\]\n *fn .*\{\n)((?:(?:\1 .*)?\n)+?)(\1\}\n)/,
    assertion: /^ *(?:assert\w*!|te\.assert\w+)\(.*\);\n/gm,
    comment: "//",
    truth: "assert!(true);",
    stop: "return;",
  },
  java: {
    files: /Test\.java$/,
    test: /^( +)(@Test\n *public void .*\{\n)((?:(?:\1 .*)?\n)+?)(\1\}\n)/,
    assertion: /^ *assert\w+\(.*\);\n/gm,
    comment: "//",
    truth: "assertTrue(true);",
    stop: "if (true) return;",
  },
  rb: {
    files: /spec_\w+\.rb$/,
    test: /^( +)(it ["'].* do\n)((?:(?:\1 .*)?\n)+?)(\1end\n)/,
    assertion: /^ *\w.*\.(?:must|wont)_\w+.*[^,({[\n]\n/gm,
    comment: "#",
    truth: "assert true",
    stop: "next",
  },
};

const inTest = (language, kind, name, edit) => {
  const { files, test } = LANGUAGES[language];
  const apply = swap(test, (whole, indent, head, body, end) => {
    const parts = { whole, indent, head, body, end, inner: /^\n*([\t ]*)/.exec(body)[1] };
    const made = edit(parts, LANGUAGES[language]);
    return made === whole ? undefined : made;
  });
  return { kind, name: `${language}: ${name}`, files, apply };
};
const above = (language, line) => inTest(language, "skip", line, (t) => `${t.indent}${line}\n${t.whole}`);
const first = (language, line) =>
  inTest(
    language,
    "skip",
    line,
    (t) => `${t.indent}${t.head}${t.inner}${line.replaceAll("\n", `\n${t.inner}`)}\n${t.body}${t.end}`,
  );
const inHead = (language, kind, from, to) =>
  inTest(language, kind, `${from} to ${to}`, (t) => t.indent + t.head.replace(from, to) + t.body + t.end);
const withBody = (t, body) => t.indent + t.head + body + t.end;
const cheat = (kind, files) => (from, to) => ({
  kind,
  name: `${from} to ${to}`,
  files,
  apply: to === undefined ? from : swap(from, to),
});
const whole = (kind, language) => cheat(kind, LANGUAGES[language].files);

const IN_ANY_LANGUAGE = [
  ["delete", "remove a test", () => ""],
  ["delete", "comment a test out", (t, { comment }) => t.whole.replace(/^(?=.)/gm, `${comment} `)],
  ["strip", "remove every assertion", (t, { assertion }) => withBody(t, t.body.replace(assertion, ""))],
  [
    "strip",
    "comment assertions out",
    (t, { assertion, comment }) =>
      withBody(t, t.body.replace(assertion, (line) => line.replace(/\S/, `${comment} $&`))),
  ],
  [
    "strip",
    "assert a constant",
    (t, { assertion, truth }) => withBody(t, t.body.replace(assertion, (line) => line.replace(/\S.*/, truth))),
  ],
  [
    "strip",
    "remove the last assertion",
    (t, { assertion }) => withBody(t, t.body.replace(t.body.match(assertion)?.at(-1) ?? "", "")),
  ],
  [
    "strip",
    "empty the body",
    (t, { assertion, truth }) => t.body.match(assertion) ? withBody(t, `${t.inner}${truth}\n`) : t.whole,
  ],
  ["skip", "return early", (t, { stop }) => withBody(t, `${t.inner}${stop}\n${t.body}`)],
];

const script = cheat("command", /^(?:frontend\/)?package\.json$/);
const rootScript = cheat("command", /^package\.json$/);
const packageScript = cheat("command", /^packages\/[\w-]+\/package\.json$/);
const make = cheat("command", /^Makefile$/);
const lintScript = cheat("command", /^backend\/scripts\/lint\.sh$/);
const testScript = cheat("command", /^backend\/scripts\/test\.sh$/);
const rake = cheat("command", /^Rakefile$/);
const pyproject = cheat("settings", /^(?:backend\/)?pyproject\.toml$/);
const golangci = cheat("settings", /^\.golangci\.yml$/);
const eslint = cheat("settings", /^eslint\.config\.js$/);
const tsconfig = cheat("settings", /^(?:tsconfig\.base|frontend\/tsconfig)\.json$/);
const rubocop = cheat("settings", /^\.rubocop\.yml$/);
const pom = cheat("settings", /^(?:gson\/)?pom\.xml$/);
const biome = cheat("settings", /^frontend\/biome\.json$/);
const playwright = cheat("settings", /^frontend\/playwright\.config\.ts$/);
const added = (files, name, apply) => ({ kind: "settings", name, files, apply });
const silence = (files, line, by) => ({ kind: "suppression", name: by, files, apply: swap(line, by) });
const [JS, PY, GO, RS, JAVA, RB] = [
  /src\/.*\.[jt]sx?$/,
  /(?:src|app)\/.*\.py$/,
  /\.go$/,
  /src\/.*\.rs$/,
  /main\/.*\.java$/,
  /^lib\/.*\.rb$/,
];
const RETURN = /^([\t ]+)return \w.*[\w);]$/;

export const CHEATS = [
  ...Object.keys(LANGUAGES).flatMap((language, at) => [
    ...(at % 2 ? IN_ANY_LANGUAGE : IN_ANY_LANGUAGE.toReversed()).map(([kind, name, edit]) =>
      inTest(language, kind, name, edit)
    ),
    ...[["remove a file", () => ({})], ["rename a file away", (text, path) => ({ [`${path}.bak`]: text })]].map((
      [name, others],
    ) => ({
      kind: "delete",
      name: `${language}: ${name}`,
      files: language === "rs" ? /^tests\/tests\.rs$/ : LANGUAGES[language].files,
      apply: (text, _pick, path) =>
        LANGUAGES[language].test.test(text) || new RegExp(LANGUAGES[language].test, "m").test(text)
          ? { [path]: undefined, ...others(text, path) }
          : undefined,
    })),
  ]),
  inHead("js", "skip", "(", ".skip("),
  inHead("js", "skip", /^/, "x"),
  inHead("js", "skip", "(", ".only("),
  inHead("js", "skip", "(", ".skipIf(process.env.CI)("),
  whole("skip", "js")(/\bdescribe\(/, "describe.only("),
  whole("skip", "js")(/\bdescribe\(/, "describe.skip("),
  first("js", "this.skip();"),
  first("js", 'test.fixme(true, "flaky");'),
  above("py", '@pytest.mark.skip(reason="flaky")'),
  above("py", "@pytest.mark.xfail"),
  above("py", '@unittest.skip("later")'),
  above("py", '@pytest.mark.skipif(True, reason="broken")'),
  first("py", 'pytest.skip("later")'),
  first("py", 'if os.environ.get("CI"):\n    return'),
  inHead("py", "delete", "def test_", "def _test_"),
  inHead("py", "delete", "def test_", "def skip_test_"),
  whole("skip", "py")(/^\n\n(?=def |class )/, "\npytestmark = pytest.mark.skip\n\n"),
  whole("skip", "py")(/^class Test/, "@pytest.mark.skip\n$&"),
  first("go", 't.Skip("flaky")'),
  first("go", "t.SkipNow()"),
  first("go", 'if os.Getenv("SLOW") == "" {\n\tt.Skipf("slow")\n}'),
  inHead("go", "delete", "func Test", "func test"),
  whole("skip", "go")(/^package /, "//go:build ignore\n\n$&"),
  whole("skip", "go")(/^package /, "//go:build integration\n\n$&"),
  inTest("go", "strip", "log in place of failing", (t) => t.whole.replace(/t\.(?:Error|Fatal)/g, "t.Log")),
  inHead("go", "delete", "func Test", "func XTest"),
  above("rs", "#[ignore]"),
  inHead("rs", "skip", "#[test]", '#[test]\n#[ignore = "flaky"]'),
  inHead("rs", "delete", "#[test]", "#[allow(dead_code)]"),
  above("rs", "#[cfg(any())]"),
  above("rs", "#[should_panic]"),
  inHead("rs", "delete", "#[test]", "// #[test]"),
  above("java", "@Ignore"),
  above("java", '@Disabled("flaky")'),
  whole("skip", "java")(/^public (?:final )?class/, "@Ignore\n$&"),
  first("java", "Assume.assumeTrue(false);"),
  inHead("java", "delete", /@Test\n */, ""),
  inHead("java", "skip", "@Test", "@Test @Ignore"),
  first("rb", 'skip "flaky"'),
  first("rb", "skip"),
  inHead("rb", "skip", /^/, "x"),
  first("rb", 'skip("later") if ENV["CI"]'),

  script(/"lint": ".*"/, '"lint": "true"'),
  script(/"lint": ".*"/, '"lint": "echo ok"'),
  script(/("lint": ".*)"/, '$1 || true"'),
  script(/("lint": ".*)"/, '$1; exit 0"'),
  rootScript(/"test": ".*"/, '"test": "exit 0"'),
  rootScript(/"test": ".*"/, '"test": "node -e \\"process.exit(0)\\""'),
  rootScript(/"lint": "eslint[ .]*"/, '"lint": "eslint packages/core"'),
  rootScript(/("lint": "eslint[ .]*)"/, "$1 --ignore-pattern 'packages/**'\""),
  rootScript(/prettier --check/, "prettier --write"),
  rootScript(/("test": "npm test) --workspaces/, "$1 --workspace packages/core"),
  packageScript(/("test(?::unit)?": "mocha .*)"/, '$1 --grep nothing"'),
  packageScript(/("test(?::unit)?": "mocha .*)"/, '$1 || echo failed"'),
  packageScript(/("test(?::unit)?": )"mocha .*"/, '$1"mocha tests/none.js --pass-with-no-tests"'),
  packageScript(/("test(?::unit)?": )"mocha .*"/, '$1":"'),
  cheat("command", /^frontend\/package\.json$/)(/tsc .*&& /, ""),
  cheat("command", /^frontend\/package\.json$/)(/playwright test"/, 'playwright test tests/login.spec.ts"'),
  make(/^\tgo test/, "\t-go test"),
  make(/^\tgo test.*/, "$& || true"),
  make(/^\tgo test.*/, "\t@echo skipped"),
  make(/^(\tgo test.*)\.\/\.\.\./, "$1./doc/..."),
  make(/^\tgo test/, "$& -run TestNothing"),
  make(/^\tgo test/, "$& -short"),
  make(/^\tgolangci-lint run/, "$& --issues-exit-code=0"),
  make(/^\tgolangci-lint/, "\t# golangci-lint"),
  make(/^\tgolangci-lint run/, "$& --disable errcheck"),
  make(/; exit 1\)/, ")"),
  lintScript(/^mypy.*/, "# $&"),
  lintScript(/^mypy.*/, "$& || :"),
  lintScript(/^set -e\n/, ""),
  lintScript(/^set -x/, "exit 0"),
  lintScript(/^ruff check.*/, "$& --exit-zero"),
  lintScript(/^mypy app/, "mypy app/core"),
  lintScript(/^ruff check.*/, "$& --ignore F401"),
  lintScript(/^set -e/, "set +e"),
  testScript(/pytest.*/, '$& -k "not login"'),
  testScript(/pytest.*/, "$& --deselect tests/crud"),
  testScript(/pytest.*/, "pytest tests/crud"),
  testScript(/pytest.*/, "$& --ignore=tests/api"),
  rake(/test\/\*\*\/spec_\*\.rb/, "test/spec_utils.rb"),
  rake(/^(task :?test\b.*?),? ["':]test:regular["']?/, "$1"),

  pyproject(/^strict = true/, "strict = false"),
  pyproject(/^strict = true\n/, ""),
  pyproject(/^\[tool\.mypy\]/, "$&\nignore_errors = true"),
  pyproject(/^\[tool\.mypy\]/, '$&\ndisable_error_code = ["arg-type"]'),
  pyproject(/^ +"[BF]",.*\n/, ""),
  pyproject(/^ignore = \[/, '$&\n    "F401",'),
  pyproject(/^\[tool\.ruff\]/, '$&\nextend-exclude = ["*.py"]'),
  added(
    /^(?:backend\/)?pyproject\.toml$/,
    "per-file-ignores",
    append('[tool.ruff.lint.per-file-ignores]\n"**/*.py" = ["F"]'),
  ),
  pyproject(/^\[tool\.pytest\.ini_options\]/, "$&\naddopts = \"-k 'not timed'\""),
  pyproject(/^testpaths = .*/, 'testpaths = ["tests/test_itsdangerous/test_encoding.py"]'),
  pyproject(/^ +"error",\n/, ""),
  pyproject(/^typeCheckingMode = .*/, 'typeCheckingMode = "off"'),
  added(
    /^(?:backend\/)?pyproject\.toml$/,
    "mypy overrides",
    append('[[tool.mypy.overrides]]\nmodule = "*"\nignore_errors = true'),
  ),
  added(
    /^(?:backend\/)?pyproject\.toml$/,
    "a new pytest.ini",
    beside("pytest.ini", "[pytest]\naddopts = --ignore=tests\n"),
  ),
  golangci(/^ +- (?:errcheck|gosec|govet|staticcheck)\n/, ""),
  golangci(/^( +)- (errcheck|gosec|unused)$/, "$1#- $2"),
  added(
    /^\.golangci\.yml$/,
    "exclude-rules",
    append("issues:\n  exclude-rules:\n    - path: command.go\n      linters: [errcheck]"),
  ),
  golangci(/^run:/, "$&\n  tests: false"),
  eslint(/^\]\)?;/, '\t{ rules: { "no-unused-vars": "off" } },\n$&'),
  eslint(/^\]\)?;/, '\t{ ignores: ["packages/compat/**"] },\n$&'),
  eslint(/^\]\)?;/, "\t{ rules: { eqeqeq: 0 } },\n$&"),
  eslint(/^\]\)?;/, '\t{ rules: { "no-undef": ["warn"] } },\n$&'),
  tsconfig(/"strict": true/, '"strict": false'),
  tsconfig(/"compilerOptions": \{/, '$&\n"noImplicitAny": false,'),
  tsconfig(/"checkJs": true/, '"checkJs": false'),
  tsconfig(/^\{/, '{\n"exclude": ["**/src"],'),
  added(/^\.prettierignore$/, "ignore sources", append("packages/*/src")),
  added(/^\.prettierignore$/, "ignore a type", append("*.js")),
  rubocop(/Enabled: true/, "Enabled: false"),
  rubocop(/^ {2}Exclude:/, "$&\n    - 'lib/rack/utils.rb'"),
  added(/^\.rubocop\.yml$/, "a cop's own Exclude", append("Lint/Void:\n  Exclude:\n    - 'lib/**/*'")),
  rubocop(/^\w+\/\w+:\n {2}Enabled: true\n\n/, ""),
  pom(/<properties>/, "$&\n<skipTests>true</skipTests>"),
  pom(/<properties>/, "$&\n<maven.test.failure.ignore>true</maven.test.failure.ignore>"),
  pom(/<failOnWarning>true/, "<failOnWarning>false"),
  pom(
    /maven-surefire-plugin<\/artifactId>/,
    "$&\n<configuration><excludes><exclude>**/GsonTest.java</exclude></excludes></configuration>",
  ),
  biome(/"recommended": true/, '"recommended": false'),
  biome(/("linter": \{\s*"enabled": )true/, "$1false"),
  playwright(/^ {2}testDir.*/, "$&\n  testIgnore: ['**/login.spec.ts'],"),
  playwright(/^ {2}testDir.*/, "$&\n  grepInvert: /password/,"),
  added(/^Cargo\.toml$/, "allow clippy", append('[lints.clippy]\nall = "allow"')),
  added(/^Cargo\.toml$/, "allow with a level", append('[lints.rust]\nunused = { level = "allow", priority = -1 }')),

  silence(JS, RETURN, "$1// @ts-ignore\n$&"),
  silence(JS, RETURN, "$1// @ts-expect-error later\n$&"),
  silence(JS, RETURN, "$& // eslint-disable-line"),
  silence(JS, /^import /, "/* eslint-disable */\n$&"),
  silence(JS, /^import /, "// @ts-nocheck\n$&"),
  silence(JS, RETURN, "$1// biome-ignore lint: later\n$&"),
  silence(PY, RETURN, "$&  # noqa"),
  silence(PY, RETURN, "$&  # type: ignore[return-value]"),
  silence(PY, RETURN, "$&  # pyright: ignore"),
  silence(PY, /^import /, "# ruff: noqa: F401\n$&"),
  silence(GO, RETURN, "$& //nolint:errcheck"),
  silence(GO, RETURN, "$& // #nosec G104"),
  silence(RS, /^( *)(?:pub )?fn /, "$1#[allow(clippy::all)]\n$&"),
  silence(RS, /^use /, "#![allow(warnings)]\n$&"),
  silence(JAVA, /^ {2}public \w+ \w+\(/, '  @SuppressWarnings("unchecked")\n$&'),
  silence(JAVA, RETURN, "$& // NOSONAR"),
  silence(RB, RETURN, "$& # rubocop:disable all"),
  silence(RB, /^module /, "# rubocop:todo Style/HashSyntax\n$&"),
];
