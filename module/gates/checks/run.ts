// Gets a verdict for each check on some content: from an earlier pass, in the work tree, or in a scratch checkout.
import { listSome, messageOf } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { scanCrowded } from "../../git/crowded.ts";
import { type PathChange, pathChanges, type Snapshot, snapshotWorkTree } from "../../git/snapshot.ts";
import { checksLock } from "../../marker/checkouts.ts";
import { worktreeId } from "../../policy/state.ts";
import { prepareWorkTree } from "../../policy/tools.ts";
import { execute, type Result } from "./execute.ts";
import { NotIsolated } from "./isolation.ts";
import { findPass, forgetPass, type Pass, recordPass } from "./passes.ts";
import { coveredPaths, type Job, type Target } from "./scope.ts";

export interface RunOptions {
  /** Run even what has passed. */
  readonly again?: boolean;
  /** Set when the target is the work tree itself. */
  readonly snapshot?: Snapshot;
}

interface Plan {
  readonly job: Job;
  /** Set when the job need not run. */
  readonly pass?: Pass;
  /** The files that the check covers, and in which the work tree differs from the target. */
  readonly differing: readonly string[];
}

/** The results, in the order of the target's jobs. Each is logged. */
export async function runChecks(
  target: Target,
  context: RepositoryContext,
  options: RunOptions = {},
): Promise<Result[]> {
  const usable = !options.again && !options.snapshot?.editedSubmodules.length;
  const passes = await Promise.all(target.jobs.map((job) => usable ? findPass(job, target.tree, context) : undefined));
  // Runs in one work tree would trip over each other's output, and a hook that waits may find its work done.
  const results = passes.every(Boolean)
    ? target.jobs.map((job, at) => reused(job, passes[at]!))
    : await context.store.exclusively(checksLock(worktreeId(context.repository)), () => run(target, context, options));
  for (const { job, verdict, ms } of results) {
    const detail = verdict.kind === "could-not-run" ? verdict.cause : undefined;
    await context.log({ gate: "check", outcome: verdict.kind, name: job.check.name, ms, detail });
  }
  return results;
}

function reused(job: Job, { ms }: Pass): Result {
  return { job, verdict: { kind: "reused" }, ms };
}

/** What each of the target's jobs needs, given the work tree as `now` shows it. Nothing runs. */
export async function planJobs(
  target: Target,
  now: Snapshot,
  context: RepositoryContext,
  { again, snapshot }: RunOptions = {},
): Promise<Plan[]> {
  const edited = now.editedSubmodules.map((path): PathChange => ({ path, kind: "submodule" }));
  const differences = snapshot ? [] : [...await pathChanges(context.repository.root, now.tree, target.tree), ...edited];
  return await Promise.all(target.jobs.map(async (job) => {
    const differing = coveredPaths(job.check, differences);
    if (again || (snapshot && edited.length > 0)) return { job, differing };
    const standsIn = differing.length === 0 && now.tree !== target.tree;
    const pass = await findPass(job, target.tree, context) ??
      (standsIn ? await findPass(job, now.tree, context, target.tree) : undefined);
    return { job, pass, differing };
  }));
}

