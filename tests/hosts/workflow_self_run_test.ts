// Workflows whose gates Harness runs by itself, in both real hosts: what they cost, and how each rejection plays out.
import assert from "assert";
import { agreeable, CLEAN_TASK, FEATURE, playTask, taskProject, TYPO } from "../support/hosts/task.ts";
import { bash, startMessagesApi, tool } from "../support/hosts/messages_api.ts";
import { addHosts, runClaude } from "../support/hosts/run.ts";
import { hasTmux, openClaude } from "../support/hosts/terminal.ts";
import { Sandbox } from "../support/sandbox.ts";
import {
  APPROVAL,
  findings,
  gateStates,
  PLAN_BUILD_REVIEW,
  planText,
  project,
  rejection,
} from "../support/workflow.ts";

const WITH_LIMITS = PLAN_BUILD_REVIEW.replace("    default: true\n", "").replace("agent: planner", "$&, min_lines: 20")
  .replace("skill: review-board", "$&, min_lines: 5");

const names = (agents: string[]) => agents.map((text) => /Harness gate ".+?", run by "(.+?)"/.exec(text)?.[1]);
const BOARD = ["qa-reviewer", "security-reviewer"];

for (const host of ["claude", "codex"] as const) {
  const flow = `${host === "claude" ? "/" : "$"}harness:flow implement`;

  Deno.test(`${host}: a typo costs nothing, and a clean task one turn and four agents from edit to push`, async () => {
    using box = new Sandbox();
    const repo = await taskProject(box, host, WITH_LIMITS);
    const typo = await playTask(host, repo, TYPO, { prompt: `${flow} Fix the typo` });
    assert.deepEqual([typo.extraTurns, typo.agents], [0, []]);

    const task = await playTask(host, repo, [
      ...CLEAN_TASK.slice(0, 1),
      { run: "echo >> src/typo.ts" },
      ...CLEAN_TASK.slice(1),
    ], { prompt: `${flow} Add b` });
    assert.equal(task.extraTurns, 1, task.results.join("\n"));
    assert.deepEqual(names(task.agents).sort(), ["plan-reviewer", "planner", ...BOARD]);
    assert.match(task.results[2], /now approved[^]*THE-PLAN/);
    for (const text of task.agents.slice(2)) assert.match(text, /Add b[^]*THE-PLAN[^]*\+export const b29/);
    assert.match(await repo.git("ls-remote", "origin", "topic"), /topic/);
  });

  Deno.test(`${host}: a rejected plan is revised unseen, and a rejected board sees only the fix`, async () => {
    using box = new Sandbox();
    const repo = await taskProject(box, host, PLAN_BUILD_REVIEW);
    function agent(text: string) {
      if (text.includes("You plan a change")) return planText(text.includes("NEEDS-A-TEST") ? "WITH-A-TEST" : "Guess");
      if (text.includes("You judge a plan")) return text.includes("WITH-A-TEST") ? APPROVAL : rejection("NEEDS-A-TEST");
      const objects = text.includes('run by "qa-reviewer"') && !text.includes("+export const fix");
      return objects ? findings("high", "OFF-BY-ONE").replace("a.ts", "b.ts") : agreeable(text);
    }
    const fix = { write: "src/fix.ts", content: "export const fix = 1;\n" };
    const run = await playTask(host, repo, [FEATURE, "Done", fix, "Clean"], { agent });
    assert.equal(run.extraTurns, 1, run.text);
    assert.match(run.results[0], /WITH-A-TEST/);
    assert.doesNotMatch(run.text, /NEEDS-A-TEST/);
    assert.match(run.text, /src\/b.ts:1: OFF-BY-ONE/);
    const again = run.agents.slice(6);
    assert.deepEqual(names(again).sort(), BOARD);
    for (const text of again) {
      assert.doesNotMatch(text, /export const b29/);
      assert.equal(text.includes("OFF-BY-ONE"), text.includes('run by "qa-reviewer"'));
    }
    assert.deepEqual(Object.values(await gateStates(repo)), ["passed", "passed", "passed"]);
  });

  Deno.test(`${host}: a plan waits for the user, who can approve it from another session`, async () => {
    using box = new Sandbox();
    const repo = await taskProject(box, host, PLAN_BUILD_REVIEW.replace("agent: planner", "$&, approve: user"));
    const asking = await playTask(host, repo, [FEATURE, "Do you approve?"]);
    assert.deepEqual([asking.extraTurns, names(asking.agents)], [0, ["planner", "plan-reviewer"]]);
    assert.match(asking.results[0], /waits for the user's yes[^]*THE-PLAN/);
    const working = await playTask(host, repo, [FEATURE, "Done"], { prompt: "harness gate approve" });
    assert.deepEqual([working.extraTurns, names(working.agents).sort()], [0, BOARD]);
    assert.match(working.text, /THE-PLAN/);
  });

  Deno.test(`${host}: a plan that is always rejected trips the breaker, until the user types the reset`, async () => {
    using box = new Sandbox();
    const repo = await taskProject(box, host, PLAN_BUILD_REVIEW);
    await repo.commit({ "notes.md": "Notes\n" });
    const agent = (text: string) => text.includes("You judge a plan") ? rejection("No") : agreeable(text);
    const run = await playTask(host, repo, [FEATURE, { run: "git push origin topic" }, "Stuck"], { agent });
    assert.deepEqual([run.extraTurns, run.agents.length], [0, 4]);
    assert.match(run.results[0], /circuit breaker after 2 rejections/);
    assert.match(run.results[1], /push is held/);

    const next = await playTask(host, repo, [FEATURE, "Done"], { prompt: "harness gate reset" });
    assert.match(next.agents[0], /Add b/);
    assert.deepEqual(Object.values(await gateStates(repo)), ["passed", "passed", "passed"]);
  });
}

Deno.test("claude: in manual mode no step of Harness's own needs a permission", async () => {
  using box = new Sandbox();
  const repo = await taskProject(box, "claude", WITH_LIMITS);
  const moves = [{ run: "harness flow implement" }, FEATURE, { run: "harness status" }, "Done"];
  const run = await playTask("claude", repo, moves, { allowedTools: "Write" });
  assert.match(run.results.join("\n"), /is in force[^]*THE-PLAN[^]*Workflow: implement/);
  assert.equal(run.agents.length, 4);

  const { results } = await runClaude(repo, {
    main: [
      tool("Skill", { skill: "harness:gate-run", args: "plan" }),
      bash("harness gate prep plan --brief"),
      ({ results }) => tool("Agent", JSON.parse(results.at(-1)!).launch[0]),
    ],
    agents: { "Harness gate": [planText()] },
  }, { allowedTools: "Write", module: false });
  assert.match(results[0], /Launching skill/);
  assert.equal((await gateStates(repo)).plan, "passed");
});

Deno.test("claude: a plan accepted in plan mode needs no planner and no extra turn", { ignore: !hasTmux }, async () => {
  using box = new Sandbox();
  await addHosts(box, "claude");
  const repo = await project(box, PLAN_BUILD_REVIEW);
  await using api = startMessagesApi({
    main: [
      ({ text }) =>
        tool("Write", { file_path: /\S+\/plans\/\S+\.md/.exec(text)![0], content: "# ACCEPTED-PLAN\nAdd b\n" }),
      tool("ExitPlanMode", {}),
      tool("Write", { file_path: `${repo.root}/${FEATURE.write}`, content: FEATURE.content }),
      "ALL-DONE",
    ],
    agents: { "Harness gate": [({ text }) => agreeable(text)] },
  });
  await using terminal = await openClaude(repo, api.url, ["--permission-mode", "plan", "--allowedTools", "Write"]);
  await terminal.waitFor(/Would you like to proceed/);
  await terminal.press("2");
  await terminal.waitFor(/ALL-DONE[^]* for \d+s/);
  const agents = api.requests.filter(({ lane }) => lane === "agent").map(({ text }) => text);
  assert.deepEqual(names(agents).sort(), ["plan-reviewer", ...BOARD]);
  for (const text of agents) assert.match(text, /ACCEPTED-PLAN/);
  assert.equal(repo.read(FEATURE.write), FEATURE.content);
});
