// The work tree as a git tree, so that "what is on disk" can be compared, hashed and checked out like any commit.
import type { RepositoryContext } from "../engine/context.ts";
import { ifExists } from "../marker/files.ts";
import { shellQuote } from "../text.ts";
import { runProjectCommand } from "./alias.ts";
import { git, splitNul, tryGit } from "./run.ts";

/** An untracked file above this size is held as a note of its size and age, so that it is neither read nor stored. */
const LARGE_FILE_BYTES = 8 * 1024 * 1024;
/** From this many files on, their objects go into one pack instead of a file each. */
const PACKED_FROM = 500;
/** A scratch index must not fire the user's hooks, nor leave a shared index behind. */
const QUIET_INDEX = ["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"];

export interface Snapshot {
  /** The commit that is checked out; undefined on an unborn branch. */
  readonly head: string | undefined;
  /** Tracked and untracked files as they are on disk, without ignored files and untracked repositories. */
  readonly tree: string;
  /** Submodules with uncommitted edits. The tree holds only the commit that each is on. */
  readonly editedSubmodules: readonly string[];
}

/** How the work tree differs from the index. */
interface Status {
  readonly clean: boolean;
  readonly modified: string[];
  /** As `update-index --index-info` reads them. */
  readonly removals: string[];
  readonly untracked: string[];
  readonly editedSubmodules: string[];
}

/** Writes objects, but never the user's index. */
export async function snapshotWorkTree(context: RepositoryContext): Promise<Snapshot> {
  const { root, gitDir } = context.repository;
  const [status, revisions] = await Promise.all([
    readStatus(root),
    tryGit(root, ["rev-parse", "HEAD", "HEAD^{tree}", "--"]),
  ]);
  const [head, headTree] = revisions?.split("\n") ?? [];
  const { editedSubmodules } = status;
  if (status.clean && headTree) return { head, tree: headTree, editedSubmodules };

  using scratch = context.store.scratch();
  const env = { GIT_INDEX_FILE: `${scratch.path}/index` };
  const index = (args: readonly string[], records?: readonly string[]): Promise<string> =>
    git(root, [...QUIET_INDEX, ...args], { env, input: records?.map((record) => `${record}\0`).join("") });
  ifExists(() => {
    // Git distrusts entries that are as new as the index itself, so the copy must not look newer.
    const { mtime } = Deno.statSync(`${gitDir}/index`);
    Deno.copyFileSync(`${gitDir}/index`, env.GIT_INDEX_FILE);
    Deno.utimeSync(env.GIT_INDEX_FILE, mtime!, mtime!);
  });

  const notes = await noteLargeFiles(status.untracked, context);
  const entries = [
    ...status.removals,
    ...[...notes].map(([path, blob]) => `100644 ${blob}\t${path}`),
  ];
  if (entries.length > 0) await index(["update-index", "--replace", "-z", "--index-info"], entries);
  const paths = [...status.modified, ...status.untracked.filter((path) => !notes.has(path))];
  if (paths.length > 0) {
    const packing = paths.length < PACKED_FROM ? [] : ["-c", "core.bigFileThreshold=0"];
    const update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    await index(["-c", "core.safecrlf=false", ...packing, ...update], paths);
  }
  return { head, tree: await index(["write-tree"]), editedSubmodules };
}

async function readStatus(root: string): Promise<Status> {
  const flags = ["--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=untracked"];
  const records = splitNul(await git(root, ["status", ...flags]))
    .filter((record) => !record.startsWith("#") && !record.endsWith("/"));
  const status: Status = { clean: !records.length, modified: [], removals: [], untracked: [], editedSubmodules: [] };
  for (const record of records) {
    const fields = record.split(" ");
    const [kind, states, submodule] = fields;
    const path = fields.slice(kind === "?" ? 1 : kind === "u" ? 10 : 8).join(" ");
    if (kind === "?") status.untracked.push(path);
    else if (kind === "1" && states[1] === "D") status.removals.push(`0 ${fields[7]}\t${path}`);
    else if (kind === "u" || states[1] !== ".") status.modified.push(path);
    if (kind !== "?" && submodule[2] === "M") status.editedSubmodules.push(path);
  }
  return status;
}

/** The large files among `paths`, each with the blob that stands for it. Hooks cannot stat a file, but a shell can. */
async function noteLargeFiles(paths: readonly string[], context: RepositoryContext): Promise<Map<string, string>> {
  const notes = new Map<string, string>();
  if (paths.length === 0) return notes;
  const { root } = context.repository;
  const describe = `for f; do printf '%s\\0' "$f" "$(stat -c '%s %y' "$f" || stat -f '%z %Fm' "$f")"; done`;
  const find = `find "$@" -prune -type f -size +${LARGE_FILE_BYTES}c -exec sh -c ${shellQuote(describe)} sh {} +`;
  const list = paths.map((path) => shellQuote(`./${path}`)).join(" ");
  const script = `printf '%s\\0' ${list} | xargs -0 sh -c ${shellQuote(find)} sh 2>/dev/null`;
  const found = (await runProjectCommand(root, script, context)).output.split("\0");
  for (let at = 0; at + 1 < found.length; at += 2) {
    const input = `A large untracked file, left out. Its size in bytes and its last change: ${found[at + 1]}\n`;
    notes.set(found[at].slice("./".length), await git(root, ["hash-object", "-w", "--stdin"], { input }));
  }
  return notes;
}

export interface PathChange {
  readonly path: string;
  /** What stands at the path afterwards. */
  readonly kind: "file" | "symlink" | "submodule" | "nothing";
}

const KINDS: Readonly<Record<string, PathChange["kind"]>> = {
  "000000": "nothing",
  "120000": "symlink",
  "160000": "submodule",
};

/** Every path that differs between two trees or commits. Without `from`, every path of `to`. */
export async function pathChanges(dir: string, from: string | undefined, to: string): Promise<PathChange[]> {
  if (from === to) return [];
  const base = from ?? await git(dir, ["hash-object", "-t", "tree", "/dev/null"]);
  const flags = ["-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];
  const records = splitNul(await git(dir, ["diff-tree", ...flags, base, to, "--"]));
  const changes: PathChange[] = [];
  for (let at = 0; at < records.length; at += 2) {
    changes.push({ path: records[at + 1], kind: KINDS[records[at].split(" ", 2)[1]] ?? "file" });
  }
  return changes;
}

/** The paths of `pathChanges`, relative to the repository's root. A rename gives both names. */
export async function changedPaths(dir: string, from: string | undefined, to: string): Promise<string[]> {
  return (await pathChanges(dir, from, to)).map(({ path }) => path);
}
