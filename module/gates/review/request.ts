// Chooses what to review when no push says so: a named pull request, what was last refused, or the current branch.
import { combine, isObjection, type Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Repository } from "../../git/repository.ts";
import { git, tryGit } from "../../git/run.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { forkPoint, localDefault, readBranches, targetOf } from "../../github/branches.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { type Coverage, coverageOf, hasPassed } from "./coverage.ts";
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
  store.write(REQUEST, session, { data: { repository, head: await headOf(repository), subjects: targets, pr } });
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
export async function requested(pr: string | undefined, context: RepositoryContext): Promise<Coverage[] | CouldNotRun> {
  const waiting = await noted(context, pr);
  if (waiting.length > 0) return waiting;
  const target = pr
    ? await (await import("./pull_request.ts")).openTarget({ selector: pr }, context)
    : await branchTarget(context.repository);
  return "cause" in target ? target : [await coverageOf(target, context)];
}

async function branchTarget(repository: Repository): Promise<ReviewTarget | CouldNotRun> {
  const [tip, branches] = await Promise.all([headOf(repository), readBranches(repository.root)]);
  if (!tip) return couldNotRun("this branch has no commit", "Commit the work first.");
  const into = targetOf(branches, branches.current) ?? localDefault(branches);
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
