// Who answers for a change: turns that only answer a question, and two sessions in one work tree.
import assert from "assert";
import { Sandbox } from "./support/sandbox.ts";
import { exitGates, gateStates, IMPLEMENT, NO_FINDINGS, project, Worker } from "./support/workflow.ts";

Deno.test("a turn that only answers ends freely and counts for no breaker, and the push stays held", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: tidy, max_blocks: 1 }"));
  await repo.addRemote();
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "two\n");
  assert.equal((await agent.stop()).verdict, "block");
  for (const question of ["Why?", "And how?"]) {
    await agent.prompt(question);
    await agent.must("sh -c 'git log -1; true'");
    assert.equal((await agent.stop()).stdout, "");
  }
  assert.deepEqual(await gateStates(repo), { tidy: "open" });
  assert.match((await agent.bash("git commit -qam Two && git push origin HEAD:topic")).text, /push is held/);
});

Deno.test("a session that changes nothing owes neither gate nor check for another's changes", async () => {
  using box = new Sandbox();
  const repo = await project(
    box,
    `${exitGates("{ skill: tidy }")}checks: [{ name: clean, run: "! grep -r bad src", on: [stop] }]\n`,
    { "change.sh": "" },
  );
  const [writer, asker] = [await Worker.on(repo), await Worker.on(repo, { session: "asker" })];
  await asker.must("sh change.sh");
  await writer.must("echo bad > src/a.ts");
  assert.equal((await asker.stop()).stdout, "");
  await asker.prompt("And now?");
  await writer.must("sh change.sh");
  repo.write({ "src/b.ts": "bad\n" });
  assert.match((await writer.stop()).text, /clean/);
  assert.equal((await asker.stop()).stdout, "");
});

Deno.test("two sessions each have their own plan and board, and whoever pushes the other's work answers for it", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  await repo.addRemote();
  const [one, two] = [await Worker.on(repo, {}, "TASK-ONE"), await Worker.on(repo, { session: "two" }, "TASK-TWO")];
  await one.approvePlan();
  await one.write("src/a.ts", "BY-ONE\n");
  assert.match((await two.edit("src/b.ts")).text, /the gate "plan"/);
  await two.approvePlan();
  await two.write("src/b.ts", "BY-TWO\n");
  assert.doesNotMatch((await one.prep("review-board")).personas[0].prompt, /-TWO/);
  const [prompt] = (await two.gate("review-board", NO_FINDINGS, NO_FINDINGS)).prompts;
  assert.deepEqual([/TASK-TWO[^]*BY-TWO/.test(prompt), /-ONE/.test(prompt)], [true, false]);
  assert.deepEqual([(await two.stop()).verdict, (await one.stop()).verdict], ["pass", "block"]);

  await two.must("git add src/b.ts && git commit -qm Two");
  assert.equal((await two.bash("git push origin HEAD:topic")).stdout, "");
  assert.match(
    (await two.bash("git commit -qam One && git push origin HEAD:topic")).text,
    /push is held.*"review-board"/,
  );
});
