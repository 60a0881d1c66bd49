// Subjects that have not passed: have them reviewed, or say why they cannot leave.
import type { Objection } from "../decision.ts";
import type { RepositoryContext } from "../engine/context.ts";
import { reviewByCodex } from "./by_codex.ts";
import { askForReviewers } from "./by_subagent.ts";
import { couldNotReview, rejection, unreviewed } from "./messages.ts";
import { usesSubagent } from "./settings.ts";
import { type Standing, standingOf } from "./standing.ts";

/** The standings once all have passed, or the refusal. */
export async function reviewDue(
  open: readonly Standing[],
  context: RepositoryContext,
): Promise<Standing[] | Objection> {
  const stuck = open.find(({ due }) => due.length === 0);
  if (stuck) return rejection(stuck, context);
  const refusal = usesSubagent(context) && await askForReviewers(open, context);
  if (refusal) return refusal;

  const passed: Standing[] = [];
  for (const { subject } of open) {
    const failure = !usesSubagent(context) && await reviewByCodex(subject, context);
    if (failure) return couldNotReview(failure);
    const standing = await standingOf(subject, context);
    if (standing.due.length > 0) return unreviewed(standing, "Run the command again.");
    if (standing.blocking.length > 0) return rejection(standing, context);
    passed.push(standing);
  }
  return passed;
}
