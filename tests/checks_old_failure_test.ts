// A failure that was there before the agent's work.
import assert from "assert";
import { checked, earlierRuns, NO_BAD, runs, stage } from "./support/checks.ts";
import { adopt, Agent, harness, overrideCode } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";
import { toolchain } from "./support/toolchains.ts";

const RED = { "old.ts": "BAD\n", "a.ts": "good\n" };
const BEFORE = /"test" failed, in the same way as before/;

async function red(box, check, files = RED) {
  const project = await checked(box, [check], files);
  await project.repo.addRemote();
  await project.agent.prompt("go");
  return project;
}

Deno.test("an old failure ends the turn and is told to the user, and one more is the agent's", async () => {
  using box = new Sandbox();
  const { repo, agent } = await red(box, { on: "stop" });
  await agent.write("old.ts", "shifted\nBAD\n");
  const { verdict, notice } = await agent.stop();
  assert.equal(verdict, "pass");
  assert.match(notice, BEFORE);

  await agent.prompt("more");
  await agent.write("old.ts", "shifted\nBAD\nBAD\n");
  const { text } = await agent.stop();
  assert.match(text, /these lines are new.*\n {2}\.\/old\.ts:3:BAD\nThe end of its output/);
  assert.doesNotMatch(text, /say so/);
  assert.equal(earlierRuns(repo), 1);
});

Deno.test("a clean task runs nothing on earlier content, nor does a failure after a pass", async () => {
  using box = new Sandbox();
  const { repo, agent } = await red(box, { on: ["stop", "commit"] }, { "a.ts": "good\n" });
  await agent.write("a.ts", "better\n");
  await agent.run("git commit -am x && git push");
  assert.equal((await agent.stop()).stdout, "");
  await agent.prompt("more");
  await agent.write("a.ts", "BAD\n");
  assert.equal((await agent.stop()).verdict, "block");
  assert.deepEqual([runs(repo).length, earlierRuns(repo)], [2, 0]);
});

Deno.test("what the user breaks between turns is not the agent's, and what the agent broke earlier is", async () => {
  using box = new Sandbox();
  const { repo, agent } = await red(box, {
    on: "stop",
    files: "*.ts",
    run: `cat flag; ${NO_BAD} && ! grep -H BAD flag`,
  }, { "a.ts": "", "flag": "" });
  await agent.write("a.ts", "1");
  await agent.stop();
  repo.write({ "mine.ts": "BAD" });
  await agent.prompt("more");
  await agent.write("a.ts", "2");
  assert.match((await agent.stop()).notice, BEFORE);

  // No check runs on this turn's change.
  await agent.prompt("more");
  await agent.write("flag", "BAD");
  assert.equal((await agent.stop()).stdout, "");
  await agent.prompt("more");
  await agent.write("a.ts", "3");
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("a teammate's failing commit is not the agent's, however it is pulled", async () => {
  for (
    const pull of [
      "git pull -q",
      "git commit -qam x && git pull -q --rebase",
      "git commit -qam x && git pull -q --no-rebase",
    ]
  ) {
    using box = new Sandbox();
    const { repo, agent } = await red(box, { on: "stop" }, { "a.ts": "good\n" });
    await repo.git("clone", "-q", `${repo.root}.origin.git`, `${box.home}/theirs`);
    const theirs = new Repo(box, `${box.home}/theirs`);
    await theirs.commit({ "theirs.ts": "BAD\n" });
    await theirs.git("push", "-q");
    await agent.write("a.ts", "better\n");
    assert.equal((await agent.run(pull)).result.code, 0);
    assert.match((await agent.stop()).notice, BEFORE, pull);
  }
});

Deno.test("a commit asks until the user says yes, which lasts through commits, git's hooks and the push", async () => {
  using box = new Sandbox();
  const { repo, agent } = await red(box, {}, { ...RED, "older.ts": "BAD\n" });
  await harness(repo, ["init", "--git-hooks", "--yes"]);
  await agent.write("a.ts", "1");
  assert.match((await agent.bash("git commit -am x")).text, BEFORE);
  const asked = await agent.run("git commit -am x", { yes: true });
  assert.deepEqual([asked.before.verdict, asked.result.code], ["ask", 0]);

  await agent.write("older.ts", "mended");
  for (const command of ["git commit -am y", "git push"]) {
    const { before, result } = await agent.run(command);
    assert.deepEqual([before.text, result.code], ["", 0]);
  }
  await repo.commit({ "a.ts": "by a person" });
  await agent.write("b.ts", "BAD");
  assert.equal((await agent.bash("git add . && git commit -m z")).verdict, "deny");
});

Deno.test("in Codex, and in a git hook, the yes is an override", async () => {
  using box = new Sandbox();
  const { repo } = await red(box, {});
  const codex = new Agent(repo, { host: "codex", session: "codex" });
  await stage(repo, { "a.ts": "1" });
  await codex.bash("git commit -m x");
  const refusal = await codex.bash("git commit -m x");
  assert.match(refusal.text, BEFORE);
  await harness(repo, ["override", overrideCode(refusal)]);
  await codex.run("git commit -m x");
  assert.equal((await codex.run("git push")).before.text, "");

  await repo.commit({ "older.ts": "BAD" });
  await harness(repo, ["init", "--git-hooks", "--yes"]);
  const text = await repo.commit({ "a.ts": "2" }).catch(({ message }) => message);
  assert.match(text, BEFORE);
  await harness(repo, ["override", overrideCode({ text })]);
  await repo.commit({ "a.ts": "2" });
  await repo.commit({ "a.ts": "3" });
});

Deno.test("a failure in the agent's earlier commit, or one that it mended and brought back, is refused", async () => {
  using box = new Sandbox();
  const { repo, agent } = await red(box, {});
  await agent.write("old.ts", "mended\n");
  await agent.run("git commit -am x");
  await agent.write("old.ts", "BAD\n\n");
  assert.equal((await agent.bash("git commit -am y")).verdict, "deny");

  await repo.commit({ "old.ts": "mended\n", "b.ts": "BAD" });
  await agent.prompt("more");
  await agent.write("a.ts", "1");
  for (const command of ["git commit -am z", "git push"]) assert.equal((await agent.bash(command)).verdict, "deny");
});

Deno.test("the user's uncommitted failure asks, and {files} is compared on the files that were there", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "! grep -Hn BAD {files}" }]);
  repo.write({ "mine.ts": "BAD\n" });
  await agent.prompt("commit my work, with a note");
  await agent.write("note.ts", "good");
  assert.equal((await agent.bash("git add . && git commit -m x")).verdict, "ask");
  await agent.write("note.ts", "BAD");
  assert.equal((await agent.bash("git add . && git commit -m x")).verdict, "deny");
});

