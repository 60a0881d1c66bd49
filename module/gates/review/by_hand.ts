// `harness review`. A person's runs Codex itself. An agent's is served by the hook before it, and then only reports.
import { type Decision, NONE, type Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import { reviewByCodex } from "./by_codex.ts";
import { couldNotReview } from "./messages.ts";
import type { CouldNotRun } from "../../core/outcome.ts";
import { noteRequest, requested, secretsIn } from "./request.ts";
import { usesSubagent } from "./settings.ts";
import type { Coverage } from "./coverage.ts";

/** Has Codex review what is due. */
export async function reviewByHand(
  coverages: readonly Coverage[],
  context: RepositoryContext,
): Promise<Objection | CouldNotRun | undefined> {
  const secret = await secretsIn(coverages, context);
  if (secret) return secret;
  for (const { subject } of coverages) {
    const failure = await reviewByCodex(subject, context);
    if (failure) return failure;
  }
}

/** Runs the review for an agent's `harness review`, whose own shell may be unable to. */
export async function serveReview(pr: string | undefined, context: RepositoryContext): Promise<Decision> {
  if (usesSubagent(context)) return NONE;
  const coverages = await requested(pr, context);
  if (!Array.isArray(coverages)) return couldNotReview(coverages);
  const failure = await reviewByHand(coverages, context);
  if (failure) return failure.kind === "could-not-run" ? couldNotReview(failure) : failure;
  if (pr) await noteRequest(coverages.map(({ subject }) => subject), context, pr);
  return NONE;
}
