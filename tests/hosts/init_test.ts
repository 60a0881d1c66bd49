// `init` on a small real project of each kind, and its git hooks beside the real hook managers.
import assert from "assert";
import { stage } from "../support/checks.ts";
import { adopt, Agent, harness } from "../support/hooks.ts";
import { Sandbox } from "../support/sandbox.ts";
import { addDependencies, addPrograms, folderWith, toolchain } from "../support/toolchains.ts";

const [GO, PYTHON, CARGO] = [await toolchain("go"), await toolchain("python"), folderWith(["cargo"])];

function needing(tools, folder, name, fn) {
  Deno.test({ name: folder ? name : `${name} (ignored: ${tools} cannot be found)`, ignore: !folder, fn });
}

async function succeed({ box, root }, ...argv) {
  const { code, stdout, stderr } = await box.run(argv, { cwd: root });
  assert.equal(code, 0, stdout + stderr);
}

/** Every check passes, an edit is formatted, and an error that is only staged is refused. */
async function works(repo, { file, untidy, broken }) {
  const init = await harness(repo, ["init", "--yes"]);
  assert.equal(init.code, 0, init.stderr);
  await repo.commit({});
  const { stdout } = await harness(repo, ["check", "--json"]);
  const outcomes = JSON.parse(stdout).checks.map(({ name, outcome }) => `${name} ${outcome}`);
  assert.deepEqual(outcomes, ["types passed", "lint passed", "test passed"], stdout);
  assert.equal(await repo.git("status", "-s"), "");

  const agent = new Agent(repo);
  const tidy = repo.read(file);
  const { after } = await agent.write(file, untidy);
  assert.equal(repo.read(file), tidy, after?.stdout);
  await stage(repo, { [file]: broken });
  repo.write({ [file]: tidy });
  const { text } = await agent.bash("git commit -m x");

  assert.match(text, /checks? "types".* failed[^]*work tree differs/);
  await stage(repo, { [file]: `${tidy}\n` });
  repo.write({ [file]: broken });
  assert.equal((await agent.bash("git commit -m x")).text, "");
  // The checkout's builds must not pass for the work tree's.
  assert.equal((await harness(repo, ["check", "types"])).code, 1);
}

const TYPESCRIPT = { file: "src/a.ts", untidy: "export const a:number=1", broken: 'export const a: number = "x";\n' };

for (
  const [manager, lock] of [["npm", "package-lock.json"], ["pnpm", "pnpm-lock.yaml"], ["yarn", "yarn.lock"], [
    "bun",
    "bun.lock",
  ]]
) {
  const tool = ["npm", "yarn"].includes(manager) ? "prettier" : "biome";
  Deno.test(`init works for TypeScript with ${manager} and ${tool}`, async () => {
    using box = new Sandbox();
    Object.assign(box.env, {
      npm_config_update_notifier: "false",
      pnpm_config_update_notifier: "false",
      DO_NOT_TRACK: "1",
    });
    const lint = tool === "prettier" ? { lint: "prettier --check harness.yaml" } : {};
    const repo = await box.repo({
      ".gitignore": "node_modules/\n",
      "package.json": JSON.stringify({
        name: "p",
        scripts: { typecheck: "tsc --noEmit", test: "node --test", ...lint },
      }),
      "tsconfig.json": '{ "include": ["src"], "compilerOptions": { "lib": ["es5"], "types": [] } }',
      [tool === "biome" ? "biome.json" : ".prettierrc"]: "{}",
      "src/a.ts": "export const a: number = 1;\n",
      "a.test.js": 'require("node:test")("adds", () => {});\n',
    });
    if (manager !== "npm") await addPrograms(box, manager);
    if (manager === "pnpm") await succeed(repo, "pnpm", "install", "--offline");
    else repo.write({ [lock]: "" });
    await addDependencies(repo, "tsc", tool);
    await works(repo, TYPESCRIPT);
    assert.match(repo.read("harness.yaml"), new RegExp(`run: ${manager} run typecheck`));
  });
}

Deno.test("init works for Deno", async () => {
  using box = new Sandbox();
  const files = {
    "deno.json": "{}",
    "src/a.ts": "export const a: number = 1;\n",
    "a_test.ts": 'Deno.test("a", () => {});',
  };
  await works(await box.repo(files), TYPESCRIPT);
});

