// A board's findings: which block, how they last and are dismissed, and when the board stands for the push review.
import assert from "assert";
import { answering } from "./support/review.ts";
import { Sandbox } from "./support/sandbox.ts";
import { exitGates, findings, gateStates, lines, NO_FINDINGS, project, Worker } from "./support/workflow.ts";

const PUSH = "git commit -qam Two && git push origin HEAD:topic";

async function withChange(box: Sandbox, members = "qa-reviewer, security-reviewer") {
  const policy = `review: {}\n${exitGates(`{ skill: board, personas: [${members}] }`)}`;
  const repo = await project(box, policy, { "REVIEW.md": "NEVER-USE-EVAL\n" });
  await repo.addRemote();
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", lines(30));
  return { repo, agent };
}

Deno.test("a dismissed finding passes the board with no new review, and the board is the push review", async () => {
  using box = new Sandbox();
  const { repo, agent } = await withChange(box);
  const elsewhere = findings("critical", "OLD-FAULT").replace("src/a.ts", "README.md");
  const { told, prompts } = await agent.gate("board", findings("high", "WRONG"), elsewhere);
  for (const prompt of prompts) assert.match(prompt, /refute each suspicion[^]*NEVER-USE-EVAL/);
  assert.doesNotMatch(told, /OLD-FAULT/);
  await agent.user("review", "dismiss", /WRONG.*\(id (\w+)\)/.exec(told)![1], "--reason", "Intended");
  assert.deepEqual(await gateStates(repo), { board: "passed" });
  assert.equal((await agent.bash(PUSH)).verdict, "pass");
});

Deno.test("a finding stays while its member calls it open, and the rounds together cover the push", async () => {
  using box = new Sandbox();
  const { agent } = await withChange(box);
  await agent.gate("board", NO_FINDINGS, findings("high", "A-HOLE"));
  for (const status of ["open", "fixed"] as const) {
    await agent.write("src/a.ts", `${lines(30)}// ${status}\n`);
    const members = await Promise.all((await agent.prep("board")).launch.map(agent.launch.bind(agent)));
    assert.deepEqual(members.map(({ prompt }) => [/A-HOLE/.test(prompt), /const a0 /.test(prompt)]), [[false, false], [
      true,
      false,
    ]]);
    for (const { finish, prompt } of members) await finish(answering(status)(prompt));
    assert.equal((await agent.bash(PUSH)).verdict, status === "open" ? "deny" : "pass");
  }
});

Deno.test("a board without the security reviewer is no push review", async () => {
  using box = new Sandbox();
  const { agent } = await withChange(box, "qa-reviewer, po-reviewer");
  await agent.gate("board", NO_FINDINGS, NO_FINDINGS);
  assert.match((await agent.bash(PUSH)).text, /nobody has reviewed/);
});
