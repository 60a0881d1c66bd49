// From commits, pushes and pull requests to the content that checks must see.
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing, PlannedCommit, PlannedPush, RefUpdate } from "../../git/outgoing.ts";
import { git, tryGit } from "../../git/run.ts";
import { pathChanges } from "../../git/snapshot.ts";
import type { Check } from "./keys.ts";
import { findPass } from "./passes.ts";
import { type Job, jobsFor, type Target } from "./scope.ts";

/** The most commits of a push whose own passes are looked up. */
const MOST_COMMITS = 200;

export function checksOn(moment: Check["on"][number], { policy }: RepositoryContext): Check[] {
  return policy.checks.filter(({ on }) => on.includes(moment));
}

/** The checks that a pushed tip must have passed. The commit checks count too, since any tool may have made the commits. */
export function pushChecks({ policy }: RepositoryContext): Check[] {
  return policy.checks.filter(({ on }) => on.includes("push") || on.includes("commit"));
}

/**
 * A commit whose tree is not known yet gives the best guess, and a push whose refs are not known gives none. With
 * `again`, the passes of a push's single commits do not count.
 */
export async function targetsOf(outgoing: Outgoing, context: RepositoryContext, again?: boolean): Promise<Target[]> {
  if (outgoing.kind === "commit") return [await commitTarget(outgoing, context)];
  if (pushChecks(context).length === 0 || !outgoing.updates) return [];
  const targets = [];
  for (const update of [...outgoing.updates, ...outgoing.kind === "push" ? await fastForwards(outgoing) : []]) {
    targets.push(await pushTarget(update, context, again));
  }
  return targets;
}

/**
 * The remote's branches that a push moves on to commits which the remote has already. Those may have reached another
 * branch unchecked, or as unfinished work that the user let through.
 */
async function fastForwards({ repository: { root }, remote, targets, commits }: PlannedPush): Promise<RefUpdate[]> {
  const sent = new Set(commits);
  const branches = targets.filter(({ ref, tip }) => ref.startsWith("refs/heads/") && !sent.has(tip));
  if (branches.length === 0) return [];
  const format = "--format=refs/heads/%(refname:lstrip=3) %(objectname)";
  const listed = await git(root, ["for-each-ref", format, `refs/remotes/${remote}/`]);
  const current = new Map(listed.split("\n").map((line) => line.split(" ") as [string, string]));
  const updates: RefUpdate[] = [];
  for (const { ref, tip } of branches) {
    const base = current.get(ref);
    if (!base || base === tip || await tryGit(root, ["merge-base", "--is-ancestor", base, tip]) === undefined) continue;
    updates.push({ ref, tip, base, bases: [base] });
  }
  return updates;
}

export async function commitTarget(
  { parent, likelyTree: tree }: Pick<PlannedCommit, "parent" | "likelyTree">,
  context: RepositoryContext,
): Promise<Target> {
  const checks = checksOn("commit", context);
  const changes = checks.length > 0 ? await pathChanges(context.repository.root, parent, tree) : [];
  const jobs = jobsFor(checks, changes).map((job) => ({ ...job, head: parent ?? "" }));
  return { tree, head: parent, jobs, commitPaths: changes.map(({ path }) => path) };
}

async function pushTarget(update: RefUpdate, context: RepositoryContext, again?: boolean): Promise<Target> {
  const { root } = context.repository;
  const { ref, tip, base, bases = [] } = update;
  const [log, changes, ...sinceOtherBases] = await Promise.all([
    git(root, [
      ...["log", "--first-parent", "--no-show-signature", "--format=%T %P", `--max-count=${MOST_COMMITS}`],
      ...[tip, "--not", ...bases, "--"],
    ]),
    pathChanges(root, base, tip),
    ...bases.slice(1).map((other) => pathChanges(root, other, tip)),
  ]);
  // A file that a merge took unchanged from a published commit is someone else's work, so `{files}` leaves it out.
  const differing = sinceOtherBases.map((each) => new Set(each.map(({ path }) => path)));
  const own = changes.filter(({ path }) => differing.every((paths) => paths.has(path)));
  const due = jobsFor(pushChecks(context), changes).flatMap((job) => job.files ? jobsFor([job.check], own) : job);
  const commits = log.split("\n").map((line) => line.trim().split(" "));
  const jobs = await Promise.all(
    due.map(async (job): Promise<Job[]> => {
      const { on } = job.check;
      if (!on.includes("commit")) return [{ ...job, head: tip }];
      // The check sees all that the push brings as one staged change.
      if (again || !await passedEach(job.check, commits, context)) return [{ ...job, head: base ?? "" }];
      return on.includes("push") ? [job] : [];
    }),
  );
  return { tree: commits[0][0], head: tip, branch: ref, jobs: jobs.flat() };
}

/** Whether the commits, newest first and each given as its tree and parents, passed `check` as `git commit` asks. */
async function passedEach(check: Check, commits: readonly string[][], context: RepositoryContext): Promise<boolean> {
  for (const [tree, parent, merged] of commits) {
    const [job] = jobsFor([check], await pathChanges(context.repository.root, parent, tree));
    // A merge can break the earlier commits' files without touching them.
    if (!job && merged) return false;
    if (!job) continue;
    const pass = await findPass({ ...job, head: parent ?? "" }, tree, context);
    if (!pass) return false;
    // A check that was told of no files and no diff has seen the work of the earlier commits too.
    if (!job.files && pass.diffs.length === 0) return true;
  }
  return commits.length < MOST_COMMITS;
}
