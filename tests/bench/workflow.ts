// The hooks that a workflow adds to every edit and every stop, through their real command lines in a cold Deno,
// and the model turns and agents that a workflow adds to a task in the real hosts.
import assert from "assert";
import type { Answer } from "../support/hooks.ts";
import { CLEAN_TASK, playTask, taskProject, TYPO } from "../support/hosts/task.ts";
import { Sandbox } from "../support/sandbox.ts";
import { IMPLEMENT, NO_FINDINGS, PLAN_BUILD_REVIEW, project, Worker } from "../support/workflow.ts";
import { bareScript } from "./fixtures.ts";
import { figure, medians, ratio, type Row } from "./measure.ts";

export async function bench(): Promise<Row[]> {
  return [...await hookTimes(), ...await costs("claude"), ...await costs("codex")];
}

async function costs(host: "claude" | "codex"): Promise<Row[]> {
  using box = new Sandbox();
  const policy = PLAN_BUILD_REVIEW.replace("agent: planner", "$&, min_lines: 20").replace(
    "skill: review-board",
    "$&, min_lines: 5",
  );
  const repo = await taskProject(box, host, policy);
  const [task, typo] = [await playTask(host, repo, CLEAN_TASK), await playTask(host, repo, TYPO)];
  assert.match(await repo.git("ls-remote", "origin", "topic"), /topic/);
  assert.equal(repo.read("src/typo.ts"), "// receive\n");
  return [
    figure(`${host}: turns added to a clean task of ${CLEAN_TASK.length}`, task.extraTurns, "turns", { atMost: 1 }),
    figure(`${host}: agents for it, up to the push`, task.agents.length, "agents", { atMost: 4 }),
    figure(`${host}: turns added to fixing a typo`, typo.extraTurns, "turns", { atMost: 0 }),
    figure(`${host}: agents for it`, typo.agents.length, "agents", { atMost: 0 }),
  ];
}

async function hookTimes(): Promise<Row[]> {
  using cleanBox = new Sandbox();
  using box = new Sandbox();
  const asked = await Worker.on(await project(cleanBox, IMPLEMENT));
  const repo = await project(box, IMPLEMENT);
  const working = await Worker.on(repo);
  await working.approvePlan();
  await working.write("src/a.ts", "export const a = 2;\n");
  await working.write("src/b.ts", "export const b = 2;\n");
  await working.gate("review-board", NO_FINDINGS, NO_FINDINGS);

  const silent = (hook: () => Promise<Answer>) => async () => assert.equal((await hook()).stdout, "");
  const edit = silent(() => working.edit("src/a.ts"));
  const ms = await medians({
    bare: bareScript(repo),
    // A turn's first edit also notes that the agent is at work, so this is any later one.
    edit: { prepare: edit, run: edit },
    idle: silent(() => asked.stop()),
    passed: silent(() => working.stop()),
  }, { rounds: 40 });
  return [
    ratio("an edit behind passed entry gates / bare Deno", ms.edit, ms.bare, { atMost: 1.5 }),
    ratio("a Stop with nothing changed / bare Deno", ms.idle, ms.bare, { atMost: 2 }),
    ratio("a Stop with reviewed, uncommitted changes / bare Deno", ms.passed, ms.bare, { atMost: 2 }),
  ];
}
