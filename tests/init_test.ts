import assert from "assert";
import { parse } from "yaml";
import { Agent, harness } from "./support/hooks.ts";
import { Sandbox, writeFiles } from "./support/sandbox.ts";

/** What `init` finds when only `programs` are installed. None of them is started, so empty files will do. */
async function found(files, programs = []) {
  using box = new Sandbox();
  const repo = await box.repo(files);
  const tools = (await box.run(["sh", "-c", "command -v git"])).stdout.trim();
  Deno.symlinkSync(tools, `${box.dir}/bin/git`);
  writeFiles(`${box.dir}/bin`, Object.fromEntries(programs.map((name) => [name, ""])));
  const { code, stdout, stderr } = await harness(repo, ["init", "--yes"], { env: { PATH: `${box.dir}/bin` } });
  assert.equal(code, 0, stderr);
  const { checks = [], format = [] } = parse(repo.read("harness.yaml"));
  for (const { run } of [...checks, ...format]) assert.ok(stdout.includes(run), `${run} was not shown`);
  return {
    stdout,
    commands: [...checks.map(({ name, on, run }) => `${name} ${on}: ${run}`), ...format.map(({ run }) => run)],
  };
}

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });

Deno.test("the lock file picks the package manager; types and lint go on commit, tests on push", async () => {
  const scripts = manifest({ "type-check": "tsc", "lint": "eslint .", "test": "vitest" });
  for (
    const [lock, manager, test] of [
      ["package-lock.json", "npm", "test"],
      ["pnpm-lock.yaml", "pnpm", "test"],
      ["yarn.lock", "yarn", "test"],
      ["bun.lock", "bun", "run test"],
    ]
  ) {
    assert.deepEqual((await found({ "package.json": `\uFEFF${scripts}\r\n`, [lock]: "" }, [manager])).commands, [
      `types commit: ${manager} run type-check`,
      `lint commit: ${manager} run lint`,
      `test push: ${manager} ${test}`,
    ]);
  }
});

Deno.test("what could not work is left out, with the reason", async () => {
  for (
    const [files, reason] of [
      [{ "package.json": manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, /Found no check/],
      [{ "package.json": manifest({ test: "jest --watch" }) }, /"test": it watches/],
      [{ "package.json": manifest({ test: "jest --watchAll=true" }) }, /"test": it watches/],
      [{ "package.json": manifest({ test: "jest" }), "yarn.lock": "" }, /yarn: it is not on PATH/],
      [{ "package.json": manifest({}, { devDependencies: { prettier: "3" } }) }, /prettier: it is not installed/],
      [{ "package.json": '{"scripts": {"test": ' }, /package\.json.*not valid JSON/],
      [{ "go.mod": "module x" }, /go: it is not on PATH/],
      [{ "pyproject.toml": "# not ruff\n" }, /Found no check/],
    ]
  ) {
    const { commands, stdout } = await found(files, ["npm", "ruff", "pytest"]);
    assert.deepEqual(commands, []);
    assert.match(stdout, reason);
  }
});

Deno.test("projects in folders below the root get checks of their own", async () => {
  const { commands } = await found({
    "web app/package.json": manifest({ lint: "eslint ." }),
    "api/pyproject.toml": "[tool.ruff]\n",
    "api/.venv/bin/ruff": "",
    "examples/go.mod": "",
  }, ["npm", "go"]);
  assert.deepEqual(commands, [
    "web app-lint commit: npm run lint",
    "api-lint commit: .venv/bin/ruff check .",
    "api/.venv/bin/ruff format --force-exclude {files}",
  ]);
});

Deno.test("the file is in force at once, with review on and no default workflow", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "deno.json": "{}\n", "a.ts": "export const a = 1;\n" });
  assert.equal((await harness({ box, root: `${repo.root}` }, ["init", "--dry-run"])).code, 0);
  assert.equal(await repo.git("status", "-s"), "");
  await harness(repo, ["init"]);
  const { review, workflows } = parse(repo.read("harness.yaml"));
  assert.ok(review);
  assert.deepEqual(Object.keys(workflows).filter((name) => !workflows[name].default), ["implement", "investigate"]);
  assert.equal((await box.run(["deno", "fmt", "--check"], { cwd: repo.root })).code, 0);

  const agent = new Agent(repo);
  await agent.write("a.ts", "export const a:number='x'");
  assert.equal(repo.read("a.ts"), 'export const a: number = "x";\n');
  assert.match((await agent.bash("git add -A && git commit -m x")).text, /the check "types" failed/);
});

Deno.test("a file that exists is neither overwritten nor trusted", async () => {
  using box = new Sandbox();
  const text = "checks: [{ name: t, run: 'true' }]\n";
  const repo = await box.repo({ "harness.yaml": text });
  assert.equal((await harness(repo, ["init", "--yes"])).code, 2);
  assert.match((await harness(repo, ["init", "--yes", "--git-hooks"])).stdout, /not yet in force/);
  assert.equal(repo.read("harness.yaml"), text);
  assert.match((await harness(repo, ["check"])).stderr, /nobody has trusted/);
});
