// What "review this" means when no push comes with it: a named pull request, the last refusal, or the branch.
import { combine, isObjection, type Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Repository } from "../../git/repository.ts";
import { git, tryGit } from "../../git/run.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { forkPoint, localDefault, readBranches, targetOf } from "../../github/branches.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { type Coverage, coverageOf, hasPassed } from "./coverage.ts";
import type { Subject } from "./subject.ts";

interface Request {
  readonly repository: Repository;
  /** Once HEAD has moved, the request is out of date. */
  readonly head: string | undefined;
  readonly subjects: readonly Subject[];
  /** Set when a hook looked up this pull request for a shell that may have no network. */
  readonly pr?: string;
}

/** What a session's last refused command would have sent. It may hold a commit that was never made. */
const REQUEST: MarkerKind<Request> = { name: "review-request" };

function headOf({ root }: Repository): Promise<string | undefined> {
  return tryGit(root, ["rev-parse", "--verify", "--quiet", "HEAD"]);
}

export async function noteRequest(
  subjects: readonly Subject[],
  context: RepositoryContext,
  pr?: string,
): Promise<void> {
  const { repository, store, session } = context;
  store.write(REQUEST, session, { data: { repository, head: await headOf(repository), subjects, pr } });
}

/** The work tree of the session's last refusal, while that still waits for a review. */
export async function requestedContext(context: RepositoryContext): Promise<RepositoryContext> {
  const repository = context.store.read(REQUEST, context.session)?.data.repository;
  if (!repository || repository.root === context.repository.root || !await headOf(repository)) return context;
  const there = await context.at(repository);
  return (await noted(there)).some(({ due }) => due.length > 0) ? there : context;
}

async function noted(context: RepositoryContext, pr?: string): Promise<Coverage[]> {
  const { repository, store, session } = context;
  const request = store.read(REQUEST, session)?.data;
  if (request?.repository.root !== repository.root || request.pr !== pr) return [];
  if (request.head !== await headOf(repository) || (pr && context.host !== "cli")) return [];
  const coverages: Coverage[] = [];
  for (const subject of request.subjects) coverages.push(await coverageOf(subject, context));
  return !pr && coverages.every(hasPassed) ? [] : coverages;
}

/** At least one coverage. */
export async function requested(pr: string | undefined, context: RepositoryContext): Promise<Coverage[] | CouldNotRun> {
  const waiting = await noted(context, pr);
  if (waiting.length > 0) return waiting;
  const subject = pr
    ? await (await import("./pull_request.ts")).openSubject({ selector: pr }, context)
    : await branchSubject(context.repository);
  return "cause" in subject ? subject : [await coverageOf(subject, context)];
}

async function branchSubject(repository: Repository): Promise<Subject | CouldNotRun> {
  const [tip, branches] = await Promise.all([headOf(repository), readBranches(repository.root)]);
  if (!tip) return couldNotRun("this branch has no commit", "Commit the work first.");
  const target = targetOf(branches, branches.current) ?? localDefault(branches);
  return { branch: branches.current, tip, base: await forkPoint(repository.root, target, tip) };
}

/** The secret scan, for a review that no push has led to. */
export async function secretsIn(
  coverages: readonly Coverage[],
  context: RepositoryContext,
): Promise<Objection | undefined> {
  const { repository, store, session } = context;
  const scanned = store.read(REQUEST, session)?.data.subjects.map(({ tip }) => tip) ?? [];
  for (const { subject: { branch, tip, base }, due } of coverages) {
    if (due.length === 0 || scanned.includes(tip)) continue;
    const commits = await git(repository.root, ["rev-list", tip, "--not", "--remotes", ...base ? [base] : [], "--"]);
    if (commits === "") continue;
    const updates = [{ ref: `refs/heads/${branch}`, tip, base, commits: commits.split("\n") }];
    const decision = combine(
      await context.raise({ kind: "disclosure", outgoing: [{ kind: "push", repository, remote: "", updates }] }),
    );
    if (isObjection(decision)) return decision;
  }
}
