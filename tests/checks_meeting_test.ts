// Where checks meet other features: published commits, the user's unfinished work, and earlier policies.
import assert from "assert";
import { checked, runs } from "./support/checks.ts";
import { adopt, Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

Deno.test("a branch that moves on to commits which the remote has on another must have passed", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}]);
  await repo.addRemote();
  await agent.prompt("work");
  await agent.write("a.ts", "fine\n");
  await agent.run("git commit -qam x && git push -q origin HEAD:side");
  assert.equal((await agent.run("git push -q")).before.stdout, "");
  assert.equal(runs(repo).length, 1);

  await repo.commit({ "a.ts": "BAD\n" });
  await repo.git("push", "-q", "origin", "HEAD:side");
  for (const push of ["git push", "git push origin origin/side:main"]) {
    assert.match((await agent.bash(push)).text, /rule check\.failed\)/, push);
  }
  for (const push of ["git push origin HEAD:side", "git push origin HEAD:refs/heads/new"]) {
    assert.equal((await agent.bash(push)).stdout, "", push);
  }
});

Deno.test("the user's failure between turns is not the agent's, also after a commit beside unfinished work", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: ["commit", "stop"] }]);
  repo.write({ "notes.txt": "the user's\n" });
  await agent.prompt("work");
  await agent.write("a.ts", "fine\n");
  await agent.run("git commit -qam x");
  assert.equal((await agent.stop()).stdout, "");

  repo.write({ "users.ts": "BAD\n" });
  await agent.prompt("more");
  await agent.write("a.ts", "finer\n");
  const { verdict, notice } = await agent.stop();
  assert.equal(verdict, "pass");
  assert.match(notice, /in the same way as before/);
});

for (const command of ["git revert --no-edit HEAD", "git reset --hard HEAD~1", "git restore -s HEAD~1 ."]) {
  Deno.test(`the user is told when \`${command}\` brings back a looser policy`, async () => {
    using box = new Sandbox();
    const repo = await box.repo();
    await adopt(repo, "version: 1\n");
    await adopt(repo, "checks: [{ name: test, run: 'true' }]\n");
    await repo.git(...command.split(" ").slice(1));
    const agent = new Agent(repo);
    assert.match((await agent.bash("git commit -m x")).notice, /trusted earlier[^]*drops or changes the check "test"/);
    assert.equal((await agent.bash("git commit -m x")).notice, "");
  });
}
