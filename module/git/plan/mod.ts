import { placeOf } from "../../shell/place.ts";
import type { Line } from "../../shell/types.ts";
import type { Outgoing } from "../outgoing.ts";
import { newWorkTrees } from "./new_work_trees.ts";
import { simulateLine } from "./simulate.ts";
import type { PlanContext } from "./simulation.ts";

export { stagedCommit } from "./commit.ts";
export { describedPush } from "./updates.ts";

/**
 * The commits, pushes and pull requests that a line will make in the context's clone, in order. It writes objects, but
 * never the user's index, refs or files. A command whose folder cannot be known counts as this clone's, with unknown content.
 */
export async function planOutgoing(line: Line, context: PlanContext): Promise<Outgoing[]> {
  const own = context.repository;
  if (!own) return [];
  const made = await newWorkTrees(line, context);
  return simulateLine(line, async (invocation) => {
    const dir = placeOf(invocation);
    if (made.has(invocation)) return undefined;
    if (dir === undefined) return context.handedOver ? undefined : own;
    const repository = await context.findRepository(dir);
    if (repository?.commonDir !== own.commonDir) return undefined;
    return { ...repository, root: invocation.git?.workTree ?? repository.root };
  }, context);
}
