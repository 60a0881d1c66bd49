// Which task a run is for: small changes, what the planner is told, the user's say, and the next task.
import assert from "assert";
import { Sandbox } from "./support/sandbox.ts";
import {
  APPROVAL,
  exitGates,
  gateStates,
  IMPLEMENT,
  lines,
  NO_FINDINGS,
  planText,
  project,
  Worker,
} from "./support/workflow.ts";

const SMALL = IMPLEMENT.replace("agent: planner", "$&, min_lines: 10");
const JAPANESE =
  "## 範囲\n定数を変更する\n## 対象外\nなし\n## ファイル\nsrc/a.ts\n## 手順\n1. 変更\n## リスク\n少ない\n";

Deno.test("an entry gate with min_lines holds the edit that would reach it, whichever tool makes it", async () => {
  using box = new Sandbox();
  const repo = await project(box, SMALL, { "src/big.ts": lines(50) });
  const agent = await Worker.on(repo);
  const edit = (input: object) =>
    agent.send("PreToolUse", agent.call("Edit", { file_path: `${repo.root}/src/big.ts`, ...input }));
  assert.equal((await agent.write("src/big.ts", lines(50).replace("a7 ", "seven "))).before.stdout, "");
  assert.equal((await agent.write("src/b.ts", lines(7))).before.stdout, "");
  assert.equal((await gateStates(repo)).plan, "not-due");
  assert.match((await agent.edit("src/c.ts", lines(1))).text, /the gate "plan"/);

  Deno.removeSync(`${repo.root}/src/b.ts`);
  assert.equal((await edit({ old_string: "a8 ", new_string: "eight " })).stdout, "");
  assert.equal((await edit({ old_string: "const", new_string: "let", replace_all: true })).verdict, "deny");
  assert.equal((await agent.bash("echo x >> src/a.ts")).stdout, "");
  assert.equal((await agent.bash(`cat > src/c.ts <<'E'\n${lines(9)}E`)).verdict, "deny");
  assert.equal((await agent.bash("git rm -q src/big.ts")).verdict, "deny");
  const codex = new Worker(repo, { host: "codex" });
  assert.equal((await codex.edit("src/c.ts", "one")).stdout, "");
  assert.equal((await codex.edit("src/c.ts", lines(9))).verdict, "deny");
});

Deno.test("a gate with min_lines counts only its own files, and ending the run does not clear the count", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: tidy, when: impl, min_lines: 4 }"));
  const agent = await Worker.on(repo);
  repo.write({ "notes.md": lines(20), "src/b.ts": lines(3) });
  assert.equal((await agent.stop()).stdout, "");
  await agent.must("harness flow done");
  repo.write({ "src/c.ts": lines(1) });
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("the planner gets the message and the report that the user answered, and no reviewer does", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, IMPLEMENT), {}, "Why is it slow?");
  await agent.must("harness flow investigate");
  await agent.write("docs/research/2027-01-02-why.md", "FOUND-A-LOOP\n");
  await agent.claim("report");
  await agent.stop({ last_assistant_message: "OPTION-1 or OPTION-2?" });
  assert.match((await agent.prompt("/harness:flow implement do option 2")).text, /it is started/);
  const [planner] = (await agent.gate("plan", JAPANESE)).prompts;
  assert.match(planner, /do option 2[^]*was answering[^]*OPTION-2[^]*investigation[^]*FOUND-A-LOOP/);
  const { prompts } = await agent.gate("plan-review", APPROVAL);
  await agent.write("src/a.ts", "two\n");
  prompts.push(...(await agent.gate("review-board", NO_FINDINGS, NO_FINDINGS)).prompts);
  for (const prompt of prompts) {
    assert.deepEqual([/do option 2[^]*定数/.test(prompt), /OPTION|FOUND/.test(prompt)], [true, false]);
  }
  assert.match((await agent.start("compact")).text, /The plan:\n## 範囲/);
});

