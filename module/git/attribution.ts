// Which changes to a work tree are the agent's own. Stop checks and workflows both ask here.
import { ifExists } from "../marker/files.ts";
import { ABSENT, type FileChange, fileChanges } from "./changes.ts";
import { madeByHook } from "./hook_rewrites.ts";
import type { Repository } from "./repository.ts";
import { git, splitNul, tryGit } from "./run.ts";
import { SKIPPED_FILES } from "./snapshot.ts";

/** In the reflog. A rebase only continues after a conflict was resolved by hand. */
const WRITES_A_COMMIT = /^(?:(?:commit|cherry-pick|revert|am)\b|[^:]*\(continue\))/;

/** The snapshot that the next one is compared with. */
export interface Baseline {
  readonly head?: string;
  /** A tree, or a commit that has it. */
  readonly tree: string;
  /** As from `Date.now()`. */
  readonly at: number;
}

/** The files that the agent may have written, relative to the root; `true` stands for any. */
export type Writes = readonly string[] | true;

/** What is known of the agent's work so far. */
export interface KnownWork {
  readonly seen: Baseline;
  /** The agent's changes up to `seen`. */
  readonly changes: readonly FileChange[];
}

export interface Attribution {
  readonly own: readonly FileChange[];
  /** The user's edits, a pre-commit hook's reformatting, and what came with a pull, a merge or another branch. */
  readonly others: readonly FileChange[];
  /** What only left the work tree because HEAD left a branch, which still has it. */
  readonly leftOnBranch: readonly FileChange[];
}

/** Sorts what has changed between `known.seen` and `now` by whose doing it is. */
export async function attributeChanges(
  repository: Repository,
  known: KnownWork,
  { now, writes }: { readonly now: Baseline; readonly writes: Writes },
): Promise<Attribution> {
  const { root } = repository;
  const { seen } = known;
  const wasIdle = writes !== true && writes.length === 0;
  const isMoot = seen.tree === now.tree || (wasIdle && known.changes.length === 0);
  const changes = isMoot ? [] : (await changesSince(root, known, now)).filter(({ path }) => path !== SKIPPED_FILES);
  if (changes.length === 0) return { own: [], others: [], leftOnBranch: [] };

  const hasMoved = now.head !== undefined && now.head !== seen.head;
  const [arrived, hasLeftBranch, isRewound] = hasMoved
    ? await Promise.all([arrivedPaths(root, seen, now), leftBranch(root, seen, now), wentBack(root, seen, now)])
    : [new Set<string>(), false, false];
  // An agent that drops its own commits has changed those files.
  if (isRewound && !hasLeftBranch) { for (const { path } of known.changes) arrived.delete(path); }
  const merging = await mergingPaths(repository, now);
  const isHooks = madeByHook(repository);
  const written = writes === true ? undefined : new Set(writes);
  const { own = [], others = [], leftOnBranch = [] } = Object.groupBy(changes, (change) => {
    const { path } = change;
    if (isHooks(change)) return "others";
    if (arrived.has(path)) return hasLeftBranch ? "leftOnBranch" : "others";
    return !merging.has(path) && (written?.has(path) ?? true) ? "own" : "others";
  });
  return { own, others, leftOnBranch };
}

/** Git or pruning may have removed a tree that no commit holds. All that differs from the commit then counts. */
async function changesSince(root: string, { seen, changes }: KnownWork, now: Baseline): Promise<FileChange[]> {
  const exact = await fileChanges(root, seen.tree, now.tree).catch(() => undefined);
  if (exact) return exact;
  const fromCommit = await fileChanges(root, seen.head, now.tree).catch(() => fileChanges(root, now.head, now.tree));
  const versions = new Map((await fileChanges(root, undefined, now.tree)).map(({ path, after }) => [path, after]));
  const byPath = new Map(fromCommit.map((change) => [change.path, change]));
  for (const { path, after } of changes) byPath.set(path, { path, before: after, after: versions.get(path) ?? ABSENT });
  return [...byPath.values()].filter(({ before, after }) => before !== after);
}

/** The paths that only changed because HEAD moved to commits made elsewhere or earlier: a pull, a merge, a switch. */
async function arrivedPaths(root: string, before: Baseline, now: Baseline): Promise<Set<string>> {
  const [moved, committed, uncommitted] = await Promise.all([
    fileChanges(root, before.head, now.head!).catch(() => []),
    pathsCommittedSince(root, before, now.head!),
    fileChanges(root, now.head, now.tree),
  ]);
  return pathsOf(moved).difference(pathsOf(uncommitted)).difference(new Set(committed));
}

/** The paths that are as an unfinished merge brings them from the other side. */
async function mergingPaths({ root, gitDir }: Repository, now: Baseline): Promise<Set<string>> {
  const other = ifExists(() => Deno.readTextFileSync(`${gitDir}/MERGE_HEAD`))?.match(/\S+/)?.[0];
  const base = other && now.head && await tryGit(root, ["merge-base", now.head, other]);
  if (!base) return new Set();
  const [brought, differing] = await Promise.all([fileChanges(root, base, other), fileChanges(root, other, now.tree)]);
  return pathsOf(brought).difference(pathsOf(differing));
}

/** The files of the commits that were written in this clone since `before`. */
async function pathsCommittedSince(root: string, before: Baseline, head: string): Promise<string[]> {
  const since = Math.floor(before.at / 1000);
  const range = ["--ignore-missing", head, "--not", ...before.head ? [before.head] : []];
  const log = async (...args: readonly string[]): Promise<string[][]> =>
    (await tryGit(root, ["log", "--no-show-signature", ...args, "--"]) ?? "").split("\n").filter(Boolean)
      .map((line) => line.split(" "));
  const [added, unshared, reflog] = await Promise.all([
    log("--format=%H", ...range),
    log("--no-merges", "--format=%H %at %ct", ...range, "--remotes", "FETCH_HEAD"),
    log("-g", `--since=@${since - 1}`, "--format=%H %gs", "HEAD"),
  ]);
  // A rebase keeps the author's date. The reflog adds what was amended, or has been pushed already.
  const written = new Set([
    ...unshared.filter(([, ...dates]) => dates.every((date) => Number(date) >= since)),
    ...reflog.filter(([, ...action]) => WRITES_A_COMMIT.test(action.join(" "))),
  ].map(([commit]) => commit));
  const input = added.flat().filter((commit) => written.has(commit)).map((commit) => `${commit}\n`).join("");
  const flags = ["--stdin", "-r", "-c", "-z", "--root", "--name-only", "--no-commit-id", "--no-renames"];
  return input ? splitNul(await git(root, ["diff-tree", ...flags], { input })) : [];
}

/** Whether the commit that was checked out lives on in a branch that HEAD does not contain. */
async function leftBranch(root: string, before: Baseline, now: Baseline): Promise<boolean> {
  if (before.head === undefined) return false;
  const args = ["for-each-ref", "--count=1", `--points-at=${before.head}`, `--no-merged=${now.head}`, "refs/heads"];
  return Boolean(await tryGit(root, args));
}

async function wentBack(root: string, before: Baseline, now: Baseline): Promise<boolean> {
  if (before.head === undefined) return false;
  return await tryGit(root, ["merge-base", "--is-ancestor", now.head!, before.head]) !== undefined;
}

function pathsOf(changes: readonly FileChange[]): Set<string> {
  return new Set(changes.map(({ path }) => path));
}