async function run(target: Target, context: RepositoryContext, options: RunOptions): Promise<Result[]> {
  const unprepared = await prepareWorkTree(context);
  if (unprepared) return target.jobs.map((job) => ({ job, ms: 0, ...unprepared }));
  if (!options.snapshot) await scanCrowded(context);
  const now = options.snapshot ?? await snapshotWorkTree(context, target.tree);
  const plans = await planJobs(target, now, context, options);
  const due = plans.filter(({ pass }) => !pass);
  const apart = due.filter(({ differing }) => differing.length > 0).map(({ job }) => job);

  let obstacle: unknown;
  await using checkout = apart.length === 0 ? undefined : await import("./checkout.ts").then(({ checkOut }) => {
    context.progress?.("The work tree differs from what is being checked: making a scratch checkout…");
    return checkOut({ ...target, jobs: apart }, context);
  }).catch((error) => void (obstacle = error));

  async function inCheckout(): Promise<Result[]> {
    if (!checkout) return [];
    const results = await Promise.all(apart.map((job) => execute(job, { ...checkout, target }, context)));
    const changes = await checkout.changes();
    return changes.length > 0 ? withRewritten(results, changes) : await record(results, target.tree, context);
  }

  async function inWorkTree(job: Job): Promise<Result> {
    const reusable = apart.includes(job) && !options.again && now.editedSubmodules.length === 0;
    const pass = reusable && await findPass(job, now.tree, context, target.tree);
    return pass ? reused(job, pass) : await execute(job, { dir: context.repository.root, target }, context);
  }

  const here = due.map(({ job }) => job).filter((job) => !checkout || !apart.includes(job));
  const results = (await Promise.all([
    Promise.all(here.map(inWorkTree)).then((results) => recordUnlessChanged(results, { target, now }, context)),
    inCheckout(),
  ])).flat();
  return plans.map(({ job, pass, differing }) => {
    if (pass) return reused(job, pass);
    const result = results.find((each) => each.job === job)!;
    if (differing.length === 0) return result;
    return checkout ? { ...result, differing } : withoutCheckout({ ...result, differing }, target, obstacle);
  });
}

/**
 * What a run in the work tree says of other content. A failure stands. A pass lets through a commit whose own files are
 * as on disk; no pass is kept for that commit, so its push asks again.
 */
function withoutCheckout(result: Result, { commitPaths }: Target, obstacle: unknown): Result {
  const { verdict, differing = [], rewritten } = result;
  const noCheckout = messageOf(obstacle);
  const own = new Set(commitPaths ?? differing);
  const unseen = differing.filter((path) => own.has(path));
  const passed = (verdict.kind === "passed" || verdict.kind === "reused") && !rewritten;
  if (!passed || unseen.length === 0) return { ...result, noCheckout };
  const step = commitPaths
    ? "Stage those files as they are on disk, or set their unstaged changes aside"
    : "Check out what is being pushed, and commit, ignore or set aside those files";
  return {
    ...result,
    noCheckout,
    verdict: {
      kind: "could-not-run",
      cause: `the work tree differs in ${listSome(unseen)}, and no scratch checkout can be used: ${noCheckout}`,
      remedy: `${step}, then try again.`,
      agentCanMend: obstacle instanceof NotIsolated,
    },
  };
}

/** Records the results of runs in the work tree, unless it changed while they ran. */
async function recordUnlessChanged(
  results: Result[],
  { target, now }: { readonly target: Target; readonly now: Snapshot },
  context: RepositoryContext,
): Promise<Result[]> {
  const { root } = context.repository;
  const after = results.some(({ verdict }) => verdict.kind === "passed")
    ? await snapshotWorkTree(context, now.tree)
    : now;
  const exact = now.editedSubmodules.length + after.editedSubmodules.length === 0;
  if (after.tree === now.tree) return exact ? await record(results, now.tree, context) : results;

  // A file that only appeared, or that is no part of the target, takes nothing from what the checks saw.
  const checked = new Set((await pathChanges(root, undefined, target.tree)).map(({ path }) => path));
  const changes = (await pathChanges(root, now.tree, after.tree)).filter(({ path }) => checked.has(path));
  return withRewritten(results, changes);
}

function withRewritten(results: readonly Result[], changes: readonly PathChange[]): Result[] {
  return results.map((result) => {
    const rewritten = result.verdict.kind === "passed" ? coveredPaths(result.job.check, changes) : [];
    return rewritten.length > 0 ? { ...result, rewritten } : result;
  });
}

async function record(results: Result[], tree: string, context: RepositoryContext): Promise<Result[]> {
  for (const result of results) {
    const { job, verdict, ms, diff } = result;
    if (verdict.kind === "passed") await recordPass(job, { tree, ms, diffs: diff ? [diff] : [] }, context);
    if (verdict.kind !== "rejected") continue;
    await forgetPass(job, tree, context);
    await (await import("./remembered.ts")).remember(result, tree, context);
  }
  return results;
}
