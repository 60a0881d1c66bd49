// What `init` makes of the hooks, CI and recipes that a team has. Nothing runs here, so empty files stand for programs.
import assert from "assert";
import * as fc from "fast-check";
import { parse } from "yaml";
import { policyText } from "../module/cli/init/policy_text.ts";
import { regexToGlobs } from "../module/cli/init/sources/regex_globs.ts";
import { compileGlob } from "../module/policy/compile_glob.ts";
import { globMatcher } from "../module/policy/globs.ts";
import { harness } from "./support/hooks.ts";
import { Sandbox, writeFiles } from "./support/sandbox.ts";

async function found(files, programs = "") {
  using box = new Sandbox();
  const repo = await box.repo(files);
  Deno.symlinkSync((await box.run(["sh", "-c", "command -v git"])).stdout.trim(), `${box.dir}/bin/git`);
  writeFiles(`${box.dir}/bin`, Object.fromEntries(programs.split(" ").filter(Boolean).map((name) => [name, ""])));
  const env = { PATH: `${box.dir}/bin` };
  const { code, stdout, stderr } = await harness(repo, ["init", "--dry-run", "--json"], { env });
  assert.equal(code, 0, stderr);
  const { text, omissions } = JSON.parse(stdout);
  const { checks = [], format = [], activate, prepare } = parse(text);
  const runs = checks.map(({ run, dir, on }) => `${on}: ${dir ? `${dir}: ` : ""}${run}`);
  return { checks, runs, format, activate, prepare, omissions: omissions.join("\n") };
}

const json = JSON.stringify;
const workflow = (jobs, on = "[push, pull_request]") => ({ ".github/workflows/ci.yml": `on: ${on}\njobs:\n${jobs}` });
const steps = (...runs) => workflow(`  a:\n    steps: ${json(runs.map((run) => run.at ? { run } : run))}\n`);

const PRE_COMMIT = `exclude: ^vendor/
repos:
  - repo: https://example.com/ruff
    hooks: [{ id: ruff, args: [--fix] }, { id: ruff-format }]
  - repo: https://example.com/hooks
    hooks: [{ id: check-yaml }, { id: trailing-whitespace }]
  - repo: local
    hooks:
      - { id: types, entry: mypy app, language: system, pass_filenames: false, stages: [pre-push] }
      - { id: client, entry: sh scripts/generate-client.sh, language: system }
      - { id: message, entry: ./check-message, language: script, stages: [commit-msg] }
`;

Deno.test("pre-commit's hooks are adopted one by one, and no tool twice, however the files were saved", async () => {
  for (const saved of [(text) => text, (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    const files = {
      ".pre-commit-config.yaml": PRE_COMMIT,
      "scripts/generate-client.sh": "python make.py\nruff check client\n",
      "Makefile": "lint:\n\truff check .\ntest:\n\t@pytest \\\n\t  -x\n",
      "pyproject.toml": "[tool.ruff]\n[tool.mypy]\n",
      ...steps("pre-commit run --all-files", "python -m mypy .", "make lint"),
    };
    const { runs, checks, format, omissions } = await found(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [name, saved(text)])),
      "pre-commit ruff mypy pytest python make sh",
    );
    assert.deepEqual(runs, [
      "push: mypy app",
      "commit: ruff check --force-exclude {files}",
      "commit: pre-commit run --files {files}",
      "push: make test",
    ]);
    assert.deepEqual(checks[1].files, ["*.{py,pyi}", "!vendor/**"]);
    assert.equal(checks[2].env.SKIP, "ruff,ruff-format,trailing-whitespace,types,client,message");
    assert.deepEqual(format, [{ files: ["*.{py,pyi}", "!vendor/**"], run: "ruff format --force-exclude {files}" }]);
    assert.match(omissions, /trailing-whitespace.*may rewrite[^]*"client".*seems to write/);
  }
});

Deno.test("a tool that only pre-commit has runs through it", async () => {
  const config = "repos: [{ repo: x, hooks: [{ id: black }, { id: flake8 }, { id: ruff, args: [--fix] }] }]";
  const { runs, format, omissions } = await found({ ".pre-commit-config.yaml": config }, "pre-commit");
  assert.deepEqual(runs, ["commit: pre-commit run flake8 --files {files}"]);
  assert.deepEqual(format, [{ files: "*.{py,pyi}", run: "pre-commit run black --files {files} || test $? = 1" }]);
  assert.match(omissions, /"ruff".*rewrites files/);
});

