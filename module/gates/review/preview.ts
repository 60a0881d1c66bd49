// Judges a push or a pull request by the reviews that are recorded. No model runs here, and no marker changes.
import { type Decision, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import { couldNotReview, rejection, unreviewed } from "./messages.ts";
import { skippedTree } from "./skip.ts";
import { coverageOf, hasPassed } from "./coverage.ts";
import { targetsOf } from "./target.ts";

/** The refusal that `outgoing` would meet if no review ran first, or none. */
export async function previewReview(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Decision> {
  for (const target of await targetsOf(outgoing, context)) {
    if ("cause" in target) return couldNotReview(target);
    const coverage = await coverageOf(target, context);
    if (hasPassed(coverage) || await skippedTree(target, context.repository.root)) continue;
    if (coverage.due.length === 0) return rejection(coverage, context);
    return unreviewed(coverage, "Run /harness:review in Claude Code, or `harness review`.");
  }
  return NONE;
}
