// Runs an agent on a prompt, for the push review and for workflow gates. A gate calls `review`, and gets a report, a
// cause with a remedy, or word that the main agent must launch a subagent. Only `reviewerFor` knows who can run a task.
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import type { ReviewContext } from "./context.ts";
import type { Contract, Report } from "./contracts.ts";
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
  /** Whether the prompt alone is not enough for the work. */
  readonly readsRepository?: boolean;
  /** The limit for one run. The context's deadline also holds. */
  readonly timeoutMs: number;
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
  /** The agent's last message, unchecked. */
  ask(task: Task, context: ReviewContext): Promise<string | CouldNotRun | NeedsLaunch>;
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

/** Where the host cannot run the plugin's agents, Codex reviews whatever the user wants. */
export function reviewerFor({ reviewer }: Pick<Task, "reviewer">, context: ReviewContext): Reviewer {
  return context.spawnsAgents && reviewer !== "codex" ? SUBAGENT : CODEX;
}

/** Gives the kept answer to `task`, or asks for one. Hooks that want the same answer at the same time share one run. */
export function review(task: Task, context: ReviewContext): Promise<Answer | NeedsLaunch> {
  const reviewer = reviewerFor(task, context);
  const model = reviewer.modelFor(task.model);

  async function ask(prompt: string, isLastTry: boolean): Promise<Answer | NeedsLaunch> {
    const reply = await reviewer.ask({ ...task, prompt, model }, context);
    if (typeof reply !== "string") return reply;
    const problem = !isLastTry && await problemWith(reply, task);
    if (!problem) return await acceptReply(reply, task, context);
    return await ask(`${prompt}\n\nYour last report could not be read: ${problem}. ${TRY_AGAIN}`, true);
  }

  return context.store.exclusively(`review-${task.key}`, async () => {
    const report = answerTo(task.key, context.store);
    return report ? { kind: "report", report } : await ask(task.prompt, false);
  });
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
export async function acceptReply(reply: string, question: Question, { store }: ReviewContext): Promise<Answer> {
  const parsed = (await import("./contracts.ts")).readReport(question.contract, reply, question.earlierIds);
  if (parsed.kind === "malformed") return noVerdict(parsed.problem);
  return { kind: "report", report: keepAnswer(question.key, parsed.value, store) };
}

export function noVerdict(problem: string): CouldNotRun {
  return couldNotRun(`the reviewer's report is no verdict, since ${problem}`, "Try once more, with a new reviewer.");
}
