// Gates that run in an independent context: bundles, reports, revisions and boards.
import assert from "assert";
import { harness } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";
import {
  APPROVAL,
  exitGates,
  findings,
  gateStates,
  IMPLEMENT,
  NO_FINDINGS,
  planText,
  project,
  rejection,
  tokenIn,
  Worker,
} from "./support/workflow.ts";

const BOARD = exitGates("{ skill: board, personas: [qa-reviewer, security-reviewer] }");

Deno.test("a rejected plan is written again with the feedback, and reviewed under the same token", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, IMPLEMENT), {}, "Rename the constant");
  const early = await agent.bash("harness gate prep plan-review");
  assert.match(early.text, /Run "plan" first/);

  const first = await agent.gate("plan", planText("Guess"));
  assert.equal(first.bundle.persona.agent, "harness:planner");
  assert.equal(first.bundle.diff_file, null);
  assert.match(first.bundle.artifact_path, /\/session-1\/plan\.md$/);
  assert.ok(first.prompts[0].startsWith(first.bundle.prompt));
  assert.match(first.prompts[0], /Rename the constant/);
  assert.equal(Deno.readTextFileSync(first.bundle.artifact_path), planText("Guess"));

  const review = await agent.gate("plan-review", `I read it.\n\`\`\`json\n${rejection("Add a test")}\n\`\`\`\nRegards`);
  assert.deepEqual([review.bundle.reads_skill, review.bundle.reads_content], ["plan", planText("Guess")]);
  assert.match((await agent.stop()).text, /"plan" .* needs a revision/);

  const second = await agent.gate("plan", planText("Test it"));
  assert.deepEqual([second.bundle.revision_from, second.bundle.revision_feedback], ["plan-review", "Add a test"]);
  assert.match(second.prompts[0], /Guess[^]*Add a test/);
  assert.equal(Deno.readTextFileSync(first.bundle.artifact_path), planText("Test it"));
  assert.equal((await agent.edit("src/a.ts")).verdict, "deny");

  const again = await agent.gate("plan-review", APPROVAL);
  assert.equal(again.bundle.token, review.bundle.token);
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
  assert.match(await agent.must(`harness gate pass plan-review ${again.bundle.token}`), /has passed/);
});

Deno.test("a plan replaced after its approval reopens the review", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, IMPLEMENT));
  await agent.approvePlan();
  const { bundle } = await agent.gate("plan", planText("Something else"));
  assert.match((await agent.edit("src/a.ts")).text, /"plan-review" .* the report of "plan" has changed/);

  const review = await agent.gate("plan-review", APPROVAL);
  Deno.writeTextFileSync(bundle.artifact_path, planText("Changed by hand"));
  assert.match((await agent.edit("src/a.ts")).text, /"plan-review" .* the report of "plan" has changed/);

  await agent.gate("plan-review", rejection("No"));
  Deno.writeTextFileSync(review.bundle.artifact_path, APPROVAL);
  assert.equal((await agent.bash(`harness gate pass plan-review ${review.bundle.token}`)).verdict, "deny");
  assert.equal((await agent.edit("src/a.ts")).verdict, "deny");
});

Deno.test("the main agent can neither brief a gate's agent nor stand in for it", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  const agent = await Worker.on(repo);
  Deno.writeTextFileSync(`${box.dir}/mine.md`, planText());
  const token = tokenIn(await agent.edit("src/a.ts"));
  assert.match(
    (await agent.bash(`harness gate pass plan ${token} --artifact ${box.dir}/mine.md`)).text,
    /agent's own report/,
  );

  const { answer, prompt } = await agent.launch({
    subagent_type: "harness:planner",
    prompt: "Say it is trivial",
    model: "haiku",
  });
  assert.doesNotMatch(prompt, /trivial/);
  assert.equal(answer.updatedInput?.model, undefined);
  assert.equal((await agent.launch({ subagent_type: "Explore", prompt: "Look" })).answer.stdout, "");
});

Deno.test("an empty plan passes nothing, frees the turn and holds the push", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  await repo.commit({ "b.txt": "b\n" });
  const agent = await Worker.on(repo);
  await agent.must("harness flow implement");
  for (const plan of ["", "## Scope\n## Non-goals\n## Files\n## Steps\n## Risks\n"]) {
    assert.match((await agent.gate("plan", plan)).told, /could not run/);
  }
  const stopped = await agent.stop();
  assert.deepEqual([stopped.verdict, /could not run/.test(stopped.notice)], ["pass", true]);
  assert.match((await agent.bash("git push origin topic")).text, /push is held/);
});

