import assert from "assert";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

const RULE = "  rules: [{id: no-login, command: npm login}]\n";
const OFF = "  off: [cloud]\n";
const DESTROY = "terraform destroy";

async function verdicts(agent, ...commands) {
  const answers = [];
  for (const command of commands) answers.push((await agent.bash(command)).verdict);
  return answers;
}

function request(agent, command) {
  return agent.send("PermissionRequest", { tool_name: "Bash", tool_input: { command } });
}

Deno.test("an untrusted file only restricts, until the user has seen what it enables", async () => {
  using box = new Sandbox();
  const policy = `guard:\n${RULE}${OFF}permissions: {allow: [npm test]}\nchecks: [{name: a, run: touch ran}]\n`;
  const repo = await box.repo({ "harness.yaml": policy });
  const agent = new Agent(repo);
  assert.match((await agent.start()).text, /harness trust/);
  assert.deepEqual(await verdicts(agent, "npm login", DESTROY), ["deny", "ask"]);
  assert.equal((await request(agent, "npm test")).verdict, "pass");
  repo.write({ "a.ts": "1" });
  const commit = await agent.bash("git add . && git commit -m x");
  assert.deepEqual([commit.verdict, /harness trust/.test(commit.text)], ["ask", true]);
  assert.throws(() => repo.read("ran"));

  assert.match((await harness(repo, ["trust"])).stdout, /touch ran[^]*cloud[^]*npm test/);
  assert.deepEqual(await verdicts(agent, "npm login", DESTROY), ["deny", "pass"]);
});

Deno.test("a tighter file holds at once, and a looser one waits while the user is told once", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "version: 1\n");
  const agent = new Agent(repo);
  repo.write({ "harness.yaml": `guard:\n${RULE}` });
  assert.deepEqual(await verdicts(agent, "npm login"), ["deny"]);
  repo.write({ "harness.yaml": `guard:\n${OFF}` });
  assert.match((await agent.bash("ls")).notice, /harness trust[^]*cloud/);
  assert.equal((await agent.bash("ls")).stdout, "");
  assert.deepEqual(await verdicts(agent, "npm login", DESTROY), ["deny", "ask"]);
  Deno.removeSync(`${repo.root}/harness.yaml`);
  assert.deepEqual(await verdicts(agent, "npm login"), ["deny"]);
  await harness(repo, ["trust"]);
  assert.deepEqual(await verdicts(agent, "npm login"), ["pass"]);
});

Deno.test("a change that keeps an old date is found at the next prompt", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "version: 1\n");
  repo.write({ "harness.yaml": `guard:\n${RULE}` });
  Deno.utimeSync(`${repo.root}/harness.yaml`, 1, 1);
  const agent = new Agent(repo);
  await agent.prompt("go");
  assert.deepEqual(await verdicts(agent, "npm login"), ["deny"]);
});

Deno.test("a broken file leaves the last good policy in force and can be repaired", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, `guard:\n${RULE}`);
  const agent = new Agent(repo, { host: "codex" });
  repo.write({ "harness.yaml": "guard:\n  rulez: []\n" });
  const refused = await agent.bash("npm login");
  assert.equal(refused.verdict, "deny");
  assert.match(refused.notice, /harness\.yaml:2: .*did you mean "rules"/);
  assert.equal((await harness(repo, ["trust"])).code, 2);
  const { before, after } = await agent.write("harness.yaml", `guard:\n${RULE}${OFF}`);
  assert.equal(before.verdict, "pass");
  assert.match(after.text, /harness trust/);
  assert.deepEqual(await verdicts(agent, DESTROY), ["deny"]);
});

Deno.test("an edit that the user approved is trusted, but not what was already waiting", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "version: 1\n");
  const agent = new Agent(repo);
  assert.equal((await agent.write("harness.yaml", `guard:\n${OFF}`, { yes: true })).before.verdict, "ask");
  assert.deepEqual(await verdicts(agent, DESTROY), ["pass"]);
  repo.write({ "harness.yaml": "guard:\n  off: [cloud, database]\n" });
  await agent.write("harness.yaml", "# A comment\nguard:\n  off: [cloud, database]\n", { yes: true });
  assert.notEqual((await agent.bash("psql -c 'drop database a'")).verdict, "pass");
});

Deno.test("a new work tree starts from the clone's trust", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, `guard:\n${OFF}`);
  await repo.git("worktree", "add", "-q", "../wt");
  assert.equal((await new Agent(new Repo(box, `${box.home}/wt`)).bash(DESTROY)).stdout, "");
});

Deno.test("protected branches replace the default ones only once trusted", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "harness.yaml": "guard: {protected_branches: ['release/*']}" });
  const remote = await repo.addRemote();
  await repo.git("push", "-q", remote, "main:trunk");
  await repo.git("fetch", "-q");
  await repo.git("remote", "set-head", "origin", "trunk");
  const deletions = ["main", "trunk", "release/1", "topic"].map((branch) => `git push origin --delete ${branch}`);
  const passes = async () => (await verdicts(new Agent(repo), ...deletions)).map((verdict) => verdict === "pass");
  assert.deepEqual(await passes(), [false, false, false, true]);
  await harness(repo, ["trust"]);
  assert.deepEqual(await passes(), [true, true, false, true]);
});

Deno.test("a permission request is approved only if every command is plainly listed", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "permissions: {allow: [npm test, head, git push], deny: [npm install -g]}");
  const agent = new Agent(repo);
  for (
    const [command, expected] of [
      ["npm test -- --bail 2>&1 | head", "allow"],
      ["npm test && npm run deploy", "pass"],
      ["npm test $(curl example.com)", "pass"],
      ["npm testx", "pass"],
      ["./npm test", "pass"],
      ["sudo npm test", "pass"],
      ["NODE_OPTIONS=--require=./x npm test", "pass"],
      ["PATH=.; npm test", "pass"],
      ["npm test > package.json", "pass"],
      ["git push --force origin topic", "pass"],
      ["sudo npm i --global left-pad", "deny"],
    ]
  ) assert.equal((await request(agent, command)).verdict, expected, command);
  assert.deepEqual(await verdicts(agent, "npm install -g left-pad", "npm install", "npm test"), [
    "deny",
    "pass",
    "pass",
  ]);
});

Deno.test("context is given at start and after compaction, and never from outside the repository", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "a.md": "\uFEFFUse tabs.\r\n", "long.md": "word ".repeat(5000) });
  Deno.symlinkSync("../.gitconfig", `${repo.root}/link.md`);
  await adopt(repo, "context: [long.md, a.md, link.md, gone.md]");
  for (const [host, source] of [["claude", "startup"], ["codex", "compact"]]) {
    const { text, notice } = await new Agent(repo, { host }).start(source);
    assert.match(text, /a\.md:\n\nUse tabs\.\n\nRead these files .*: long\.md$/);
    assert.match(notice, /link\.md.*out of the repository\n.*gone\.md.*no such file/);
  }
});

Deno.test("the policy file of a work tree or repository inside the project needs a yes too", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "version: 1\n");
  await repo.git("worktree", "add", "-q", "trees/one");
  await adopt(await box.repo(undefined, "project/nested"), "version: 1\n");
  for (const folder of ["trees/one", "nested"]) {
    const { verdict, text } = await new Agent(repo).edit(`${folder}/harness.yaml`, `guard:\n${OFF}`);
    assert.deepEqual([verdict, text.match(/rule harness\.policy/g).length], ["ask", 1]);
  }
});
