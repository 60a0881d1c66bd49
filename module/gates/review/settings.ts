import type { ReviewPolicy } from "./keys.ts";
import type { Context } from "../../gate.ts";

export const REVIEWER_AGENT = "harness:code-reviewer";

/** The settings for `harness review` where the policy has no `review` key. */
const UNSET: ReviewPolicy = { on: [], reviewer: "auto", block_at: "high", exclude: [], timeout: 600 };

export function reviewPolicy({ policy }: Context): ReviewPolicy {
  return policy.review ?? UNSET;
}

/** What `harness review` is asked about. With neither field, it is the branch's commits. */
export interface Wanted {
  readonly pr?: string;
  readonly uncommitted?: boolean;
}

/** The value of `--pr`, if it is a number or a pull request's URL. */
export function pullRequestIn(text: string): string | undefined {
  return /^#?([1-9]\d*|https?:\/\/\S+\/pull\/\d+)$/.exec(text)?.[1];
}
