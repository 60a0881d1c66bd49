// The hooks that a workflow adds to every edit and every stop, through their real command lines in a cold Deno.
import assert from "assert";
import type { Answer } from "../support/hooks.ts";
import { Sandbox } from "../support/sandbox.ts";
import { IMPLEMENT, NO_FINDINGS, project, Worker } from "../support/workflow.ts";
import { bareScript } from "./fixtures.ts";
import { medians, ratio, type Row } from "./measure.ts";

export async function bench(): Promise<Row[]> {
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