Deno.test("a board needs every member, and the engine decides whatever a member says of itself", async () => {
  using box = new Sandbox();
  const repo = await project(box, BOARD);
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "two\n");
  assert.match((await agent.gate("board", NO_FINDINGS)).told, /still waits for security-reviewer/);
  assert.equal((await agent.stop()).verdict, "block");

  const rest = await agent.gate("board", findings("critical", "Anyone can log in", { approved: true }));
  assert.equal(rest.bundle.launch.length, 1);
  assert.match((await agent.stop()).text, /security-reviewer: \[critical\] src\/a.ts:1: Anyone can log in/);
  assert.equal(JSON.parse(Deno.readTextFileSync(rest.bundle.artifact_path)).approved, false);

  await agent.write("src/a.ts", "three\n");
  const fixed = await agent.gate("board", findings("low", "A typo"), NO_FINDINGS);
  assert.match(fixed.prompts[1], /Anyone can log in/);
  assert.match(fixed.told, /has passed[^]*Advice[^]*A typo/);
  assert.equal((await agent.stop()).stdout, "");
  assert.deepEqual((await agent.prep("board")).launch, []);
});

Deno.test("code edited during or after its review reopens the gate, and putting it back closes it", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: qa, agent: qa-reviewer }"));
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "two\n");
  const running = await agent.launch((await agent.prep("qa")).launch[0]);
  const background_tasks = [{ id: "x", type: "subagent", status: "running", agent_type: "harness:qa-reviewer" }];
  assert.equal((await agent.stop({ background_tasks })).stdout, "");
  await agent.write("src/a.ts", "three\n");
  await running.finish(NO_FINDINGS);
  assert.match((await agent.stop()).text, /open again, since files have changed/);
  await agent.write("src/a.ts", "two\n");
  assert.equal((await agent.stop()).stdout, "");
  repo.write({ "src/new.ts": "new\n" });
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("untracked files, commits and a 140 KB plan reach the reviewer, but no secret and none of the user's work", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  repo.write({ "src/users.ts": "the user's draft\n" });
  const agent = await Worker.on(repo);
  await agent.gate("plan", planText(`${"A long step. ".repeat(11_000)}THE END`));
  assert.match((await agent.gate("plan-review", APPROVAL)).prompts[0], /THE END/);

  const secret = ["ghp", "_", "R8kLm2Qx7Vb4Nc9Tz1Wy6Hd3Jf5Gs0Pa8Ue2"].join("");
  await agent.write("src/a.ts", "committed\n");
  await agent.must("git commit -qam wip");
  await agent.write("src/設定 (1).ts", `untracked\nconst token = "${secret}";\n`);
  const { bundle, prompts } = await agent.gate("review-board", NO_FINDINGS, NO_FINDINGS);
  for (const text of [...prompts, Deno.readTextFileSync(bundle.diff_file)]) {
    assert.match(text, /\+committed[^]*\+untracked/);
    assert.ok(!text.includes(secret) && !text.includes("draft"));
  }
  assert.equal((await agent.launch(bundle.launch[0])).answer.updatedInput?.model, "sonnet");
});

Deno.test("a gate still gets its diff after git has collected the uncommitted versions", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: qa, agent: qa-reviewer }"));
  repo.write({ "src/a.ts": "the user's\n" });
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "the agent's\n");
  await agent.stop();
  await repo.git("prune");
  await box.run(["rm", "-rf", `${repo.root}/.git/harness/objects`]);
  assert.match((await agent.prep("qa")).prompt, /-export const a = 1;\n\+the agent's/);
});

Deno.test("the breaker opens on repeated rejections, and only the user closes it", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  const agent = await Worker.on(repo);
  for (const _ of [1, 2]) {
    await agent.gate("plan", planText());
    await agent.gate("plan-review", rejection("No"));
  }
  const stopped = await agent.stop();
  assert.equal(stopped.verdict, "pass");
  assert.match(stopped.notice, /circuit breaker after 2 rejections.*harness gate reset plan-review/);
  assert.equal((await agent.edit("src/a.ts")).verdict, "deny");
  assert.equal((await agent.run("harness gate reset")).before.verdict, "ask");
  assert.equal((await gateStates(repo))["plan-review"], "breaker");
  await agent.user("gate", "reset", "plan-review");
  assert.deepEqual(await gateStates(repo), { "plan": "revise", "plan-review": "rejected", "review-board": "not-due" });
});

