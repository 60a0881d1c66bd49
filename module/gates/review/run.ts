// Runs the reviews that a push, a pull request or `harness review` still needs.
import { type Decision, NONE, type Objection } from "../../core/decision.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { review, reviewerFor, type Task } from "../../review/reviewer.ts";
import { type Coverage, coverageOf, hasPassed } from "./coverage.ts";
import { couldNotReview, refusalFor, rejection, unreviewed } from "./messages.ts";
import { type PendingReview, planReview } from "./plan.ts";
import { recordIfAnswered } from "./record.ts";
import { noteRequest, requested, secretsIn } from "./request.ts";
import { REVIEWER_AGENT, reviewPolicy, type Wanted } from "./settings.ts";
import type { ReviewTarget } from "./target.ts";

/** A part of a diff that waits for the main agent to launch its reviewer. */
export interface WaitingPart {
  readonly task: Task;
  readonly target: ReviewTarget;
  readonly pending: PendingReview;
}

/** How often a task has been given to a subagent, and why the last one gave no verdict. */
export const TRIES: MarkerKind<{ readonly launches: number; readonly cause?: string }> = { name: "review-tries" };

/** Gives the new coverages if all have passed once they are reviewed, and otherwise the refusal. */
export async function requireReviews(
  open: readonly Coverage[],
  context: RepositoryContext,
): Promise<Coverage[] | Objection> {
  const blocked = open.find(({ due }) => due.length === 0);
  if (blocked) return rejection(blocked, context);
  const waiting = await runReviews(open, context);
  if (!Array.isArray(waiting)) return couldNotReview(waiting);
  if (waiting.length > 0) return askForLaunch(waiting, open[0], context);

  const after = await Promise.all(open.map(({ target }) => coverageOf(target, context)));
  const failed = after.find((coverage) => !hasPassed(coverage));
  return failed ? refusalFor(failed, "Run the command again.", context) : after;
}

function askForLaunch(waiting: readonly WaitingPart[], coverage: Coverage, context: RepositoryContext): Objection {
  const skill = `/harness:review${context.handedOver ? ` -C ${context.repository.root}` : ""}`;
  const agents = waiting.length === 1 ? "one agent" : `${waiting.length} agents, in one message,`;
  const next = `Run \`${skill}\`, which launches ${agents} of type ${REVIEWER_AGENT}. Then run this command again.`;
  const cause = waiting.map(({ task }) => context.store.read(TRIES, task.key)?.data.cause).find(Boolean);
  return cause ? couldNotReview(couldNotRun(cause, next)) : unreviewed(coverage, next);
}

/** Reviews and records what is due, and gives the parts that need a launch. After a failure, earlier answers are kept. */
async function runReviews(
  coverages: readonly Coverage[],
  context: RepositoryContext,
): Promise<WaitingPart[] | CouldNotRun> {
  const waiting: WaitingPart[] = [];
  for (const known of coverages) {
    const { target } = known;
    // An earlier target's review may have covered this one's files, or will when its reviewer is launched.
    const coverage = known === coverages[0] ? known : await coverageOf(target, context);
    const awaited = new Set(waiting.flatMap(({ pending }) => pending.due.map(({ path }) => path)));
    if (coverage.due.length === 0 || coverage.due.some(({ path }) => awaited.has(path))) continue;

    const started = Date.now();
    const plan = await planReview(coverage, context);
    let failure = plan.kind === "could-not-run" ? plan : undefined;
    if (plan.kind === "plan") {
      const { tasks, pending } = plan;
      let done = 0;
      const showProgress = (): void =>
        context.progress?.(`reviewing${tasks.length > 1 ? `: ${done++} of ${tasks.length} parts done` : "…"}`);
      showProgress();
      const answers = await Promise.all(tasks.map((task) => review(task, context).finally(showProgress)));
      failure = answers.find((answer) => answer.kind === "could-not-run");
      const unlaunched = tasks.filter((_, at) => answers[at].kind === "needs-launch");
      waiting.push(...unlaunched.map((task) => ({ task, target, pending })));
      await recordIfAnswered(pending, context);
    }
    if (failure) return await logFailure(failure, started, context);
  }
  return waiting;
}

export async function logFailure(
  failure: CouldNotRun,
  started: number,
  { log }: RepositoryContext,
): Promise<CouldNotRun> {
  await log({ gate: "review", outcome: "could-not-run", detail: failure.cause, ms: Date.now() - started });
  return failure;
}

/** Like `runReviews`, for a review that no push has led to, and whose commits the secret scan has not yet seen. */
export async function scanAndReview(
  coverages: readonly Coverage[],
  context: RepositoryContext,
): Promise<WaitingPart[] | Objection | CouldNotRun> {
  return await secretsIn(coverages, context) ?? await runReviews(coverages, context);
}

/** Runs the review for an agent's `harness review`, whose own shell may be sandboxed. The command then only reports. */
export async function serveReview(wanted: Wanted, context: RepositoryContext): Promise<Decision> {
  if (reviewerFor(reviewPolicy(context), context).needsLaunch) return NONE;
  const coverages = await requested(wanted, context);
  if (!Array.isArray(coverages)) return couldNotReview(coverages);
  const result = await scanAndReview(coverages, context);
  if (!Array.isArray(result)) return result.kind === "could-not-run" ? couldNotReview(result) : result;
  if (wanted.pr) await noteRequest(coverages.map(({ target }) => target), context, wanted.pr);
  return NONE;
}