Deno.test("in doubt it is the agent's: a silent check, a newer build, changed dependencies", async () => {
  const cases = [
    ["! grep -rq BAD --include=*.ts .", {}],
    ["! grep -H BAD dist/a.js", { "dist/a.js": "BAD" }],
    ["! grep -H BAD node_modules/a.js", { "node_modules/a.js": "BAD" }],
    ["cat dist/a.js", { "dist/b.js": "" }],
  ];
  for (const [run, ignored] of cases) {
    using box = new Sandbox();
    const { repo, agent } = await red(box, { on: "stop", run }, { ...RED, ".gitignore": "dist\nnode_modules\n" });
    repo.write({ "a.ts": "new", ...ignored });
    assert.equal((await agent.stop()).verdict, "block", run);
  }
});

Deno.test("what other checks have left in ignored folders casts no doubt", async () => {
  using box = new Sandbox();
  const { repo, agent } = await red(box, { on: "stop" }, {
    "old.ts": "BAD, and too distant\n",
    ".gitignore": "dist\n",
  });
  repo.write({ "a.ts": "new", "dist/a.js": "", ".pytest_cache/.gitignore": "*", ".pytest_cache/old/x": "" });
  assert.match((await agent.stop()).notice, BEFORE);
});

Deno.test("with prepare, a newer build is made again from the earlier content", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ...RED, ".gitignore": "dist\n" });
  const prepare = "mkdir -p dist; cp *.ts dist";
  await adopt(repo, JSON.stringify({ prepare, checks: [{ name: "test", run: "! grep -r BAD dist", on: "stop" }] }));
  const agent = new Agent(repo);
  await agent.prompt("go");
  await agent.write("a.ts", "better");
  assert.match((await agent.stop()).notice, BEFORE);
  await agent.run(`echo BAD > a.ts; ${prepare}`);
  assert.equal((await agent.stop()).verdict, "block");
});

const PYTHON = await toolchain("python");

Deno.test(
  "an active virtual environment with an editable install is compared on the earlier code",
  { ignore: !PYTHON },
  async () => {
    using box = new Sandbox();
    const repo = await box.repo({
      ".gitignore": ".venv/\n*.egg-info/\n__pycache__/\n",
      "pyproject.toml": '[project]\nname = "sums"\nversion = "1"\n',
      "src/sums/__init__.py": "ONE = 1\nTWO = 3\n",
      "tests/test_sums.py": "import sums\ndef test_one(): assert sums.ONE == 1\ndef test_two(): assert sums.TWO == 2\n",
    });
    const install = `${PYTHON}/python -m venv --system-site-packages --without-pip .venv
    .venv/bin/python -m pip install -q --no-index --no-build-isolation -e .`;
    assert.equal((await box.run(["sh", "-ec", install], { cwd: repo.root })).code, 0);
    await adopt(repo, "checks: [{name: test, run: python -B -m pytest, on: stop}]");
    const env = { VIRTUAL_ENV: `${repo.root}/.venv`, PATH: `${repo.root}/.venv/bin:${box.env.PATH}` };
    const agent = new Agent(repo, { env });
    await agent.prompt("go");
    await agent.write("src/sums/__init__.py", "ONE = 0\nTWO = 3\n");
    assert.match((await agent.stop()).text, /these lines are new[^]*test_one[^]*The end of its output/);
    await agent.write("src/sums/__init__.py", "ONE = 1\nTWO = 3\nTHREE = 3\n");
    await agent.write("tests/test_more.py", "import sums\ndef test_three(): assert sums.THREE == 3\n");
    assert.match((await agent.stop()).notice, BEFORE);
  },
);

Deno.test("`harness gate pause` lets one turn end with a failing check, which is still owed", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const workflows = { work: { gates: [{ skill: "build", verify: "true" }] } };
  await adopt(repo, JSON.stringify({ checks: [{ name: "test", run: NO_BAD, on: "stop" }], workflows }));
  const agent = new Agent(repo);
  await agent.prompt("go");
  await agent.run("harness flow work");
  await agent.write("a.ts", "BAD");
  await agent.run("harness gate pause");
  const { verdict, notice } = await agent.stop();
  assert.equal(verdict, "pass");
  assert.match(notice, /paused for you, with the check "test" still failing/);
  await agent.prompt("the answer");
  assert.match((await agent.stop()).text, /check\.failed/);
});
