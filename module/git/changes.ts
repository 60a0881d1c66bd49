// The difference between two trees, as the version of each file before and after.
import { git, splitNul } from "./run.ts";

/** Points git at no index. It would otherwise read all of it, even to compare two trees. */
const NO_INDEX = { GIT_INDEX_FILE: "/nonexistent/index" };

/** A mode and an object id, such as "100644 5716ca5…", or `ABSENT`. */
export type Version = string;

export const ABSENT: Version = "absent";

export interface FileChange {
  readonly path: string;
  readonly before: Version;
  readonly after: Version;
}

export function emptyTree(dir: string): Promise<string> {
  return git(dir, ["hash-object", "-t", "tree", "/dev/null"]);
}

/** Every file that differs between two trees or commits. Without `from`, every file of `to`. */
export async function fileChanges(dir: string, from: string | undefined, to: string): Promise<FileChange[]> {
  const base = from ?? await emptyTree(dir);
  const flags = ["-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];
  return parseRaw(await git(dir, ["diff-tree", ...flags, base, to, "--"], { env: NO_INDEX }));
}

/** Reads git's `-z --raw --no-renames` output. */
export function parseRaw(output: string): FileChange[] {
  const version = (mode: string, id: string): Version => mode === "000000" ? ABSENT : `${mode} ${id}`;
  const records = splitNul(output);
  const changes: FileChange[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = records[at].trim().slice(1).split(" ");
    changes.push({ path: records[at + 1], before: version(oldMode, oldId), after: version(newMode, newId) });
  }
  return changes;
}

/** The version's blob; undefined for no file, and for a submodule. */
export function blobOf(version: Version): string | undefined {
  return version.startsWith("160000") ? undefined : version.split(" ")[1];
}

/** The changes from before `earlier` to after `later`, in order of path. A file that is back as it was drops out. */
export function mergeChanges(earlier: readonly FileChange[], later: readonly FileChange[]): readonly FileChange[] {
  if (later.length === 0) return earlier;
  const byPath = new Map(earlier.map((change) => [change.path, change]));
  for (const change of later) {
    byPath.set(change.path, { ...change, before: (byPath.get(change.path) ?? change).before });
  }
  return [...byPath.values()].filter(({ before, after }) => before !== after).sort((a, b) => a.path < b.path ? -1 : 1);
}

/** As `mergeChanges`, but only for the files that `earlier` has. */
export function followChanges(earlier: readonly FileChange[], later: readonly FileChange[]): readonly FileChange[] {
  const paths = new Set(earlier.map(({ path }) => path));
  return mergeChanges(earlier, later.filter(({ path }) => paths.has(path)));
}
