// Gets a verdict for each check on some content, with as little work as the evidence allows.
import { worktreeId } from "../../policy/state.ts";
import type { RepositoryContext } from "../../gate.ts";
import { type PathChange, pathChanges, type Snapshot, snapshotWorkTree } from "../../git/snapshot.ts";
import { messageOf } from "../../core/text.ts";
import { execute, type Result } from "./execute.ts";
import { findPass, forgetPass, type Pass, recordPass } from "./passes.ts";
import { type Job, materialTo, type Target } from "./scope.ts";

export interface RunOptions {
  /** Run even what has passed. */
  readonly again?: boolean;
  /** Set when the target is the work tree itself. */
  readonly snapshot?: Snapshot;
}

/** What a job needs: nothing, a run in the work tree, or, when files that matter differ there, a scratch checkout. */
interface Need {
  readonly job: Job;
  readonly pass?: Pass;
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
    : await context.store.exclusively(`checks-${worktreeId(context.repository)}`, () => run(target, context, options));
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
export async function needsOf(
  target: Target,
  now: Snapshot,
  context: RepositoryContext,
  { again, snapshot }: RunOptions = {},
): Promise<Need[]> {
  const edited = now.editedSubmodules.map((path): PathChange => ({ path, kind: "submodule" }));
  const differences = snapshot ? [] : [...await pathChanges(context.repository.root, now.tree, target.tree), ...edited];
  return await Promise.all(target.jobs.map(async (job) => {
    const differing = materialTo(job.check, differences);
    if (again || (snapshot && edited.length > 0)) return { job, differing };
    const standsIn = differing.length === 0 && now.tree !== target.tree;
    const pass = await findPass(job, target.tree, context) ??
      (standsIn ? await findPass(job, now.tree, context) : undefined);
    return { job, pass, differing };
  }));
}

async function run(target: Target, context: RepositoryContext, options: RunOptions): Promise<Result[]> {
  const now = options.snapshot ?? await snapshotWorkTree(context, target.tree);
  const needs = await needsOf(target, now, context, options);
  const due = needs.filter(({ pass }) => !pass);
  const results = (await Promise.all([
    inWorkTree(due.filter(({ differing }) => differing.length === 0), { target, now }, context),
    inCheckout(due.filter(({ differing }) => differing.length > 0), target, context),
  ])).flat();
  return needs.map(({ job, pass }) => pass ? reused(job, pass) : results.find((result) => result.job === job)!);
}

async function inWorkTree(
  needs: readonly Need[],
  { target, now }: { readonly target: Target; readonly now: Snapshot },
  context: RepositoryContext,
): Promise<Result[]> {
  if (needs.length === 0) return [];
  const { root } = context.repository;
  const results = await Promise.all(needs.map(({ job }) => execute(job, { dir: root }, context)));
  const after = results.some(({ verdict }) => verdict.kind === "passed")
    ? await snapshotWorkTree(context, now.tree)
    : now;
  const exact = now.editedSubmodules.length + after.editedSubmodules.length === 0;
  if (after.tree === now.tree) return exact ? await remember(results, now.tree, context) : results;

  // A file that only appeared, or that does not leave, takes nothing from what the checks saw.
  const leaving = new Set((await pathChanges(root, undefined, target.tree)).map(({ path }) => path));
  const changes = (await pathChanges(root, now.tree, after.tree)).filter(({ path }) => leaving.has(path));
  return withRewritten(results, changes);
}

async function inCheckout(needs: readonly Need[], target: Target, context: RepositoryContext): Promise<Result[]> {
  if (needs.length === 0) return [];
  const { checkOut } = await import("./checkout.ts");
  context.progress?.("The work tree differs from what is being checked: making a scratch checkout…");
  try {
    await using site = await checkOut(target, context);
    const results = await Promise.all(
      needs.map(async ({ job, differing }) => ({ ...await execute(job, site, context), differing })),
    );
    const changes = await site.changes();
    return changes.length > 0 ? withRewritten(results, changes) : await remember(results, target.tree, context);
  } catch (error) {
    const remedy = "Commit, stage or remove what differs, so that the check can run in the work tree.";
    const verdict = { kind: "could-not-run", cause: messageOf(error), remedy } as const;
    return needs.map(({ job, differing }) => ({ job, verdict, ms: 0, differing }));
  }
}

function withRewritten(results: readonly Result[], changes: readonly PathChange[]): Result[] {
  return results.map((result) => {
    const rewritten = result.verdict.kind === "passed" ? materialTo(result.job.check, changes) : [];
    return rewritten.length > 0 ? { ...result, rewritten } : result;
  });
}

async function remember(results: Result[], tree: string, context: RepositoryContext): Promise<Result[]> {
  for (const { job, verdict, ms } of results) {
    if (verdict.kind === "passed") await recordPass(job, { tree, ms }, context);
    if (verdict.kind === "rejected") await forgetPass(job, tree, context);
  }
  return results;
}
