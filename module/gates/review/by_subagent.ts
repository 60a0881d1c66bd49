// A review by Claude Code subagents, one a part. The main agent only launches them.
import type { Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { EventOf } from "../../core/event.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { count } from "../../core/text.ts";
import { parseFindings } from "../../review/findings.ts";
import { answerTo, type Job, keepAnswer, type Part, planReview } from "./job.ts";
import { adviceText, couldNotReview, rejection, unreviewed } from "./messages.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { recordIfAnswered } from "./record.ts";
import { requested, requestedContext, secretsIn } from "./request.ts";
import { pullRequestIn, REVIEWER_AGENT, usesSubagent } from "./settings.ts";
import { type Coverage, coverageOf } from "./coverage.ts";
import type { Assignment, Delivery, Owner } from "../../review/subagents.ts";
import type { Subject } from "./subject.ts";

interface Task {
  readonly subject: Subject;
  readonly job: Job;
  readonly part: Omit<Part, "prompt">;
}

type OpenTask = Task & { readonly prompt: string };

/** How often a part has been handed out, and why its last reviewer gave no verdict. */
const TRIES: MarkerKind<{ readonly launches: number; readonly problem?: string }> = { name: "review-tries" };

export const reviewOwner: Owner<Task> = {
  name: "review",
  assign,
  problemWith(report: string, { part }: Task): string | undefined {
    const parsed = parseFindings(report, part.asks);
    return parsed.kind === "malformed" ? parsed.problem : undefined;
  },
  receive,
};

/** The refusal that has the agent launch the reviewers; undefined when every part turns out to have its answer. */
export async function askForReviewers(
  coverages: readonly Coverage[],
  context: RepositoryContext,
): Promise<Objection | undefined> {
  const tasks = await openTasks(coverages, context);
  if (!Array.isArray(tasks)) {
    await context.log({ gate: "review", outcome: "could-not-run", detail: tasks.cause });
    return couldNotReview(tasks);
  }
  if (tasks.length === 0) return undefined;
  const skill = `/harness:review${context.handedOver ? ` -C ${context.repository.root}` : ""}`;
  const agents = tasks.length === 1 ? "one agent" : `${tasks.length} agents, in one message,`;
  const next = `Run \`${skill}\`, which launches ${agents} of type ${REVIEWER_AGENT}. Then run this command again.`;
  const problem = tasks.map(({ part }) => context.store.read(TRIES, part.key)?.data.problem).find(Boolean);
  return problem ? couldNotReview(couldNotRun(noVerdict(problem), next)) : unreviewed(coverages[0], next);
}

function noVerdict(problem: string): string {
  return `the reviewer's report is no verdict, since ${problem}`;
}

/** The parts that have no answer. A subject that shares a due file with an earlier one waits for that review. */
async function openTasks(
  coverages: readonly Coverage[],
  context: RepositoryContext,
): Promise<OpenTask[] | CouldNotRun> {
  const tasks: OpenTask[] = [];
  const claimed = new Set<string>();
  for (const coverage of coverages) {
    if (coverage.due.length === 0 || coverage.due.some(({ path }) => claimed.has(path))) continue;
    const plan = await planReview(coverage, context);
    if (plan.kind === "could-not-run") return plan;
    if (await recordIfAnswered(plan.job, context)) continue;
    for (const { path } of coverage.due) claimed.add(path);
    for (const { prompt, ...part } of plan.parts) {
      if (!answerTo(part.key, context.store)) tasks.push({ subject: coverage.subject, job: plan.job, part, prompt });
    }
  }
  return tasks;
}

async function assign(
  event: EventOf<"agent-launch">,
  start: RepositoryContext,
): Promise<Assignment<Task> | Objection | undefined> {
  if (event.agentType !== REVIEWER_AGENT) return undefined;
  const context = await requestedContext(start);
  const refusal = (reason: string, next: string): Objection => ({ kind: "deny", rule: "review.launch", reason, next });
  if (!usesSubagent(context)) return refusal("this project's reviewer is Codex", "Run `harness review` instead.");
  const coverages = await requested(pullRequestIn(/^\s*--pr[ =](\S+)/m.exec(event.prompt)?.[1] ?? ""), context);
  if (!Array.isArray(coverages)) return couldNotReview(coverages);
  const secret = await secretsIn(coverages, context);
  if (secret) return { ...secret, kind: "deny" };
  const tasks = await openTasks(coverages, context);
  if (!Array.isArray(tasks)) return couldNotReview(tasks);
  if (tasks.length === 0) {
    const blocked = coverages.find(({ blocking }) => blocking.length > 0);
    if (blocked) return rejection(blocked, context);
    return refusal(
      "no commit has anything left to review",
      "Go on. Work that is not committed is reviewed once it is.",
    );
  }

  // Launches that come together each take another part, and a part whose reviewer was lost comes round again.
  const { store, repository } = context;
  const { prompt, ...data } = store.locked(() => {
    const launches = ({ part }: Task): number => store.read(TRIES, part.key)?.data.launches ?? 0;
    const [task] = tasks.toSorted((a, b) => launches(a) - launches(b));
    store.write(TRIES, task.part.key, { data: { launches: launches(task) + 1 } });
    return task;
  });
  return { kind: "assignment", prompt, data, repository };
}

async function receive(
  delivery: Delivery,
  { subject, job, part }: Task,
  context: RepositoryContext,
): Promise<string> {
  const { store } = context;
  const parsed = delivery.kind === "malformed" ? delivery : parseFindings(delivery.report, part.asks);
  if (parsed.kind === "malformed") {
    const cause = noVerdict(parsed.problem);
    store.write(TRIES, part.key, { data: { launches: 0, problem: parsed.problem } });
    await context.log({ gate: "review", outcome: "could-not-run", detail: cause, ms: Date.now() - job.started });
    return `harness: could not review: ${cause}. Only a new ${REVIEWER_AGENT} agent can review it.`;
  }
  keepAnswer(part.key, parsed.value, store);
  if (!await recordIfAnswered(job, context)) {
    const left = job.keys.filter((key) => !answerTo(key, store)).length;
    return `harness: the review still waits for ${count(left, "part")}. Each needs its own ${REVIEWER_AGENT} agent.`;
  }
  const coverage = await coverageOf(subject, context);
  if (coverage.blocking.length > 0) {
    const { reason, next } = rejection(coverage, context);
    return `harness: ${reason}.\n${next}`;
  }
  return `harness: the review passed.${coverage.advice.length > 0 ? ` ${adviceText(coverage.advice)}` : ""}`;
}
