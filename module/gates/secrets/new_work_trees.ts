// `git init && git add . && git commit` works in a repository that no other gate can see yet.
import { combine, type Decision, isObjection } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import { type NewWorkTree, newWorkTrees } from "../../git/plan/new_work_trees.ts";
import { commitsOrSends, simulateLine } from "../../git/plan/simulate.ts";
import { git, tryGit } from "../../git/run.ts";
import { usualTempRoot } from "../../core/paths.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import { scanAfterCommand } from "./after_commit.ts";
import { checkOutgoing } from "./outgoing.ts";
import { UNKNOWN_PUSH } from "./refusal.ts";

/** Judges the commits and pushes in work trees that the line itself makes. */
export async function checkNewWorkTrees(line: Line, context: Context): Promise<Decision> {
  const placed = await newWorkTrees(line, context);
  const decisions: Decision[] = [];
  for (const [tree, entries] of Map.groupBy(placed, ([, tree]) => tree)) {
    const own = new Set(entries.map(([invocation]) => invocation));
    const sending = [...own].filter(commitsOrSends);
    if (sending.length === 0) continue;
    const exists = tree.empty && await tryGit(tree.root, ["version"]) !== undefined;
    const pushes = sending.some(({ git }) => git?.command !== "commit");
    if (exists) decisions.push(await checkInitialised(tree, { line, own }, context));
    else if (pushes && !usualTempRoot(tree.root)) decisions.push(UNKNOWN_PUSH);
    if (!decisions.some(isObjection)) await scanAfterCommand(tree.root, context);
  }
  return combine(decisions);
}

/** Simulates the line with a scratch git dir over the folder's files. */
async function checkInitialised(
  { root }: NewWorkTree,
  { line, own }: { readonly line: Line; readonly own: ReadonlySet<Invocation> },
  context: Context,
): Promise<Decision> {
  using scratch = context.store.scratch();
  await git(scratch.path, ["init", "--quiet", "--bare", "--template="]);
  const repository = { root, gitDir: scratch.path, commonDir: scratch.path };
  const outgoing = await simulateLine(line, (each) => Promise.resolve(own.has(each) ? repository : undefined), context);
  return await checkOutgoing(outgoing, context);
}
