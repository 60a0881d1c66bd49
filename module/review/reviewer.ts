// Runs an agent on a prompt, for the push review and for workflow gates. A gate calls `review`, and gets a report, a
// cause with a remedy, or word that the main agent must launch a subagent. Only `reviewerFor` knows who can run a task.
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import type { Code } from "./checkout.ts";
import type { ReviewContext } from "./context.ts";
import type { Contract, Report } from "./contracts.ts";
import type { Effort, Reply } from "./job.ts";
import { answerTo, keepAnswer } from "./ledger.ts";

/** How a reply is checked, and where it is kept. It is plain JSON, so it can wait in a marker for a subagent's reply. */
export interface Question {
  /** Tasks with the same key share one answer: the first. */
  readonly key: string;
  readonly contract: Contract;
  /** The ids of the earlier findings that the report must call fixed or open. */
  readonly earlierIds?: readonly string[];
}

export interface Task extends Question {
  readonly prompt: string;
  /** The type of the agent that does the work, such as "harness:planner". */
  readonly agent: string;
  /** Reads that agent's own instructions, for a reviewer that cannot load agents. */
  readonly instructions?: () => Promise<string>;
  /** The reviewer and the model that the user wants. */
  readonly reviewer: "auto" | "subagent" | "codex";
  readonly model?: string;
  readonly effort?: Effort;
  /** The code that the agent may read, in a checkout of its own. */
  readonly code?: Code;
  /** Without `code`: whether the agent reads the work tree. */
  readonly readsRepository?: boolean;
  /** The limit for one run. The context's deadline also holds. */
  readonly timeoutMs: number;
}

/** A task as a reviewer gets it. */
export interface ReadyTask extends Task {
  /** The folder that holds `code`. */
  readonly checkout?: string;
  /** As from `Date.now()`. */
  readonly deadline: number;
}

export type Answer = { readonly kind: "report"; readonly report: Report } | CouldNotRun;

/** Only the main agent can start this reviewer. Its answer comes later, through subagent.ts. */
export interface NeedsLaunch {
  readonly kind: "needs-launch";
}

export interface Reviewer {
  readonly name: string;
  /** Whether `ask` always gives `NeedsLaunch`. */
  readonly needsLaunch: boolean;
  /** One policy serves both hosts, so another vendor's model gives undefined, which is the reviewer's default. */
  modelFor(wanted: string | undefined): string | undefined;
  ask(task: ReadyTask, context: ReviewContext): Promise<Reply | CouldNotRun | NeedsLaunch>;
}

const CLAUDE_FAMILY = /sonnet|opus|haiku|fable/i;

const CODEX: Reviewer = {
  name: "codex",
  needsLaunch: false,
  modelFor: (wanted = "inherit") => wanted === "inherit" || CLAUDE_FAMILY.test(wanted) ? undefined : wanted,
  ask: async (task, context) => (await import("./codex.ts")).askCodex(task, context),
};

export const SUBAGENT: Reviewer = {
  name: "subagent",
  needsLaunch: true,
  // The Agent tool takes only a family's name.
  modelFor: (wanted = "inherit") =>
    /^(?:inherit$|gpt|o\d|codex)/i.test(wanted) ? undefined : CLAUDE_FAMILY.exec(wanted)?.[0].toLowerCase() ?? wanted,
  ask: () => Promise.resolve({ kind: "needs-launch" }),
};

/** A subagent that the host's hooks module starts, while the hook that asked for it waits. */
const MODULE: Reviewer = {
  name: "module",
  needsLaunch: false,
  modelFor: SUBAGENT.modelFor,
  async ask(task, { runAgent, repository }) {
    const { agent, prompt, model, effort, checkout, deadline } = task;
    const job = { agent, prompt, model, effort, dir: checkout ?? repository.root, confined: checkout !== undefined };
    const started = Date.now();
    const result = await runAgent!(job, deadline);
    if (result.kind === "unavailable") return { kind: "needs-launch" };
    if (result.kind === "timed-out") return timedOut(agent, deadline - started);
    if (result.kind === "reply") return result;
    const remedy = `Try again.${model ? ` If it fails again, the user can check that they may use "${model}".` : ""}`;
    return couldNotRun(`${agent} gave no report, since ${result.cause}`, remedy);
  },
};

