// The work tree as a git tree, so that "what is on disk" can be compared, hashed and checked out like any commit.
import type { Store } from "../marker/store.ts";
import { ABSENT, type FileChange, fileChanges } from "./changes.ts";
import { type Listing, listUntracked } from "./crowded.ts";
import { useOwnObjects, writableObjectsDir } from "./objects.ts";
import { ScratchIndex } from "./plan/scratch_index.ts";
import type { Repository } from "./repository.ts";
import { tryGit } from "./run.ts";
import { readStatus, type StatusEntry } from "./status.ts";
import { chooseUntracked, withoutSpecialFiles } from "./untracked.ts";

/** From this many files on, their objects go into one pack instead of a file each. */
const PACKED_FROM = 500;

/** The symlink that stands for the files that a snapshot skips in crowded folders. No work tree has it. */
export const SKIPPED_FILES = "(more untracked files)";

/** What a snapshot needs of a gate's context. */
export interface WorkTree {
  readonly repository: Repository;
  readonly store: Store;
  /** When all work must have ended, as from `Date.now()`. */
  readonly deadline: number;
}

export interface Snapshot {
  /** The commit that is checked out; undefined on an unborn branch. */
  readonly head: string | undefined;
  /** Tracked and untracked files as they are on disk, without ignored files and untracked repositories. */
  readonly tree: string;
  /** Submodules with uncommitted edits. The tree holds only the commit that each is on. */
  readonly editedSubmodules: readonly string[];
  /** When it was taken, as from `Date.now()`. */
  readonly at: number;
}

/** The last snapshot of each work tree, by its root. A `Store` object lasts for one event or one `harness` command. */
const latest = new WeakMap<Store, Map<string, Snapshot>>();

/** The snapshot that another gate has taken for the same event, unless it is older than `notBefore`; else a new one. */
export async function sharedSnapshot(workTree: WorkTree, notBefore: number = 0): Promise<Snapshot> {
  const snapshot = latest.get(workTree.store)?.get(workTree.repository.root);
  return snapshot && snapshot.at >= notBefore ? snapshot : await snapshotWorkTree(workTree);
}

/** Reads the work tree afresh. It writes no object when everything is staged and is HEAD's tree or the `likely` one. */
export async function snapshotWorkTree(workTree: WorkTree, likely?: string): Promise<Snapshot> {
  const { repository, store } = workTree;
  const { root } = repository;
  const at = Date.now();
  useOwnObjects(repository);
  // One `git status` could give the untracked files too, but it would look for them only after the rest.
  const [status, untracked, revisions, isStaged] = await Promise.all([
    readStatus(root, { untracked: "no" }),
    listUntracked(workTree),
    tryGit(root, ["rev-parse", "HEAD", "HEAD^{tree}", "--"]),
    likely && tryGit(root, ["diff-index", "--cached", "--quiet", "--ignore-submodules=none", likely, "--"]),
  ]);
  const [head, headTree] = revisions?.split("\n") ?? [];
  const unstaged = status.filter((entry) => entry.unstaged !== ".");
  const indexTree = status.length === 0 ? headTree : isStaged === undefined ? undefined : likely;
  const tree = unstaged.length + untracked.paths.length === 0 && indexTree ||
    await writeTree(unstaged, untracked, workTree);
  const editedSubmodules = status.filter((entry) => entry.isEditedSubmodule).map(({ path }) => path);
  const snapshot = { head, tree, editedSubmodules, at };
  latest.getOrInsert(store, new Map()).set(root, snapshot);
  return snapshot;
}

/** The tree of a copy of the index to which these files have been added. */
async function writeTree(
  unstaged: readonly StatusEntry[],
  { paths: untracked, skipped }: Listing,
  workTree: WorkTree,
): Promise<string> {
  const { repository, store } = workTree;
  using scratch = store.scratch();
  const index = new ScratchIndex(repository, `${scratch.path}/index`, `${repository.gitDir}/index`);
  // The clean filter of Git LFS keeps a copy of each file that it sees.
  const settings = ["-c", "core.safecrlf=false", "-c", `lfs.storage=${writableObjectsDir(repository)}/lfs`];

  async function run(args: readonly string[], input?: string): Promise<string> {
    const { code, stdout, stderr } = await index.run([...settings, ...args], { input });
    if (code !== 0) throw new Error(`Cannot read the work tree "${repository.root}": ${stderr.trim()}`);
    return stdout.trim();
  }

  async function update(flags: readonly string[], records: readonly string[]): Promise<void> {
    if (records.length === 0) return;
    const packing = records.length < PACKED_FROM ? [] : ["-c", "core.bigFileThreshold=0"];
    await run([...packing, "update-index", "--replace", "-z", ...flags], `${records.join("\0")}\0`);
  }

  const { stored, notes } = await chooseUntracked(untracked, workTree);
  const texts = [...notes, ...skipped ? [[SKIPPED_FILES, skipped]] : []];
  for (const [at, [, text]] of texts.entries()) Deno.writeTextFileSync(`${scratch.path}/${at}`, text);
  const files = texts.map((_, at) => `${scratch.path}/${at}`);
  const blobs = files.length > 0 ? (await run(["hash-object", "-w", "--no-filters", ...files])).split("\n") : [];
  const isRemoved = ({ kind, unstaged }: StatusEntry): boolean => kind === "changed" && unstaged === "D";
  await update(["--index-info"], [
    ...unstaged.filter(isRemoved).map(({ stagedId, path }) => `0 ${stagedId}\t${path}`),
    ...texts.map(([path], at) => `${path === SKIPPED_FILES ? "120000" : "100644"} ${blobs[at]}\t${path}`),
  ]);

  const paths = [...unstaged.filter((entry) => !isRemoved(entry)).map(({ path }) => path), ...stored];
  const add = (some: readonly string[]): Promise<void> => update(["--add", "--remove", "--stdin"], some);
  // A tracked file that a sandbox hides behind /dev/null keeps what the index has.
  await add(paths).catch(async () => add(await withoutSpecialFiles(paths, workTree)));
  // A name that is not UTF-8 does not survive being read, but a pattern still finds it.
  const patterns = [...unstaged.map(({ path }) => path), ...stored]
    .filter((path) => path.includes("\uFFFD")).map((path) => `:(glob)${path.replace(/[\uFFFD*?[\\]+/g, "*")}`);
  if (patterns.length > 0) await index.runOn([...settings, "add", "--all", "--ignore-errors"], patterns);
  return await run(["write-tree"]);
}

export interface PathChange {
  readonly path: string;
  /** What stands at the path afterwards. */
  readonly kind: "file" | "symlink" | "submodule" | "nothing";
}

const KINDS: Readonly<Record<string, PathChange["kind"]>> = {
  [ABSENT]: "nothing",
  "120000": "symlink",
  "160000": "submodule",
};

/** Every path that differs between two trees or commits. Without `from`, every path of `to`. */
export async function pathChanges(dir: string, from: string | undefined, to: string): Promise<PathChange[]> {
  return from === to ? [] : (await fileChanges(dir, from, to)).map(toPathChange);
}

export function toPathChange({ path, after }: FileChange): PathChange {
  return { path, kind: KINDS[after.split(" ")[0]] ?? "file" };
}

/** The paths of `pathChanges`, relative to the repository's root. A rename gives both names. */
export async function changedPaths(dir: string, from: string | undefined, to: string): Promise<string[]> {
  return (await pathChanges(dir, from, to)).map(({ path }) => path);
}
