// Chooses what to review when no push says so: a named pull request, what was last refused, or the current branch.
import { combine, isObjection, type Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Repository } from "../../git/repository.ts";
import { git, tryGit } from "../../git/run.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { forkPoint, localDefault, readBranches, targetOf } from "../../github/branches.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { type Coverage, coverageOf, hasPassed } from "./coverage.ts";
import type { Wanted } from "./settings.ts";
import type { ReviewTarget } from "./target.ts";

interface Request {
  readonly repository: Repository;
  /** Once HEAD has moved, the request is out of date. */
  readonly head: string | undefined;
  readonly subjects: readonly ReviewTarget[];
  /** Set when a hook looked up this pull request for a shell that may have no network. */
  readonly pr?: string;
}

/** What a session's last refused command would have sent. It may hold a commit that was never made. */
const REQUEST: MarkerKind<Request> = { name: "review-request" };

function headOf({ root }: Repository): Promise<string | undefined> {
  return tryGit(root, ["rev-parse", "--verify", "--quiet", "HEAD"]);
}

export async function noteRequest(
  targets: readonly ReviewTarget[],
  context: RepositoryContext,
  pr?: string,
): Promise<void> {
  const { repository, store, session } = context;
  const subjects = targets.map((each) => ({ ...each, description: each.description && maskSecrets(each.description) }));
  store.write(REQUEST, session, { data: { repository, head: await headOf(repository), subjects, pr } });
}

/** The work tree of the session's last refusal, while that still waits for a review. */
export async function requestedContext(context: RepositoryContext): Promise<RepositoryContext> {
  const repository = context.store.read(REQUEST, context.session)?.data.repository;
  if (!repository || repository.root === context.repository.root || !await headOf(repository)) return context;
  const there = await context.at(repository);
  return (await noted(there)).some(({ due }) => due.length > 0) ? there : context;
}

/** The coverage of the session's noted request, or nothing if that is out of date or has passed. */
async function noted(context: RepositoryContext, pr?: string): Promise<Coverage[]> {
  const { repository, store, session } = context;
  const request = store.read(REQUEST, session)?.data;
  if (request?.repository.root !== repository.root || request.pr !== pr) return [];
  if (request.head !== await headOf(repository) || (pr && context.host !== "cli")) return [];
  const coverages: Coverage[] = [];
  for (const target of request.subjects) coverages.push(await coverageOf(target, context));
  return !pr && coverages.every(hasPassed) ? [] : coverages;
}

/** The coverage of each target to review. There is at least one. */
export async function requested(
  { pr, uncommitted }: Wanted,
  context: RepositoryContext,
): Promise<Coverage[] | CouldNotRun> {
  const waiting = uncommitted ? [] : await noted(context, pr);
  if (waiting.length > 0) return waiting;
  const target = pr
    ? await (await import("../../github/pull_request_commits.ts")).commitsOf({ selector: pr }, context)
    : await branchTarget(uncommitted, context);
  return "cause" in target ? target : [await coverageOf(target, context)];
}

/** A commit on top of HEAD, in Harness's own objects, that holds the work tree with its untracked files. */
async function commitOfWorkTree(context: RepositoryContext): Promise<string> {
  const { head, tree } = await (await import("../../git/snapshot.ts")).snapshotWorkTree(context);
  const { STAND_IN } = await import("../../git/plan/commit.ts");
  const args = ["commit-tree", "--no-gpg-sign", ...head ? ["-p", head] : [], tree];
  return await git(context.repository.root, args, { env: STAND_IN, input: "" });
}

async function branchTarget(
  uncommitted: boolean | undefined,
  context: RepositoryContext,
): Promise<ReviewTarget | CouldNotRun> {
  const { repository } = context;
  const [head, branches] = await Promise.all([headOf(repository), readBranches(repository.root)]);
  const tip = uncommitted ? await commitOfWorkTree(context) : head;
  if (!tip) return couldNotRun("this branch has no commit", "Commit the work first.");
  const into = targetOf(branches, branches.current) ?? localDefault(branches) ?? (uncommitted ? head : undefined);
  return { branch: branches.current, tip, base: await forkPoint(repository.root, into, tip) };
}

/** Runs the secret scan on commits that are about to reach a reviewer without a push having scanned them. */
export async function secretsIn(
  coverages: readonly Coverage[],
  context: RepositoryContext,
): Promise<Objection | undefined> {
  const { repository, store, session } = context;
  const scanned = store.read(REQUEST, session)?.data.subjects.map(({ tip }) => tip) ?? [];
  for (const { target: { tip, base }, due } of coverages) {
    if (due.length === 0 || scanned.includes(tip)) continue;
    const commits = await git(repository.root, ["rev-list", tip, "--not", "--remotes", ...base ? [base] : [], "--"]);
    if (commits === "") continue;
    const push = {
      kind: "push",
      repository,
      remote: "",
      targets: [],
      updates: [],
      commits: commits.split("\n"),
    } as const;
    const decision = combine(await context.raise({ kind: "disclosure", outgoing: [push] }));
    if (isObjection(decision)) return decision;
  }
}
