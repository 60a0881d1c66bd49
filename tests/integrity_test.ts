// The question about weakened checks, through the real hooks.
import assert from "assert";
import { checked, NO_BAD } from "./support/checks.ts";
import { Agent, harness, overrideCode } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

const TESTS =
  `it("adds", () => {\n  expect(add(1, 2)).toBe(3);\n});\nit("halves", () => {\n  expect(half(8)).toBe(4);\n});\n`;
const SKIPPED = { "a.test.js": TESTS.replace('it("halves', 'it.skip("halves') };
const COMMIT = "git commit -qam change";

async function project(box, run = NO_BAD, files = {}) {
  const made = await checked(box, [{ run }], { "a.test.js": TESTS, "a.ts": "good\n", ...files });
  return { ...made, remote: await made.repo.addRemote() };
}

const verdictOn = async (agent, command) => (await agent.bash(command)).verdict;

Deno.test("a skipped test is asked about once, and the yes outlasts an amend and the push", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  repo.write(SKIPPED);
  assert.match((await harness(repo, ["status"])).stdout, /stops +integrity +this commit weakens the tests/);
  const { before, result } = await agent.run(COMMIT, { yes: true });
  assert.equal(before.verdict, "ask");
  assert.ok(Deno.readTextFileSync(new URL("../docs/integrity.md", import.meta.url)).includes(before.text), before.text);
  assert.equal(result.code, 0);
  assert.equal((await agent.run("git commit -q --amend -m other")).before.verdict, "pass");
  assert.equal(await verdictOn(agent, "git push"), "pass");

  await repo.commit({ "a.test.js": SKIPPED["a.test.js"].replace("it(", "xit(") });
  const { text } = await agent.bash("git push");
  assert.match(text, /a.test.js:1: skips the test "adds"/);
  assert.doesNotMatch(text, /halves/);
});

Deno.test("after a no, a script's commit is caught at the push, unless a later commit undoes it", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  repo.write(SKIPPED);
  assert.equal((await agent.run(COMMIT)).before.verdict, "ask");
  await agent.run("true");
  await repo.commit({});
  assert.match((await agent.bash("git push")).text, /this push weakens the tests \(rule check.weakened-test\)/);
  await repo.commit({ "a.test.js": TESTS });
  assert.equal(await verdictOn(agent, "git push"), "pass");
});

Deno.test("where nobody can be asked, an override at the commit holds at the push", async () => {
  using box = new Sandbox();
  const { repo } = await project(box, "sh lint.sh", { "lint.sh": `${NO_BAD}\n` });
  const agent = new Agent(repo, { host: "codex" });
  repo.write({ "lint.sh": "true\n" });
  const refusal = await agent.bash(COMMIT);
  assert.match(refusal.text, /check.weakened-command\)\.\n {2}lint.sh:1: the script no longer runs grep/);
  await harness(repo, ["override", overrideCode(refusal)]);
  assert.equal((await agent.run(COMMIT)).result.code, 0);
  assert.equal(await verdictOn(agent, "git push"), "pass");
});

Deno.test("a suppression is asked about only in a file on which a check has failed", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box, "! grep -n BAD *.ts | grep -v ts-ignore", { "b.ts": "good\n" });
  repo.write({ "a.ts": "BAD\n" });
  assert.equal(await verdictOn(agent, COMMIT), "deny");
  repo.write({ "a.ts": "mended\n", "b.ts": "good // @ts-ignore\n" });
  assert.equal(await verdictOn(agent, COMMIT), "pass");
  repo.write({ "a.ts": "BAD // @ts-ignore\n" });
  const { verdict, text } = await agent.bash(COMMIT);
  assert.equal(verdict, "ask");
  assert.match(text, /check.suppression\)\.\n {2}a.ts:1: adds BAD \/\/ @ts-ignore\n\S/);
});

Deno.test("a colleague's commit is not the agent's, whether merged or pulled from a URL", async () => {
  using box = new Sandbox();
  const { repo, agent, remote } = await project(box);
  await box.run(["git", "clone", "-q", remote, "other"]);
  const other = new Repo(box, `${box.home}/other`);
  await other.commit(SKIPPED);
  await other.git("push", "-q");
  await repo.git("switch", "-qc", "topic");
  await repo.commit({ "a.ts": "mine\n" });
  await repo.git("push", "-qu", "origin", "topic");
  await repo.git("fetch", "-q");
  await repo.git("merge", "--no-commit", "origin/main");
  assert.equal((await agent.run("git commit -qm merge")).before.verdict, "pass");
  assert.equal(await verdictOn(agent, "git push"), "pass");

  await other.commit({ "a.test.js": SKIPPED["a.test.js"].replace("it(", "xit(") });
  await repo.git("pull", "-q", "--no-rebase", "--no-edit", other.root, "main");
  assert.equal(await verdictOn(agent, "git push"), "pass");
  await repo.commit({ "b.test.js": 'it.only("b", () => {});\n' });
  assert.match((await agent.bash("git push")).text, /\.\n {2}b.test.js:1: focuses.*\n\S/);
});

Deno.test("git's hooks let a person commit, and hold an agent's script until the user overrides", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box, NO_BAD, { "save.sh": `${COMMIT}\n` });
  await harness(repo, ["init", "--git-hooks"]);
  await repo.commit(SKIPPED);
  assert.equal(await verdictOn(agent, "git push"), "pass");

  repo.write({ "a.test.js": SKIPPED["a.test.js"].replace("it(", "xit(") });
  const { result } = await agent.run("sh $(ls save.sh)");
  assert.match(result.stderr, /check.weakened-test/);
  await harness(repo, ["override", overrideCode({ text: result.stderr })]);
  assert.equal((await agent.run("sh $(ls save.sh)")).result.code, 0);
  assert.equal((await agent.run("git push")).result.code, 0);

  repo.write({ "b.test.js": 'it.only("b", () => {});\n' });
  assert.equal((await agent.run(`git add . && ${COMMIT} && git push`, { yes: true })).result.code, 0);
});

Deno.test("the first push to an empty remote is judged commit by commit", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}], { "a.test.js": TESTS });
  await repo.git("init", "-q", "--bare", `${box.home}/empty.git`);
  await repo.git("remote", "add", "origin", `${box.home}/empty.git`);
  assert.equal(await verdictOn(agent, "git push origin main"), "pass");
  await repo.commit({ "a.test.js": "" });
  assert.match((await agent.bash("git push origin main")).text, /removes the test "adds"/);
});

Deno.test("a file over the limit is named to the user, and without checks nothing is asked", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  repo.write({ "a.test.js": TESTS + "// more\n".repeat(140_000) });
  const { verdict, notice } = await agent.bash(COMMIT);
  assert.equal(verdict, "pass");
  assert.match(notice, /did not look for weakened checks in a.test.js/);

  const plain = await box.repo({ "a.test.js": TESTS }, "plain");
  plain.write(SKIPPED);
  assert.equal(await verdictOn(new Agent(plain), COMMIT), "pass");
});

Deno.test("a threshold that a script lowers in two steps is caught at the push", async () => {
  using box = new Sandbox();
  const settings = (least) => ({ ".coveragerc": `[report]\nfail_under = ${least}\n` });
  const { repo, agent } = await project(box, "coverage report || true", settings(90));
  for (const least of [80, 70]) await repo.commit(settings(least));
  assert.match((await agent.bash("git push")).text, /.coveragerc:2: changes fail_under from 90 to 70/);
});
