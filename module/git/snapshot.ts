// The work tree as a git tree, so that "what is on disk" can be compared, hashed and checked out like any commit.
import type { RepositoryContext } from "../gate.ts";
import { largeFiles } from "../process/alias.ts";
import { ABSENT, fileChanges } from "./changes.ts";
import { ScratchIndex } from "./plan/scratch_index.ts";
import { git, splitNul, tryGit } from "./run.ts";

/** An untracked file above this size is held as a note of its size and age, so that it is neither read nor stored. */
const LARGE_FILE_BYTES = 8 * 1024 * 1024;
/** From this many files on, their objects go into one pack instead of a file each. */
const PACKED_FROM = 500;

export interface Snapshot {
  /** The commit that is checked out; undefined on an unborn branch. */
  readonly head: string | undefined;
  /** Tracked and untracked files as they are on disk, without ignored files and untracked repositories. */
  readonly tree: string;
  /** Submodules with uncommitted edits. The tree holds only the commit that each is on. */
  readonly editedSubmodules: readonly string[];
}

/** How the tracked files differ from the index. */
interface Status {
  /** Whether the index, too, is as in HEAD. */
  readonly clean: boolean;
  readonly modified: string[];
  /** As `update-index --index-info` reads them. */
  readonly removals: string[];
  readonly editedSubmodules: string[];
}

/** Writes objects, but never the user's index. If the work tree is all staged and holds the `likely` tree, not even those. */
export async function snapshotWorkTree(context: RepositoryContext, likely?: string): Promise<Snapshot> {
  const { root, gitDir } = context.repository;
  // One `git status` could give the untracked files too, but it would look for them only after the rest.
  const [status, others, revisions, isStaged] = await Promise.all([
    readStatus(root),
    git(root, ["ls-files", "-z", "--others", "--exclude-standard"]),
    tryGit(root, ["rev-parse", "HEAD", "HEAD^{tree}", "--"]),
    likely && tryGit(root, ["diff-index", "--cached", "--quiet", "--ignore-submodules=none", likely, "--"]),
  ]);
  const [head, headTree] = revisions?.split("\n") ?? [];
  const { editedSubmodules } = status;
  const untracked = splitNul(others).filter((path) => !path.endsWith("/"));
  if (status.modified.length + status.removals.length + untracked.length === 0) {
    const tree = status.clean ? headTree : isStaged === undefined ? undefined : likely;
    if (tree) return { head, tree, editedSubmodules };
  }

  using scratch = context.store.scratch();
  const scratchIndex = new ScratchIndex(context.repository, `${scratch.path}/index`, `${gitDir}/index`);
  async function index(args: readonly string[], records?: readonly string[]): Promise<string> {
    const input = records?.map((record) => `${record}\0`).join("");
    const { code, stdout, stderr } = await scratchIndex.run(args, { input });
    if (code !== 0) throw new Error(`Cannot read the work tree "${root}": ${stderr.trim()}`);
    return stdout.trim();
  }
  const notes = await noteLargeFiles(untracked, root);
  const entries = [
    ...status.removals,
    ...[...notes].map(([path, blob]) => `100644 ${blob}\t${path}`),
  ];
  if (entries.length > 0) await index(["update-index", "--replace", "-z", "--index-info"], entries);
  const paths = [...status.modified, ...untracked.filter((path) => !notes.has(path))];
  if (paths.length > 0) {
    const packing = paths.length < PACKED_FROM ? [] : ["-c", "core.bigFileThreshold=0"];
    const update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    await index(["-c", "core.safecrlf=false", ...packing, ...update], paths);
  }
  // A name that is not UTF-8 does not survive being read, but a pattern still finds it.
  const patterns = [...paths, ...status.removals.map((entry) => entry.slice(entry.indexOf("\t") + 1))]
    .filter((path) => path.includes("\uFFFD")).map((path) => `:(glob)${path.replace(/[\uFFFD*?[\\]+/g, "*")}`);
  if (patterns.length > 0) await scratchIndex.runOn(["add", "--all", "--ignore-errors"], patterns);
  return { head, tree: await index(["write-tree"]), editedSubmodules };
}

async function readStatus(root: string): Promise<Status> {
  const flags = ["--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=none"];
  const records = splitNul(await git(root, ["status", ...flags])).filter((record) => !record.startsWith("#"));
  const status: Status = { clean: records.length === 0, modified: [], removals: [], editedSubmodules: [] };
  for (const record of records) {
    const fields = record.split(" ");
    const [kind, states, submodule] = fields;
    const isConflict = kind === "u";
    const path = fields.slice(isConflict ? 10 : 8).join(" ");
    if (!isConflict && states[1] === "D") status.removals.push(`0 ${fields[7]}\t${path}`);
    else if (isConflict || states[1] !== ".") status.modified.push(path);
    if (/[MU]/.test(submodule)) status.editedSubmodules.push(path);
  }
  return status;
}

/** The large or unreadable files among `paths`, each with the blob that stands for it. */
async function noteLargeFiles(paths: readonly string[], root: string): Promise<Map<string, string>> {
  const notes = new Map<string, string>();
  for (const [path, stamp] of await largeFiles(root, paths, LARGE_FILE_BYTES)) {
    const input = `An untracked file that is large or unreadable. Its size in bytes and its last change: ${stamp}\n`;
    notes.set(path, await git(root, ["hash-object", "-w", "--stdin"], { input }));
  }
  return notes;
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
  if (from === to) return [];
  return (await fileChanges(dir, from, to)).map(({ path, after }) => ({
    path,
    kind: KINDS[after.split(" ")[0]] ?? "file",
  }));
}

/** The paths of `pathChanges`, relative to the repository's root. A rename gives both names. */
export async function changedPaths(dir: string, from: string | undefined, to: string): Promise<string[]> {
  return (await pathChanges(dir, from, to)).map(({ path }) => path);
}
