// Gives a subagent that the main agent launches one part of the push review, and takes its answer.
import type { Objection } from "../../core/decision.ts";
import { count } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { answerTo } from "../../review/ledger.ts";
import { type Answer, reviewerFor } from "../../review/reviewer.ts";
import type { Assignment } from "../../review/subagent.ts";
import { coverageOf } from "./coverage.ts";
import { adviceText, couldNotReview, rejection } from "./messages.ts";
import { recordIfAnswered } from "./record.ts";
import { requested, requestedContext } from "./request.ts";
import { logFailure, scanAndReview, TRIES, type WaitingPart } from "./run.ts";
import { pullRequestIn, REVIEWER_AGENT, reviewPolicy } from "./settings.ts";

export type AssignedPart = Omit<WaitingPart, "task"> & { readonly key: string };

/** `prompt` is the main agent's, of which only a `--pr N` or `--uncommitted` counts. */
export async function assign(prompt: string, start: RepositoryContext): Promise<Assignment<AssignedPart> | Objection> {
  const context = await requestedContext(start);
  const refusal = (reason: string, next: string): Objection => ({ kind: "deny", rule: "review.launch", reason, next });
  if (!reviewerFor(reviewPolicy(context), context).needsLaunch) {
    return refusal("this project's reviewer is Codex", "Run `harness review` instead.");
  }
  const pr = pullRequestIn(/^\s*--pr[ =](\S+)/m.exec(prompt)?.[1] ?? "");
  const coverages = await requested({ pr, uncommitted: /^\s*--uncommitted\b/m.test(prompt) }, context);
  if (!Array.isArray(coverages)) return couldNotReview(coverages);
  const waiting = await scanAndReview(coverages, context);
  if (!Array.isArray(waiting)) {
    return waiting.kind === "could-not-run" ? couldNotReview(waiting) : { ...waiting, kind: "deny" };
  }
  if (waiting.length === 0) {
    const blocked = coverages.find(({ blocking }) => blocking.length > 0);
    if (blocked) return rejection(blocked, context);
    return refusal(
      "no commit has anything left to review",
      "Go on. Work that is not committed is reviewed once it is.",
    );
  }

  // The part with the fewest launches is next, so parallel launches get different parts, and a lost one is retried.
  const { store, repository } = context;
  return store.locked(() => {
    const launches = ({ task }: WaitingPart): number => store.read(TRIES, task.key)?.data.launches ?? 0;
    const [part] = waiting.toSorted((a, b) => launches(a) - launches(b));
    const { task, target, pending } = part;
    store.write(TRIES, task.key, { data: { launches: launches(part) + 1 } });
    return { task, repository, data: { key: task.key, target, pending } };
  });
}

export async function receive(
  answer: Answer,
  { key, target, pending }: AssignedPart,
  context: RepositoryContext,
): Promise<string> {
  const { store } = context;
  if (answer.kind === "could-not-run") {
    store.write(TRIES, key, { data: { launches: 0, cause: answer.cause } });
    await logFailure(answer, pending.started, context);
    return `harness: could not review: ${answer.cause}. Only a new ${REVIEWER_AGENT} agent can review it.`;
  }
  if (!await recordIfAnswered(pending, context)) {
    const left = pending.keys.filter((each) => !answerTo(each, store)).length;
    return `harness: the review still waits for ${count(left, "part")}. Each needs its own ${REVIEWER_AGENT} agent.`;
  }
  const coverage = await coverageOf(target, context);
  if (coverage.blocking.length > 0) {
    const { reason, next } = rejection(coverage, context);
    return `harness: ${reason}.\n${next}`;
  }
  return `harness: the review passed.${coverage.advice.length > 0 ? ` ${adviceText(coverage.advice)}` : ""}`;
}
