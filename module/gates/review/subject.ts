// What a review is asked about: commits, fixed before it starts.
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { reviewPolicy } from "./settings.ts";

export interface Subject {
  /** The name of the branch or tag. A pass never depends on it. */
  readonly branch: string;
  readonly tip: string;
  /** What the other side has of it; undefined for nothing. */
  readonly base: string | undefined;
  /** Set for a push: the commits that the remote lacks. */
  readonly commits?: readonly string[];
}

export const UNKNOWABLE: CouldNotRun = couldNotRun(
  "what leaves is not known until the rest of the line has run",
  "Run the push or the gh command by itself, with the branch's name spelt out.",
);

/** What the policy wants reviewed of all that a line sends. Pull requests come first, since theirs covers a push's. */
export async function subjectsOf(
  outgoing: readonly Outgoing[],
  context: RepositoryContext,
): Promise<(Subject | CouldNotRun)[]> {
  const { on } = reviewPolicy(context);
  const subjects: (Subject | CouldNotRun)[] = [];
  for (const each of outgoing) {
    if (each.kind === "pr" && on.includes(each.verb === "merge" ? "merge" : "pr")) {
      subjects.unshift(await (await import("./pull_request.ts")).plannedSubject(each, outgoing, context));
    }
    if (each.kind === "push" && on.includes("push")) {
      const pushed = each.updates?.map(({ ref, ...update }) => ({ ...update, branch: shortName(ref) }));
      subjects.push(...pushed ?? [UNKNOWABLE]);
    }
  }
  return subjects;
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(?:heads|tags)\//, "");
}