/** Where the host cannot run the plugin's agents, Codex reviews whatever the user wants. */
export function reviewerFor(
  { reviewer }: Pick<Task, "reviewer">,
  { spawnsAgents, runAgent }: Pick<ReviewContext, "spawnsAgents" | "runAgent">,
): Reviewer {
  return !spawnsAgents || reviewer === "codex" ? CODEX : runAgent ? MODULE : SUBAGENT;
}

/** Gives the kept answer to `task`, or asks for one. Hooks that want the same answer at the same time share one run. */
export function review(task: Task, context: ReviewContext): Promise<Answer | NeedsLaunch> {
  const reviewer = reviewerFor(task, context);
  const model = reviewer.modelFor(task.model);

  async function ask(prompt: string, checkout?: string, isLastTry?: boolean): Promise<Answer | NeedsLaunch> {
    const started = Date.now();
    const deadline = Math.min(context.deadline, started + task.timeoutMs);
    const reply = await reviewer.ask({ ...task, prompt, model, checkout, deadline }, context);
    if (reply.kind === "needs-launch") return reply;
    await logRun(
      { agent: task.agent, reviewer, started, tokens: "tokens" in reply ? reply.tokens : undefined },
      context,
    );
    if (reply.kind === "could-not-run") return reply;
    const problem = !isLastTry && await problemWith(reply.text, task);
    if (!problem) return await acceptReply(reply.text, { ...task, checkout }, context);
    return await ask(`${prompt}\n\nYour last report could not be read: ${problem}. ${TRY_AGAIN}`, checkout, true);
  }

  return context.store.exclusively(`review-${task.key}`, async () => {
    const report = answerTo(task.key, context.store);
    if (report) return { kind: "report", report };
    if (!task.code || reviewer.needsLaunch) return await ask(task.prompt);
    const { describeCheckout, withCheckout } = await import("./checkout.ts");
    return await withCheckout(task.code, context, (dir) => ask(`${describeCheckout(dir)}\n\n${task.prompt}`, dir));
  });
}

interface Run {
  readonly agent: string;
  readonly reviewer: Reviewer;
  /** As from `Date.now()`. */
  readonly started: number;
  readonly tokens?: number;
}

/** Logs one run of an agent, whatever came of it, for `harness stats`. */
export function logRun({ agent, reviewer, started, tokens }: Run, { log }: ReviewContext): Promise<void> {
  const ms = Date.now() - started;
  return log({ gate: "reviewer", outcome: "noted", name: agent, detail: reviewer.name, ms, tokens });
}

export function timedOut(who: string, ms: number): CouldNotRun {
  const seconds = Math.max(0, Math.round(ms / 1000));
  return couldNotRun(`${who} timed out after ${seconds} s`, "Try again: finished work is kept.");
}

/** What a reviewer is told after a malformed report. It gets one more try. */
export const TRY_AGAIN =
  "Give your whole report again, in the form that your instructions ask for. This is the last try.";

/** What is wrong with the form of a reply, if anything. */
export async function problemWith(reply: string, { contract, earlierIds }: Question): Promise<string | undefined> {
  const parsed = (await import("./contracts.ts")).readReport(contract, reply, earlierIds);
  return parsed.kind === "malformed" ? parsed.problem : undefined;
}

/** Turns a reviewer's final reply into the answer, and keeps it if it is a report. */
export async function acceptReply(
  reply: string,
  question: Question & Pick<ReadyTask, "checkout">,
  { store }: ReviewContext,
): Promise<Answer> {
  const text = question.checkout ? (await import("./checkout.ts")).withOwnPaths(reply, question.checkout) : reply;
  const parsed = (await import("./contracts.ts")).readReport(question.contract, text, question.earlierIds);
  if (parsed.kind === "malformed") return noVerdict(parsed.problem);
  return { kind: "report", report: keepAnswer(question.key, parsed.value, store) };
}

export function noVerdict(problem: string): CouldNotRun {
  return couldNotRun(`the reviewer's report is no verdict, since ${problem}`, "Try once more, with a new reviewer.");
}
