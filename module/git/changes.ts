// A change as pairs of file versions, which is what a review is about and what a pass belongs to.
import { git, splitNul } from "./run.ts";

/** Git reads the whole index even to compare two trees, unless there is none. */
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