Deno.test("with no task the plan gate could not run, and a session from a parent folder has its task", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  const agent = new Worker(repo);
  await agent.prompt("/harness:flow implement");
  assert.match((await agent.bash("harness gate prep plan")).text, /could not run, since there is no task/);

  const transcript_path = `${box.dir}/transcript.jsonl`;
  const records = [{ type: "user", message: { content: "FROM-THE-PARENT" } }, {
    type: "user",
    isMeta: true,
    message: { content: "META" },
  }];
  Deno.writeTextFileSync(transcript_path, records.map((each) => JSON.stringify(each)).join("\n"));
  await agent.user("flow", "done");
  const outside = new Worker({ box, root: box.home }, { session: "outside" });
  await outside.prompt("FROM-THE-PARENT");
  const launch = outside.call("Agent", { subagent_type: "harness:planner", prompt: "Plan" }, {
    transcript_path,
    cwd: repo.root,
  });
  const prompt = String((await outside.send("PreToolUse", launch)).updatedInput?.prompt);
  assert.deepEqual([prompt.includes("FROM-THE-PARENT"), prompt.includes("META")], [true, false]);
});

Deno.test("a plan that the user accepted in plan mode is the plan, and is still reviewed", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, IMPLEMENT));
  await agent.send("PostToolUse", {
    ...agent.call("ExitPlanMode", { plan: "Draft" }),
    tool_response: { plan: "# Just do ACCEPTED" },
  });
  assert.match((await agent.edit("src/a.ts")).text, /the gate "plan-review"/);
  assert.match((await agent.gate("plan-review", APPROVAL)).prompts[0], /ACCEPTED/);
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
});

Deno.test("with `approve: user` a reviewed plan waits for a typed yes, and anything else is feedback", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT.replace("agent: planner", "$&, approve: user"));
  const agent = await Worker.on(repo);
  await agent.approvePlan();
  assert.match((await agent.edit("src/a.ts")).text, /waits for the user's yes[^]*## Scope/);
  assert.equal((await agent.bash("harness gate approve")).verdict, "ask");
  const stopped = await agent.stop();
  assert.deepEqual([stopped.verdict, /waits for your yes/.test(stopped.notice)], ["pass", true]);
  await new Worker(repo, { session: "other" }).prompt("yes");
  await agent.prompt("<task-notification>yes");
  assert.equal((await gateStates(repo)).plan, "unapproved");

  assert.match((await agent.prompt("Yes, but ADD-A-TEST")).text, /counts as feedback/);
  assert.match((await agent.gate("plan", planText("Test"))).prompts[0], /rejected by the user[^]*ADD-A-TEST/);
  await agent.gate("plan-review", APPROVAL);
  assert.match((await agent.prompt("Yes.")).notice, /approved the report of "plan"/);
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
});

Deno.test("after a task's gates have passed, it can be pushed, and the next one needs its own plan", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  await repo.addRemote();
  const agent = await Worker.on(repo, {}, "FIRST-TASK");
  await agent.approvePlan();
  await agent.write("src/a.ts", "wrong\n");
  await agent.must("git commit -qam Wrong");
  await agent.write("src/a.ts", "two\n");
  await agent.gate("review-board", NO_FINDINGS, NO_FINDINGS);
  assert.equal((await agent.stop()).stdout, "");

  await agent.prompt("SECOND-TASK");
  assert.match((await agent.edit("src/b.ts")).text, /the gate "plan" .* is open/);
  assert.match((await agent.bash("git push origin HEAD:topic")).text, /another version of src\/a.ts/);
  assert.equal((await agent.bash("git commit -qam Two && git push origin HEAD:topic")).stdout, "");
  const { request } = await agent.prep("plan");
  assert.equal(request, "SECOND-TASK");
});

Deno.test("a laxer workflow than the default needs the user's yes, which naming it or typing the command is", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, `${IMPLEMENT}  quick: {}\n`));
  const asked = await agent.bash("harness flow quick");
  assert.deepEqual([asked.verdict, /less than the default/.test(asked.text)], ["ask", true]);
  await agent.must("harness flow investigate");
  assert.match((await agent.prompt("harness flow done")).text, /The run has ended/);
  await agent.prompt("/harness:flow quick 3 things to do");
  await agent.must("harness flow quick");
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
  assert.match((await agent.prompt("harness gate reset plna")).text, /no gate "plna"/);
});

Deno.test("only Harness's own steps are approved for the user", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, IMPLEMENT));
  const verdict = async (command: string) =>
    (await agent.send("PermissionRequest", { tool_name: "Bash", tool_input: { command } })).verdict;
  assert.equal(await verdict("harness gate pause"), "allow");
  await agent.must("harness flow implement");
  await agent.bash("harness flow done");
  for (
    const command of [
      "harness flow done",
      "harness gate reset",
      "./harness status",
      "harness map > x",
      "harness status; id",
    ]
  ) {
    assert.equal(await verdict(command), "pass", command);
  }
});
