// Subjects that have not passed: have them reviewed, or say why they cannot leave.
import type { Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import { reviewByCodex } from "./by_codex.ts";
import { askForReviewers } from "./by_subagent.ts";
import { couldNotReview, rejection, unreviewed } from "./messages.ts";
import { usesSubagent } from "./settings.ts";
import { type Coverage, coverageOf } from "./coverage.ts";

/** The coverages once all have passed, or the refusal. */
export async function reviewDue(
  open: readonly Coverage[],
  context: RepositoryContext,
): Promise<Coverage[] | Objection> {
  const stuck = open.find(({ due }) => due.length === 0);
  if (stuck) return rejection(stuck, context);
  const refusal = usesSubagent(context) && await askForReviewers(open, context);
  if (refusal) return refusal;

  const passed: Coverage[] = [];
  for (const { subject } of open) {
    const failure = !usesSubagent(context) && await reviewByCodex(subject, context);
    if (failure) return couldNotReview(failure);
    const coverage = await coverageOf(subject, context);
    if (coverage.due.length > 0) return unreviewed(coverage, "Run the command again.");
    if (coverage.blocking.length > 0) return rejection(coverage, context);
    passed.push(coverage);
  }
  return passed;
}
