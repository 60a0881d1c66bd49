// Works out which commits of a push or a pull request the policy wants reviewed.
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import { shortName } from "../../github/branches.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { reviewPolicy } from "./settings.ts";

/** A range of commits to review. */
export interface ReviewTarget {
  /** The name of the branch or tag. A pass never depends on it. */
  readonly branch: string;
  readonly tip: string;
  /** The newest ancestor of `tip` that the remote has; undefined when it has none. */
  readonly base: string | undefined;
  /** Set for a push: all the newest ancestors that the remote has. A merge can give it several. */
  readonly bases?: readonly string[];
  /** The URL of the open pull request that the commits are. */
  readonly pr?: string;
  /** The title and text of the pull request that is about to be opened for them. */
  readonly description?: string;
}

export const UNKNOWABLE: CouldNotRun = couldNotRun(
  "what leaves is not known until the rest of the line has run",
  "Run the push or the gh command by itself, with the branch's name spelt out.",
);

/** Pull requests come first, since the review of one also covers the push of its branch. */
export async function targetsOf(
  outgoing: readonly Outgoing[],
  context: RepositoryContext,
): Promise<(ReviewTarget | CouldNotRun)[]> {
  const { on } = reviewPolicy(context);
  const targets: (ReviewTarget | CouldNotRun)[] = [];
  const description = outgoing.find((each) => each.kind === "pr")?.description;
  for (const each of outgoing) {
    if (each.kind === "pr" && on.includes(each.verb === "merge" ? "merge" : "pr")) {
      targets.unshift(await (await import("./pull_request.ts")).plannedTarget(each, outgoing, context));
    }
    if (each.kind === "push" && on.includes("push")) {
      const pushed = each.updates?.map(({ ref, tip, base, bases }) => ({
        branch: shortName(ref),
        tip,
        base,
        bases,
        description,
      }));
      targets.push(...pushed ?? [UNKNOWABLE]);
    }
  }
  return targets;
}