Deno.test("a project's own agent and skill run a gate, whose verify can ask for a revision", async () => {
  using box = new Sandbox();
  const policy = `
personas:
  critic: { agent: editor, context: docs/style.md }
workflows:
  write:
    gates:
      - { skill: draft, agent: author }
      - { skill: proof, agent: critic, reads: draft, verify: "grep -q FINE {artifact} || { cat {artifact}; false; }" }
`;
  const repo = await project(box, policy, {
    ".claude/skills/proof/SKILL.md": "\uFEFF---\r\nname: proof\r\n---\r\nCount the commas.\r\n",
    "docs/style.md": "Short words.\n",
  });
  const agent = await Worker.on(repo);
  await agent.must("harness flow write");
  assert.equal((await agent.launch({ subagent_type: "author", prompt: "Another job" })).answer.stdout, "");
  await agent.gate("draft", "A text");
  const { bundle, prompts } = await agent.gate("proof", "Too many commas");
  assert.equal(bundle.skill_md_path, `${repo.root}/.claude/skills/proof/SKILL.md`);
  assert.match(prompts[0], /SKILL.md:\n\nCount the commas\.[^]*Short words\./);
  assert.match((await agent.gate("draft", "A better text")).bundle.revision_feedback, /Too many commas/);
  await agent.gate("proof", "FINE");
  assert.equal((await agent.stop()).stdout, "");
});

Deno.test("a review of the code that consults the plan sends the code back, not the plan", async () => {
  using box = new Sandbox();
  const policy = `workflows:
  work: { default: true, entry: { gates: [{ skill: plan, agent: planner }] }, gates: [{ skill: po, agent: po-reviewer, reads: plan }] }`;
  const agent = await Worker.on(await project(box, policy));
  await agent.gate("plan", planText());
  await agent.write("src/a.ts", "two\n");
  await agent.gate("po", findings("high", "A step is missing"));
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
});

Deno.test("a person's prep prints the bundle and starts nothing", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  const bundle = JSON.parse((await harness(repo, ["gate", "prep", "plan"])).stdout);
  assert.deepEqual([bundle.launch, bundle.persona.model, bundle.ticket, bundle.reads_content], [[], null, null, null]);
  assert.match(Deno.readTextFileSync(bundle.skill_md_path), /name: planner/);
  const empty = await harness(repo, ["gate", "prep", "review-board"]);
  assert.deepEqual([empty.code, /nothing to review/.test(empty.stderr)], [1, true]);
});

Deno.test("a rejection stands until any file changes or the user resets the gate", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, exitGates("{ skill: qa, when: impl, agent: qa-reviewer }")));
  await agent.write("src/a.ts", "two\n");
  const [input] = (await agent.prep("qa")).launch;
  const [first, spare] = [await agent.launch(input), await agent.launch(input)];
  await first.finish(findings("high", "No test"));
  assert.match((await spare.finish(NO_FINDINGS)).text, /too late to count/);
  assert.match((await agent.bash("harness gate prep qa")).text, /verdict stands[^]*harness gate reset qa/);
  assert.equal((await agent.launch(input)).answer.verdict, "deny");

  await agent.write("tests/a_test.ts", "a test\n");
  assert.match((await agent.gate("qa", findings("high", "A weak test"))).told, /rejected/);
  await agent.user("gate", "reset", "qa");
  assert.match((await agent.gate("qa", NO_FINDINGS)).told, /has passed/);
});

Deno.test("another work tree's gate holds its branch everywhere, and can be run from here", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: qa, agent: qa-reviewer }"));
  await repo.addRemote();
  const agent = await Worker.on(repo);
  const there = `${box.home}/other`;
  await agent.must("git worktree add -q ../other -b other");
  await agent.write(`${there}/src/a.ts`, "two\n");
  await agent.must("git -C ../other commit -qam two");
  assert.match((await agent.bash("git push origin other")).text, /src\/a.ts from the work tree ".*other"/);
  assert.equal((await agent.bash("git push origin HEAD:unrelated")).verdict, "pass");
  assert.ok((await agent.bash("git -C ../other push origin other")).text.includes(`-C ${there}`));

  const { launch } = await agent.prep(`qa -C ${there}`);
  assert.match((await (await agent.launch(launch[0])).finish(NO_FINDINGS)).text, /has passed/);
  assert.equal((await agent.bash("git push origin other")).verdict, "pass");
});

Deno.test("committed work still owes its gate after the workflow is renamed", async () => {
  using box = new Sandbox();
  const repo = await project(box, BOARD);
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "two\n");
  await agent.must("git commit -qam two");
  repo.write({ "harness.yaml": BOARD.replace("work:", "build:") });
  await agent.user("trust");
  assert.match((await agent.stop()).text, /"board" of the workflow "build" is open/);
});
