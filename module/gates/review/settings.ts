import type { ReviewPolicy } from "./keys.ts";
import type { Context } from "../../gate.ts";

export const REVIEWER_AGENT = "harness:code-reviewer";

/** A review by hand needs no `review` key. */
const UNSET: ReviewPolicy = { on: [], reviewer: "auto", block_at: "high", exclude: [], timeout: 600 };

export function reviewPolicy({ policy }: Context): ReviewPolicy {
  return policy.review ?? UNSET;
}

/** Only Claude Code loads a plugin's agents, so elsewhere Codex reviews whatever the policy names. */
export function usesSubagent(context: Context): boolean {
  return context.spawnsAgents === true && reviewPolicy(context).reviewer !== "codex";
}

/** The value of `--pr`, if it is a number or a pull request's URL. */
export function pullRequestIn(text: string): string | undefined {
  return /^#?([1-9]\d*|https?:\/\/\S+\/pull\/\d+)$/.exec(text)?.[1];
}
