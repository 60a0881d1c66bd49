// What the markers say of a push or a pull request. No model runs here, and no marker changes.
import { type Decision, NONE } from "../decision.ts";
import type { RepositoryContext } from "../engine/context.ts";
import type { Outgoing } from "../git/outgoing.ts";
import { couldNotReview, rejection, unreviewed } from "./messages.ts";
import { skippedTree } from "./skip.ts";
import { hasPassed, standingOf } from "./standing.ts";
import { subjectsOf } from "./subject.ts";

/** The refusal that `outgoing` would meet if no review ran first, or none. */
export async function previewReview(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Decision> {
  for (const subject of await subjectsOf(outgoing, context)) {
    if ("cause" in subject) return couldNotReview(subject);
    const standing = await standingOf(subject, context);
    if (hasPassed(standing) || await skippedTree(subject, context.repository.root)) continue;
    if (standing.due.length === 0) return rejection(standing, context);
    return unreviewed(standing, "Run /harness:review in Claude Code, or `harness review`.");
  }
  return NONE;
}
