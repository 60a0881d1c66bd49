// What a hook and a host that runs agents for it say to each other. Claude Code's hooks module imports this file too.

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;

export type Effort = typeof EFFORTS[number];

/** One run of an agent. */
export interface Job {
  /** The agent's type, such as "harness:planner". */
  readonly agent: string;
  readonly prompt: string;
  readonly model?: string;
  readonly effort?: Effort;
  /** The folder that it works in, and may read without a question. */
  readonly dir: string;
  /** Whether it may read nothing else. */
  readonly confined: boolean;
}

/** An agent's last message, unchecked. */
export interface Reply {
  readonly kind: "reply";
  readonly text: string;
  /** Input, cached or not, and output, over all its requests. Undefined where the host does not report them. */
  readonly tokens?: number;
}

export type JobResult =
  | Reply
  | { readonly kind: "failed"; readonly cause: string }
  | { readonly kind: "timed-out" }
  /** The host did not start the agent, or has gone. */
  | { readonly kind: "unavailable" };

/** `deadline` is as from `Date.now()`. */
export type RunAgent = (job: Job, deadline: number) => Promise<JobResult>;

/** The tokens of one `usage` object of Anthropic's API. */
export function tokensIn(usage: Readonly<Record<string, unknown>>): number {
  return ["input", "cache_read_input", "cache_creation_input", "output"]
    .reduce((sum, kind) => sum + (Number(usage[`${kind}_tokens`]) || 0), 0);
}
