// From commits, pushes and pull requests to the content that checks must see.
import type { Check } from "./keys.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing, PlannedCommit, PlannedPullRequest, RefUpdate } from "../../git/outgoing.ts";
import { refUpdates } from "../../git/plan/updates.ts";
import { git, tryGit } from "../../git/run.ts";
import { pathChanges } from "../../git/snapshot.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { jobsFor, type Target } from "./scope.ts";

/** A commit that came out other than foreseen, and has not passed its checks. A push that holds it runs them. */
export const UNCHECKED: MarkerKind<null> = { name: "unchecked-commit" };

export function checksOn(moment: Check["on"][number], { policy }: RepositoryContext): Check[] {
  return policy.checks.filter(({ on }) => on.includes(moment));
}

/** For a commit whose tree is unknowable, the best guess. A push whose refs are unknowable has none. */
export async function targetsOf(outgoing: Outgoing, context: RepositoryContext): Promise<Target[]> {
  if (outgoing.kind === "commit") return [await commitTarget(outgoing, context)];
  const updates = outgoing.kind === "push" ? outgoing.updates ?? [] : await pushedBy(outgoing, context);
  const targets = [];
  for (const update of updates) {
    const owed = update.commits.some((commit) => context.store.has(UNCHECKED, commit));
    const checks = context.policy.checks.filter(({ on }) => on.includes("push") || (owed && on.includes("commit")));
    if (checks.length === 0 || update.ref.startsWith("refs/notes/")) continue;
    const { root } = context.repository;
    const [revisions, changes] = await Promise.all([
      git(root, ["rev-parse", `${update.tip}^{commit}`, `${update.tip}^{tree}`]),
      pathChanges(root, update.base, update.tip),
    ]);
    const [head, tree] = revisions.split("\n");
    targets.push({ tree, head, jobs: jobsFor(checks, changes) });
  }
  return targets;
}

export async function commitTarget(
  { parent, tree, likelyTree }: Pick<PlannedCommit, "parent" | "tree" | "likelyTree">,
  context: RepositoryContext,
): Promise<Target> {
  const checks = checksOn("commit", context);
  const changes = checks.length > 0 ? await pathChanges(context.repository.root, parent, tree ?? likelyTree) : [];
  return { tree: tree ?? likelyTree, head: parent, jobs: jobsFor(checks, changes) };
}

/** Without `--head`, `gh pr create` offers to push the commits that no remote has. */
async function pushedBy(request: PlannedPullRequest, { repository }: RepositoryContext): Promise<RefUpdate[]> {
  if (request.verb !== "create" || request.selector !== undefined) return [];
  const tip = request.head ?? await tryGit(repository.root, ["rev-parse", "--verify", "HEAD"]);
  return await refUpdates(repository, tip ? [{ ref: "HEAD", tip }] : [], { remotes: ["*"] });
}
