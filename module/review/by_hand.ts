// `harness review`. A person's runs Codex itself. An agent's is served by the hook before it, and then only reports.
import { type Decision, NONE, type Objection } from "../decision.ts";
import type { RepositoryContext } from "../engine/context.ts";
import { reviewByCodex } from "./by_codex.ts";
import { couldNotReview } from "./messages.ts";
import type { CouldNotRun } from "./process.ts";
import { noteRequest, requested, secretsIn } from "./request.ts";
import { usesSubagent } from "./settings.ts";
import type { Standing } from "./standing.ts";

/** Has Codex review what is due. */
export async function reviewByHand(
  standings: readonly Standing[],
  context: RepositoryContext,
): Promise<Objection | CouldNotRun | undefined> {
  const secret = await secretsIn(standings, context);
  if (secret) return secret;
  for (const { subject } of standings) {
    const failure = await reviewByCodex(subject, context);
    if (failure) return failure;
  }
}

/** Runs the review for an agent's `harness review`, whose own shell may be unable to. */
export async function serveReview(pr: string | undefined, context: RepositoryContext): Promise<Decision> {
  if (usesSubagent(context)) return NONE;
  const standings = await requested(pr, context);
  if (!Array.isArray(standings)) return couldNotReview(standings);
  const failure = await reviewByHand(standings, context);
  if (failure) return failure.kind === "could-not-run" ? couldNotReview(failure) : failure;
  if (pr) await noteRequest(standings.map(({ subject }) => subject), context, pr);
  return NONE;
}