Deno.test("lefthook, husky and lint-staged give checks of the changed files, and formatters", async () => {
  const bins = { "node_modules/.bin/eslint": "", "node_modules/.bin/prettier": "", "web/a.ts": "" };
  const lefthook = await found({
    ...bins,
    "lefthook.yml": `pre-commit:
  commands:
    lint: { root: web/, glob: "*.ts", run: "npx eslint --fix {staged_files}", stage_fixed: true }
    off: { run: ./slow, skip: true }
  jobs:
    - group: { jobs: [{ glob: "*.md", run: "prettier --tab-width 4 --write {staged_files} && git add {staged_files}" }] }
pre-push: { commands: { own: { run: ./audit } } }
`,
  }, "npx");
  assert.deepEqual(lefthook.runs, ["commit: web: ../node_modules/.bin/eslint {files}", "push: ./audit"]);
  assert.deepEqual(lefthook.checks[0].files, ["web/**/*.ts"]);
  const prettier = "node_modules/.bin/prettier --write --ignore-unknown";
  assert.deepEqual(lefthook.format, [{ files: "*.md", run: `${prettier} --tab-width 4 {files}` }]);

  const husky = await found({
    ...bins,
    "package.json": json({ scripts: { lint: "eslint .", test: "jest" } }),
    ".husky/pre-commit": '. "$(dirname "$0")/_/husky.sh"\nnpx lint-staged\n',
    ".husky/pre-push": "npm test\n",
    "lint-staged.config.js":
      "// Ours\nexport default {\n\t'*.ts': ['eslint --fix', 'prettier --write'],\n\t'*.vue': 'eslint',\n};\n",
  }, "npm npx");
  assert.deepEqual(husky.runs, ["commit: node_modules/.bin/eslint {files}", "push: npm test"]);
  assert.deepEqual(husky.checks[0].files, ["*.ts", "*.vue"]);
  assert.deepEqual(husky.format, [{ files: "*.ts", run: `${prettier} {files}` }]);
  const code = { "package.json": "{}", "lint-staged.config.js": "export default { '*': () => 'tsc' }" };
  assert.match((await found(code)).omissions, /lint-staged\.config\.js.*it is code/);
});

Deno.test("a recipe is taken whole, or without what it installs", async () => {
  const go = await found({
    "go.mod": "module a",
    "Makefile": 'GO ?= go\nfmt:\n\t$(info x)\n\t@test -z "$(shell gofmt -l .)"\n' +
      "test: deps\n\t$(GO) test $(FLAGS) ./...\ndeps:\n\tgo get ./...\nrelease: test\n\tgoreleaser\n",
    ...steps({ uses: "golangci/golangci-lint-action@v8" }),
  }, "go gofmt make golangci-lint");
  assert.deepEqual(go.runs, [
    "commit: go build -o /dev/null ./...",
    "commit: golangci-lint run",
    "commit: make fmt",
    "push: go test ./...",
  ]);
  const syntax = await found({ "Makefile": "lint:\n\tsh -n a.sh\n", "a.sh": "echo a\n" }, "make sh");
  assert.deepEqual(syntax.runs, ["commit: make lint"]);
  const justfile = 'py := "pytest"\ncheck: lint test\n\nlint:\n  ruff check\n\ntest *args:\n  {{py}} {{args}}\n';
  assert.deepEqual((await found({ justfile, ...steps("just check") }, "just ruff pytest")).runs, [
    "commit: just lint",
    "push: just test",
  ]);
});

Deno.test("CI's steps keep their folder and variables, also in composite actions and a matrix of folders", async () => {
  const { runs, checks } = await found({
    "a/go.mod": "",
    "b/go.mod": "",
    "web/package.json": json({ scripts: { build: "tsc", test: "mocha" } }),
    ".github/actions/py/action.yml": "inputs: { tool: { default: mypy } }\n" +
      "runs: { using: composite, steps: [{ run: '${{ inputs.tool }} .', shell: bash }] }",
    ...workflow(`  go:
    strategy: { matrix: { module: [a, b] } }
    steps: [{ run: go test -race ./..., working-directory: "\${{ matrix.module }}", env: { CGO_ENABLED: 1, X: "\${{ github.sha }}" } }]
  web:
    defaults: { run: { working-directory: web } }
    steps: [{ run: npm ci }, { run: npm run build }, { run: npm test }, { uses: ./.github/actions/py }]
`),
  }, "go npm mypy");
  assert.deepEqual(runs.filter((run) => !/go (?:vet|build)/.test(run)), [
    "push: a: go test -race ./...",
    "push: b: go test -race ./...",
    "push: web: npm run build && npm test",
    "commit: mypy .",
  ]);
  assert.deepEqual([checks[2].env, checks[2].files], [{ CGO_ENABLED: "1" }, ["a/**"]]);
});

