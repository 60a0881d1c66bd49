// Finds out whether a failure is the agent's, or was there before. It is loaded only once a check has failed.
import { basename } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { git } from "../../git/run.ts";
import { pathChanges, type Snapshot } from "../../git/snapshot.ts";
import { checksLock } from "../../marker/checkouts.ts";
import { worktreeId } from "../../policy/state.ts";
import { type Beginning, type Content, earlierContents } from "./earlier_content.ts";
import { type Blame, execute, type Result } from "./execute.ts";
import { type Failure, isComparable, isSameFailure, newLines } from "./failure.ts";
import { endingOf, PASSED, recall, remember } from "./remembered.ts";
import { runChecks } from "./run.ts";
import type { Job, Target } from "./scope.ts";
import { readStarts, type Start } from "./start.ts";

export interface Occasion {
  readonly target: Target;
  readonly moment: "commit" | "push" | "stop";
  /** Set when the target is the work tree itself. */
  readonly snapshot?: Snapshot;
}

/**
 * The results that `keep` leaves, with `blame` set on each failure. A check that has stopped at a failure which is not
 * held against the agent goes on with its remaining commands, whose results are added.
 */
export async function withBlame(
  results: readonly Result[],
  occasion: Occasion,
  context: RepositoryContext,
  keep: (blamed: Result[]) => Result[] | Promise<Result[]> = (all) => all,
): Promise<Result[]> {
  const blamed: Result[] = [];
  for (const result of results) {
    const blame = result.verdict.kind !== "rejected" ? undefined : await blameFor(result, occasion, context)
      .catch((error): Blame => ({ kind: "unknown", why: messageOf(error) }));
    blamed.push({ ...result, blame });
  }
  const kept = await keep(blamed);
  const jobs = blamed.flatMap((each) => (each.blame?.kind === "old" || !kept.includes(each)) && each.rest || []);
  if (jobs.length === 0) return kept;
  const later = await runChecks({ ...occasion.target, jobs }, context, { snapshot: occasion.snapshot });
  return [...kept, ...await withBlame(later, occasion, context, keep)];
}

async function blameFor(
  result: Result,
  { target, moment }: Occasion,
  context: RepositoryContext,
): Promise<Blame> {
  const { job } = result;
  const now = endingOf(result, context);
  const { since, isCertain, latest, behind = {}, workTrees = {} } = readStarts(context);
  const name = job.restOf ?? job.check.name;
  const behindStart = Object.hasOwn(behind, name) ? behind[name] : undefined;
  const isWorkTree = moment === "stop";

  function beginningAt(start: Start | undefined): Beginning {
    if (start && (isCertain || isWorkTree)) return { start, since };
    // Without a prompt to go by, the agent may have been at work before, so all that is uncommitted is its own.
    if (start && moment === "commit") return { start: { ...start, tree: undefined }, since };
    // A person answers only for the commit that they are making.
    return isWorkTree || moment === "commit" && context.session === "" ? { start: { head: target.head, at: 0 } } : {};
  }

  function contentsAt(start: Start | undefined): Promise<Content[]> {
    return earlierContents(target, { ...beginningAt(start), isWorkTree }, context);
  }
  // In a work tree that no prompt has reached, the commit on which the session began still marks what is older.
  const elsewhere = isCertain ? { head: Object.values(workTrees)[0].latest.head, at: since! } : undefined;
  const start = behindStart ?? latest ?? elsewhere;
  const contents = await contentsAt(start);
  if (contents.length === 0) return { kind: "unknown" };
  if (contents.some(({ tree }) => tree === target.tree) && !result.noCheckout) return { kind: "old" };
  if (!isComparable(now)) return { kind: "unknown", why: "its output does not show all that fails" };

  // A failure that the agent has mended and then brought back is the agent's.
  const between = behindStart ? (await contentsAt(latest)).map(({ tree }) => tree) : [];
  if (moment === "commit" && target.head && contents.every(({ head }) => head !== target.head)) {
    between.push(await git(context.repository.root, ["rev-parse", `${target.head}^{tree}`]));
  }
  for (const tree of between) {
    const then = await recall(job, tree, context);
    if (then && !isSameFailure(now, then)) return newSince(then, now);
  }

  const endings: Failure[] = [];
  for (const content of contents) {
    const before = await endingOn(content, { job, since: start?.at ?? since ?? Date.now() }, context);
    if (isSameFailure(now, before)) return { kind: "old" };
    endings.push(before);
  }
  return newSince(endings[0], now);
}

function mentions(output: string, name: string): boolean {
  return new RegExp(`(?<![\\w-])${RegExp.escape(name)}(?![\\w-])`).test(output);
}

function newSince(before: Failure, now: Failure): Blame {
  return { kind: "new", lines: before.code === 0 ? [] : newLines(now, before) };
}

/** How the job ends on earlier content: as remembered, or in a scratch checkout. Throws when neither can tell. */
async function endingOn(
  content: Content,
  { job: { check, files }, since }: { readonly job: Job; readonly since: number },
  context: RepositoryContext,
): Promise<Failure> {
  const { repository, store } = context;
  const present = files &&
    new Set((await pathChanges(repository.root, undefined, content.tree)).map(({ path }) => path));
  const job = { check, files: files?.filter((path) => present!.has(path)) };
  if (job.files?.length === 0) return PASSED;

  return await store.exclusively(checksLock(worktreeId(repository)), async () => {
    const known = await recall(job, content.tree, context);
    if (known) return known;
    context.progress?.(`Finding out whether ${check.name} failed before…`);
    const target = { ...content, jobs: [job] };
    await using checkout = await (await import("./checkout.ts")).checkOut(target, context, since);
    const result = await execute(job, { ...checkout, target, isEarlier: true }, context);
    await context.log({
      gate: "check",
      outcome: "noted",
      name: check.name,
      detail: `on earlier content: ${result.verdict.kind}`,
    });
    if (result.verdict.kind === "could-not-run") throw new Error(result.verdict.cause);
    const missed = (await checkout.lacking()).find((path) => mentions(result.wholeOutput ?? "", basename(path)));
    if (missed) throw new Error(`it needs ${missed.slice("./".length)}, which has changed since`);
    await remember(result, content.tree, context);
    return endingOf(result, context);
  });
}
