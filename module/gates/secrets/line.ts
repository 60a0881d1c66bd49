import { combine, type Decision, NONE } from "../../core/decision.ts";
import { type Context, requireHook } from "../../gate.ts";
import { withScripts } from "../../shell/place.ts";
import type { Line } from "../../shell/types.ts";
import { printerOf } from "./read/printers.ts";

/** Judges what belongs to no existing clone: what the line prints, what `gh` posts, and work trees that it has yet to make. */
export async function checkLine(line: Line, context: Context): Promise<Decision> {
  const posts = line.invocations.some(({ program }) => program === "gh");
  const creates = line.invocations.some(({ git }) => /^(?:init|clone|worktree)$/.test(git?.command ?? "")) &&
    line.invocations.some(({ git, program }) => program === "gh" || /^(?:commit|push)$/.test(git?.command ?? ""));
  if (posts || creates) requireHook(context);
  const all = withScripts(line.invocations);
  const prints = all.some((each) => !each.unseen && printerOf(each));
  return combine([
    prints ? await (await import("./read/mod.ts")).checkPrinted(all, context) : NONE,
    posts ? await (await import("./posted_text.ts")).checkPostedText(line, context) : NONE,
    creates ? await (await import("./new_work_trees.ts")).checkNewWorkTrees(line, context) : NONE,
  ]);
}
