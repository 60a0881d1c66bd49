import { combine, type Decision, NONE } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import type { Line } from "../../shell/types.ts";

/** Judges what belongs to no existing clone: the text that `gh` posts, and work trees that the line has yet to make. */
export async function checkLine(line: Line, context: Context): Promise<Decision> {
  const posts = line.invocations.some(({ program }) => program === "gh");
  const creates = line.invocations.some(({ git }) => /^(?:init|clone|worktree)$/.test(git?.command ?? ""));
  return combine([
    posts ? await (await import("./posted_text.ts")).checkPostedText(line, context) : NONE,
    creates ? await (await import("./new_work_trees.ts")).checkNewWorkTrees(line, context) : NONE,
  ]);
}