Deno.test("what deploys, needs services or secrets, or has an expression is left out", async () => {
  const python = { "pyproject.toml": "", "tests/test_a.py": "", "Makefile": "test:\n\tpytest\n" };
  for (
    const [files, reason] of [
      [{ ...python, ...workflow("  a:\n    services: { db: {} }\n    steps: [{ run: pytest }]") }, /needs services/],
      [{ ...python, ...steps("docker compose up -d", "make test") }, /starts services/],
      [{ ...python, ...steps({ run: "pytest", env: { KEY: "${{ secrets.KEY }}" } }) }, /needs secrets/],
      [{ ...python, "Makefile": "test:\n\tdocker compose up -d\n\tpytest\n" }, /needs a container/],
      [{ ...python, ...steps("docker compose run app pytest") }, /^$/],
      [{ "Makefile": "test:\n\t./suite\n", ...steps("docker compose up -d", "make test") }, /starts services/],
      [steps("pytest || true", "pytest | tee log"), /hides its result/],
      [steps("pytest ${{ matrix.flags }}"), /has an expression/],
      [steps('pytest "$TARGET"'), /the variable TARGET/],
      [steps("pytest\ntwine upload dist/*"), /deploys or publishes/],
      [{ "Makefile": "check: deploy\n\tpytest\ndeploy:\n\t./go-live\n" }, /deploys or publishes/],
      [{ "package.json": json({ scripts: { test: "jest", posttest: "npx -y np@1 && npm publish" } }) }, /publishes/],
      [{ "package.json": json({ scripts: { test: "npx playwright test" } }) }, /a browser/],
      [steps("cd $SOMEWHERE && pytest"), /the variable SOMEWHERE/],
      [workflow("  a:\n    steps: [{ run: pytest }]", "{ push: { tags: [v*] } }"), /^$/],
      [workflow("  a:\n    environment: production\n    steps: [{ run: pytest }]"), /^$/],
      [{ ".github/workflows/ci.yml": "on: [push\n" }, /ci\.yml declares: it is not valid YAML/],
    ]
  ) {
    const { runs, omissions } = await found(files, "pytest make npm npx docker twine");
    assert.deepEqual(runs, [], json(files));
    assert.match(omissions, reason);
  }
});

Deno.test("tox and nox run one version of Python, and without them their commands run", async () => {
  const ini = "[tox]\nenvlist = py{311,312}, lint\n[testenv]\ncommands = pytest {posargs}\n" +
    "[testenv:lint]\ncommands =\n    flake8 src\n";
  const tox = { "tox.ini": ini, ...steps("tox") };
  assert.deepEqual((await found(tox, "tox")).runs, ["commit: tox -e lint", "push: tox -e py"]);
  const toml = {
    "pyproject.toml": '[tool.tox.env.typing]\ncommands = [["mypy", "src"], ["pyright"]]\n',
    ...steps("uv run --locked tox run -e typing"),
  };
  assert.deepEqual((await found(toml, "uv")).runs, ["commit: uv run --locked tox run -e typing"]);
  assert.deepEqual((await found(toml, "mypy")).runs, ["commit: mypy src"]);
  const noxfile = '@nox.session\ndef lint(session):\n    session.run("ruff", "check", "--fix")\n' +
    '@nox.session(python=["3.12"])\ndef tests(session):\n    session.run("pytest", *session.posargs)\n';
  assert.deepEqual((await found({ "noxfile.py": noxfile, ...steps("nox") }, "nox ruff")).runs, [
    "commit: ruff check",
    "push: nox -s tests",
  ]);
});

