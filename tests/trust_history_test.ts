import assert from "assert";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

const LOOSE = "guard:\n  off: [cloud]\nchecks:\n  - name: a\n    run: |\n      true\n      true\n";
const OTHER = "checks: [{ name: b, run: 'true' }]\n";

/** What the user is told at the next prompt, and whether the guard's rules on the cloud are on. */
async function state(repo) {
  const agent = new Agent(repo);
  return [(await agent.prompt("go")).notice, (await agent.bash("terraform destroy")).verdict];
}

Deno.test("each version that was trusted is in force again when it comes back, however it is written", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, LOOSE);
  await repo.git("switch", "-qc", "other");
  await adopt(repo, OTHER);
  await repo.git("switch", "-qc", "tighter");
  await repo.commit({ "harness.yaml": `${OTHER}guard: { protected_branches: [main, master, HEAD, x] }\n` });
  for (const branch of ["tighter", "main", "tighter", "other", "main", "other"]) {
    await repo.git("switch", "-q", branch);
    assert.deepEqual(await state(repo), ["", branch === "main" ? "pass" : "ask"], branch);
  }
  await repo.git("worktree", "add", "-q", "../linked", "main");
  assert.deepEqual(await state(new Repo(box, `${box.home}/linked`)), ["", "pass"]);
  repo.write({ "harness.yaml": `# A comment\n${LOOSE}`.replaceAll("\n", "\r\n") });
  assert.match((await state(repo)).join(), /you trusted earlier[^]*,pass$/);
  repo.write({ "harness.yaml": LOOSE.replace("cloud", "cloud, git") });
  assert.match((await state(repo))[0], /has changed/);
});

Deno.test("a branch without the file needs trust once, which does not cover deleting the file", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.git("branch", "old");
  await adopt(repo, OTHER);
  await repo.git("switch", "-q", "old");
  assert.match((await state(repo))[0], /has changed/);
  await harness(repo, ["trust"]);
  for (const branch of ["main", "old", "main"]) {
    await repo.git("switch", "-q", branch);
    assert.equal((await state(repo))[0], "", branch);
  }
  Deno.removeSync(`${repo.root}/harness.yaml`);
  assert.match((await state(repo))[0], /has changed/);
});

Deno.test("the user is told once when a pull brings back a looser version", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, LOOSE);
  await adopt(repo, OTHER);
  await repo.git("switch", "-qc", "theirs");
  await repo.git("revert", "--no-edit", "HEAD");
  await repo.git("switch", "-q", "main");
  await repo.git("pull", "-q", "--ff-only", ".", "theirs");
  assert.match((await state(repo))[0], /trusted earlier[^]*switches off the guard's "cloud"/);
  assert.deepEqual(await state(repo), ["", "pass"]);
});

Deno.test("typed as a prompt, trust first shows the change, and then holds for just that text", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "harness.yaml": OTHER });
  const agent = new Agent(repo);
  const shown = await agent.prompt("harness trust --yes");
  assert.equal(shown.verdict, "block");
  assert.match(shown.text, /runs [^]*true[^]*type `harness trust` again/);
  assert.equal((await new Agent(repo, { session: "another" }).prompt("harness trust")).verdict, "block");
  repo.write({ "harness.yaml": LOOSE });
  assert.match((await agent.prompt("harness trust")).text, /switches off/);
  assert.equal((await agent.bash("terraform destroy")).verdict, "ask");
  assert.match((await agent.prompt("harness trust")).notice, /is trusted/);
  assert.deepEqual(await state(repo), ["", "pass"]);
  assert.match((await agent.prompt("harness trust")).text, /nothing waits/);
});
