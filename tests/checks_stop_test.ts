import assert from "assert";
import { checked, runs } from "./support/checks.ts";
import { Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

Deno.test("a turn that broke something is sent back, committed or not, until it is mended", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: "stop" }]);
  await agent.prompt("go");
  await repo.commit({ "b.ts": "BAD" });
  const { verdict, text } = await agent.stop();
  assert.equal(verdict, "block");
  assert.match(text, /b\.ts:1:BAD/);
  repo.write({ "b.ts": "mended" });
  assert.equal((await agent.stop({ stop_hook_active: true })).stdout, "");
});

Deno.test("the user's own edits, another branch's commits and plan mode run nothing", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: "stop" }]);
  await repo.git("switch", "-qc", "old");
  repo.write({ "a.ts": "BAD" });
  await box.run(["git", "commit", "-am", "old"], { cwd: repo.root, env: { GIT_COMMITTER_DATE: "2020-01-01T00:00Z" } });
  await repo.git("switch", "-q", "main");
  repo.write({ "mine.ts": "BAD" });
  await agent.prompt("look around");
  assert.equal((await agent.stop()).stdout, "");
  await repo.git("switch", "-q", "old");
  assert.equal((await agent.stop()).stdout, "");
  repo.write({ "b.ts": "BAD" });
  assert.equal((await new Agent(repo, { mode: "plan" }).stop()).stdout, "");
  assert.deepEqual(runs(repo), []);
});

Deno.test("five blocks without progress end the turn and tell the user; progress earns five more", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: "stop" }]);
  await agent.prompt("go");
  const verdicts = [];
  let answer;
  for (let round = 0; round < 8; round++) {
    repo.write({ "b.ts": round < 2 ? "BAD\nBAD" : "BAD", "idle.ts": `${round}` });
    answer = await agent.stop({ stop_hook_active: round > 0 });
    verdicts.push(answer.verdict);
  }
  assert.deepEqual(verdicts, [...Array(7).fill("block"), "pass"]);
  assert.match(answer.notice, /sent back 7 times.*"test" still failing/);
});

Deno.test("a check that cannot run frees the turn and tells the user", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: "stop", run: "no-such-linter" }]);
  repo.write({ "b.ts": "new" });
  const { verdict, notice } = await agent.stop();
  assert.equal(verdict, "pass");
  assert.match(notice, /unchecked[^]*"no-such-linter" is not installed/);
});

Deno.test("checks wait for a running subagent, and a prompt meanwhile does not write the changes off", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: "stop" }]);
  await agent.prompt("go");
  repo.write({ "b.ts": "BAD" });
  const background_tasks = [{ id: "a1", type: "subagent", status: "running", agent_type: "general-purpose" }];
  assert.equal((await agent.stop({ background_tasks })).stdout, "");
  await agent.prompt("how is it going?");
  assert.equal((await agent.stop()).verdict, "block");
});
