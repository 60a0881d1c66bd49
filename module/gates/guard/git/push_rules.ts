import type { Place } from "../../../git/facts/types.ts";
import type { GuardContext, Rule } from "../types.ts";
import { matchesWildcard } from "../../../shell/wildcard.ts";

declare module "../types.ts" {
  interface GuardPolicy {
    readonly require_pull_request?: boolean;
  }
}

/** What `guard.protected_branches` is when it is not given. HEAD stands for the remote's default branch. */
export const DEFAULT_BRANCHES: readonly string[] = ["main", "master", "HEAD"];

export const FORCE: Rule = {
  id: "git-push.force",
  verdict: "confirm",
  summary: "overwrite the remote's commits without looking at them",
  next: "On a branch of your own, use --force-with-lease. Otherwise pull, and push without force.",
};

export const FORCE_PROTECTED: Rule = {
  id: "git-push.force-protected",
  verdict: "deny",
  summary: "rewrite a protected branch on the remote",
  next: "Push a new commit, or push to another branch and open a pull request.",
};

export const DELETE_BRANCH: Rule = {
  id: "git-push.delete-protected",
  verdict: "deny",
  summary: "delete a protected branch on the remote",
  next: "Leave the branch in place.",
};

export const UNKNOWN_DESTINATION: Rule = {
  id: "git-push.unknown-destination",
  verdict: "confirm",
  summary: "rewrite or delete a branch on the remote whose name only shows once the line runs",
  next: "Run the push as its own command, with the branch's name spelt out.",
};

/** Only `guard.require_pull_request` switches this rule and the next on or off. */
export const DIRECT: Rule = {
  id: "protected.branch",
  verdict: "deny",
  summary: "change a protected branch without a pull request",
  next: "Push the commits to a branch of their own, and open a pull request.",
};

export const MAYBE_DIRECT: Rule = {
  id: DIRECT.id,
  verdict: "confirm",
  summary: "change a branch that may be a protected one, without a pull request",
  next: UNKNOWN_DESTINATION.next,
};

export const MIRROR: Rule = {
  id: "git-push.mirror",
  verdict: "confirm",
  summary: "delete every branch on the remote that this clone lacks",
  next: "Push the branches that you mean, by name.",
};

export const DELETE_REPOSITORY: Rule = {
  id: "git-push.delete-repository",
  verdict: "deny",
  summary: "delete a hosted repository with its issues and pull requests",
  next: "Leave that to the user.",
};

/** What a yes to a push is about, however it is spelt. */
export function pushTarget(remote: string, refs: readonly string[]): string {
  return JSON.stringify([remote, refs.toSorted()]);
}

/** Whether `branch`, which may hold a `*`, is or takes in a protected one. By default the project's origin counts. */
export async function isProtected(
  branch: string,
  context: GuardContext,
  { place, remote }: { place?: Place; remote: string } = { place: { dir: context.project }, remote: "origin" },
): Promise<boolean> {
  function isAmong(names: readonly string[]): boolean {
    return names.some((name) => matchesWildcard(name, branch) || matchesWildcard(branch, name));
  }
  const names = context.policy.protected_branches ?? DEFAULT_BRANCHES;
  if (isAmong(names.filter((name) => name !== "HEAD"))) return true;
  if (!place || !names.includes("HEAD")) return false;
  const defaults = await context.facts.defaultBranches(place);
  // Only `git clone` records a remote's default branch, so another remote's stands in for one that was added later.
  return isAmong(defaults.has(remote) ? [defaults.get(remote)!] : [...defaults.values()]);
}