needing("cargo", CARGO, "init works for Cargo", async () => {
  using box = new Sandbox();
  box.env.RUSTUP_HOME = Deno.env.get("RUSTUP_HOME") ?? `${Deno.env.get("HOME")}/.rustup`;
  const repo = await box.repo({
    ".gitignore": "/target\n",
    "Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub async fn a() -> u8 {\n    1\n}\n",
  });
  await succeed(repo, "cargo", "generate-lockfile", "--offline");
  await works(repo, { file: "src/lib.rs", untidy: "pub async fn a()->u8{1}", broken: 'pub fn a() -> u8 { "x" }\n' });
});

needing("go", GO, "init works for Go", async () => {
  using box = new Sandbox();
  Object.assign(box.env, { PATH: `${box.env.PATH}:${GO}`, CGO_ENABLED: "0", GOPROXY: "off" });
  const repo = await box.repo({ "go.mod": "module p\n\ngo 1.19\n", "main.go": "package main\n\nfunc main() {}\n" });
  await box.run([`${GO}/go`, "telemetry", "off"]);
  await works(repo, {
    file: "main.go",
    untidy: "package main\nfunc  main(){}",
    broken: "package main\nfunc main() { x() }\n",
  });
});

for (const withUv of [false, true]) {
  needing("ruff, mypy, pytest and uv", PYTHON, `init works for Python ${withUv ? "with" : "without"} uv`, async () => {
    using box = new Sandbox();
    Object.assign(box.env, { PATH: `${PYTHON}:${box.env.PATH}`, UV_OFFLINE: "1" });
    const repo = await box.repo({
      ".gitignore": "__pycache__/\n.venv/\n",
      "pyproject.toml": '[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.9"\n[tool.ruff]\n[tool.mypy]\n',
      "app.py": "A: int = 1\n",
      "tests/test_app.py": "from app import A\n\n\ndef test_a() -> None:\n    assert A == 1\n",
    });
    if (withUv) await succeed(repo, "uv", "sync");
    await works(repo, { file: "app.py", untidy: "A:int=1", broken: 'A: int = "text"\n' });
    assert.equal(repo.read("harness.yaml").includes("uv run"), withUv);
  });
}

needing(
  "uv",
  PYTHON,
  "an editable install does not pass a staged error, and is left alone",
  async () => {
    using box = new Sandbox();
    Object.assign(box.env, { PATH: `${PYTHON}:${box.env.PATH}`, UV_OFFLINE: "1" });
    const repo = await box.repo({ ".gitignore": "__pycache__/\n.venv/\n" });
    await succeed(repo, "uv", "init", "--lib");
    await succeed(repo, "uv", "sync");
    await adopt(repo, "checks: [{ name: import, run: uv run python -c 'import project' }]");
    await stage(repo, { "src/project/__init__.py": "raise SystemExit('staged')\n" });
    repo.write({ "src/project/__init__.py": "" });
    assert.match((await new Agent(repo).bash("git commit -m x")).text, /could not run[^]*points at the work tree/);
    await succeed(repo, `${repo.root}/.venv/bin/python`, "-c", "import project");
  },
);

const MANAGERS = {
  husky: { install: ["husky"], settings: { ".husky/pre-commit": `echo own >> ~/seen\n` } },
  lefthook: {
    install: ["lefthook", "install"],
    settings: { "lefthook.yml": `pre-commit:\n  commands:\n    own:\n      run: echo own >> ~/seen\n` },
  },
};

for (const [manager, { install, settings }] of Object.entries(MANAGERS)) {
  Deno.test(`the git hooks run beside ${manager}'s, also after it has installed its own again`, async () => {
    using box = new Sandbox();
    await addPrograms(box, manager);
    const repo = await box.repo(settings);
    await adopt(repo, "checks: [{ name: t, run: '! grep BAD a.ts', on: [commit, push] }]");
    await repo.addRemote();
    await succeed(repo, ...install);
    for (const _ of [1, 2]) assert.equal((await harness(repo, ["init", "--git-hooks"])).code, 0);
    await assert.rejects(repo.commit({ "a.ts": "BAD" }), /the check "t" failed/);
    await succeed(repo, ...install);
    await assert.rejects(repo.commit({}), /the check "t" failed/);
    await repo.git("commit", "--no-verify", "-m", "x");
    await assert.rejects(repo.git("push"), /the check "t" failed/);
    await repo.commit({ "a.ts": "mended" });
    await repo.git("push");
    assert.equal(repo.read("../seen"), "own\nown\nown\n");
    assert.ok(!(await repo.git("ls-files")).includes("local"));
  });
}
