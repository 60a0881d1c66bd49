// The push review and a workflow's gate may use the same agent at the same time.
import assert from "assert";
import { CLEAN, launch, project, PUSH } from "./support/review.ts";
import { Sandbox } from "./support/sandbox.ts";
import { Worker } from "./support/workflow.ts";

for (const background of [false, true]) {
  Deno.test(`two gates that use one agent each get their own report, in the ${background ? "back" : "fore"}ground`, async () => {
    using box = new Sandbox();
    const gates = "[{ skill: sign-off, agent: code-reviewer, expect: approval }]";
    const repo = await project(box, { review: `{}\nworkflows: { work: { default: true, gates: ${gates} } }` });
    const agent = await Worker.on(repo);
    await agent.write("src/a.ts", "code();\n");
    await agent.must("git add . && git commit -qm Add");
    const forGate = await launch(agent, (await agent.prep("sign-off")).launch[0].prompt);
    const forPush = await launch(agent);
    if (background) { for (const each of [forGate, forPush]) await each.returned(); }
    const finish = async (reviewer: typeof forGate, report: string) => {
      const stop = await reviewer.stop(report);
      assert.equal(stop.verdict, "pass", stop.text);
      return background ? stop.text + stop.notice : (await reviewer.returned()).text;
    };
    assert.match(await finish(forPush, CLEAN), /^harness: the review passed\.$/);
    assert.match((await agent.bash(PUSH)).text, /push is held/);
    assert.match((await forGate.stop(CLEAN)).text, /cannot read your report: .*"approved"/);
    assert.match(await finish(forGate, '{"approved": true}'), /^harness: the gate "sign-off" has passed/);
    assert.equal((await agent.bash(PUSH)).stdout, "");
  });
}
