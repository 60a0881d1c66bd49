// Handles `[skip-review]` in a commit message, with which the user lets a commit leave unreviewed. Each skip is logged.
import { type Decision, NONE, type Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import { git } from "../../git/run.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Store } from "../../marker/store.ts";
import type { ReviewTarget } from "./target.ts";

/** The trees that have been skipped since the last review. A push and its pull request are one skip. */
const STREAK: MarkerKind<readonly string[]> = { name: "review-skips" };
const WARN_FROM = 3;

export const SKIP_BY_AGENT: Objection = {
  kind: "confirm",
  rule: "review.skip",
  reason: "[skip-review] in a commit's message lets it leave without a review, which is for the user to decide",
  next: "Unless the user asked for it, leave it out of the message.",
};

export function asksToSkip(message: string): boolean {
  return /\[skip-review\]/i.test(message);
}

/** The tip's tree, if its message skips the review. */
export async function skippedTree({ tip }: ReviewTarget, dir: string): Promise<string | undefined> {
  const commit = await git(dir, ["cat-file", "commit", tip]);
  return asksToSkip(commit.slice(commit.indexOf("\n\n"))) ? /^tree (\w+)/.exec(commit)?.[1] : undefined;
}

/** Logs a skip, and warns the user when several come in a row. */
export async function countSkip(tree: string, { branch }: ReviewTarget, context: RepositoryContext): Promise<Decision> {
  let streak = 0;
  context.store.update(STREAK, "current", (old) => {
    if (old?.data.includes(tree)) return undefined;
    const data = [...old?.data ?? [], tree];
    streak = data.length;
    return { data };
  });
  if (streak > 0) await context.log({ gate: "review", outcome: "skipped", detail: branch });
  if (streak < WARN_FROM) return NONE;
  const notice = `harness: the review has been skipped ${streak} times in a row, so the gate may be too strict. ` +
    "See review.block_at and review.exclude in harness.yaml.";
  return { kind: "none", notice };
}

export function endSkipStreak(store: Store): void {
  store.remove(STREAK, "current");
}
