// Where checks meet other features: published commits, the user's unfinished work, and earlier policies.
import assert from "assert";
import { checked, runs } from "./support/checks.ts";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { cloneHarness } from "./support/hosts/release.ts";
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

Deno.test("a repository's `activate` runs before its own checks, and not before the organisation's", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "a.ts": "good\n" });
  const run = 'test -n "$SKIP" || ! grep BAD a.ts';
  const plugin = await cloneHarness(box);
  plugin.write({
    "hooks/organisation.yaml": JSON.stringify({ checks: [{ name: "theirs", run }] }),
    "hooks/installed.sh": 'harness_org_policy="$harness_root/hooks/organisation.yaml"\n',
  });
  await adopt(repo, JSON.stringify({ activate: "export SKIP=1", checks: [{ name: "ours", run }] }));
  repo.write({ "a.ts": "BAD\n" });
  const { text } = await new Agent(repo, { pluginRoot: plugin.root }).bash("git commit -am x");
  assert.match(text, /the check "theirs" failed/);
});

Deno.test("a pass from another terminal window counts for the agent's commit", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}]);
  repo.write({ "a.ts": "fine\n" });
  await harness(repo, ["check"], { env: { TERM: "xterm", TERM_SESSION_ID: "2", TMUX_PANE: "%1", COLUMNS: "80" } });
  assert.equal((await agent.bash("git commit -am x")).stdout, "");
  assert.equal(runs(repo).length, 1);
});

Deno.test("the refusal for a silent check says why it counts as the agent's", async () => {
  using box = new Sandbox();
  const { agent } = await checked(box, [{ run: "exit 1" }]);
  await agent.prompt("work");
  await agent.write("a.ts", "fine\n");
  assert.match((await agent.bash("git commit -am x")).text, /rule check\.failed\)[^]*its output does not show/);
});