Deno.test("each package of a workspace gets its folder, its files and those of the packages that it needs", async () => {
  const { checks, runs, prepare } = await found({
    "package.json": json({ workspaces: ["packages/*"], scripts: { lint: "eslint .", test: "npm test --workspaces" } }),
    "package-lock.json": "{}",
    "packages/core/package.json": json({ name: "core", scripts: { lint: "eslint .", test: "mocha" } }),
    "packages/app/package.json": json({ dependencies: { core: "*" }, scripts: { test: "mocha" } }),
    "packages/app/tests/fixture/package.json": json({ scripts: { test: "jest" } }),
  }, "npm");
  assert.deepEqual(runs, ["commit: npm run lint", "push: packages/app: npm test", "push: packages/core: npm test"]);
  assert.deepEqual(checks[1].files, ["packages/app/**", "packages/core/**", "/package-lock.json"]);
  assert.equal(prepare, "test -d node_modules || npm ci");
});

Deno.test("`activate` and `prepare` are proposed only where the project shows the need", async () => {
  const make = { "Makefile": "test:\n\tpytest\n" };
  const plain = await found(make, "make pytest");
  assert.deepEqual([plain.activate, plain.prepare], [undefined, undefined]);
  assert.match((await found({ ...make, ".nvmrc": "22" }, "make pytest")).activate, /nvm use/);
  const mise = await found({ "go.mod": "", "mise.toml": '[tools]\ngo = "1"' }, "mise");
  assert.match(mise.activate, /mise env/);
  assert.ok(mise.runs.includes("push: go test ./..."));
  const venv = await found(
    { ...make, ".venv/bin/activate": "", ".venv/bin/pytest": "", "requirements.txt": "" },
    "make",
  );
  assert.deepEqual(venv.runs, ["push: make test"]);
  assert.match(`${venv.activate} ${venv.prepare}`, /\. \.venv\/bin\/activate.*pip install -r requirements\.txt/);
  const uv = await found({ ...make, "uv.lock": '[[package]]\nname = "pytest"\n' }, "make uv");
  assert.deepEqual([uv.runs, uv.prepare], [["push: uv run pytest"], "uv sync --locked --inexact"]);
});

Deno.test("Ruby, Maven and Gradle get their usual tests", async () => {
  const files = { "a/Gemfile": "", "a/spec/a_spec.rb": "", "b/pom.xml": "", "c/build.gradle": "", "c/gradlew": "" };
  assert.deepEqual((await found(files, "bundle mvn")).runs, [
    "push: a: bundle exec rspec",
    "push: b: mvn --batch-mode --quiet test",
    "push: c: ./gradlew test",
  ]);
});

Deno.test("targets that call each other without end are read in bounded time", async () => {
  const rules = Array.from({ length: 40 }, (_, n) => `t${n}: t${n + 1} t${n + 1} test\n\tpytest\n`).join("");
  assert.match((await found({ "Makefile": `test: t0\n${rules}` }, "make pytest")).omissions, /more than 2000 commands/);
});

Deno.test("any text comes back from harness.yaml as it went in", async () => {
  const pieces = fc.constantFrom(..."ab \n\t\"'#:-|&{}\\$\x85é".split(""), "true", "no", ".inf", "./", "null");
  const text = fc.array(pieces, { minLength: 1, maxLength: 6 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(text, text, (run, value) => {
      const check = { name: value, run, dir: value, env: { A: value }, files: [value], on: ["push"] };
      const { checks, activate } = parse(policyText({ activate: run, checks: [check], format: [], omissions: [] }));
      assert.deepEqual([checks, activate], [[check], run]);
    }),
    { seed: 12, numRuns: 500 },
  );
});

Deno.test("a regular expression and its patterns choose the same files", async () => {
  const regexes = ["^a/", "\\.py$", "^(a|b)/.*\\.pyi?$", "^a\\.py$|^b/b/", "a/.*", "^a.*\\.py$", "b/a"];
  const folder = fc.array(fc.constantFrom("a/", "b/", "ab/"), { maxLength: 3 });
  await fc.assert(
    fc.property(
      fc.constantFrom(...regexes),
      folder,
      fc.constantFrom("a.py", "b.pyi", "a.txt"),
      (regex, folders, name) => {
        const path = folders.join("") + name;
        assert.equal(globMatcher(regexToGlobs(regex).map(compileGlob))(path), new RegExp(regex).test(path));
      },
    ),
    { seed: 12, numRuns: 500 },
  );
  assert.equal(regexToGlobs("^(?!docs/)[a-z]+"), undefined);
});
