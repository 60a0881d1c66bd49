// Takes the agent's own edits out of what the guard counts as uncommitted work. In doubt, a change stays in.
import { resolve } from "../../../core/paths.ts";
import type { Context } from "../../../gate.ts";
import { ABSENT, parseRaw, type Version } from "../../../git/changes.ts";
import type { Change, Place } from "../../../git/facts/types.ts";
import { git, splitNul, tryGit } from "../../../git/run.ts";
import { blobsOf, NO_FILE } from "../../../git/worktree.ts";
import { protects } from "../protected/written.ts";
import { VERSIONS, type Versions } from "./versions.ts";

interface Edits {
  readonly root: string;
  /** By the path from the root. */
  readonly files: ReadonlyMap<string, Versions>;
}

/** The session's edits in the work tree at `place`. Undoing an edit of a protected file changes that file too. */
async function editsAt(place: Place, context: Context): Promise<Edits | undefined> {
  const all = Object.entries(context.store.read(VERSIONS, context.session)?.data ?? {});
  const root = all.length > 0 && !place.gitDir && !place.workTree && (await context.findRepository(place.dir))?.root;
  if (!root) return undefined;
  const isProtected = protects(context.policy);
  const files = all.filter(([path]) => path.startsWith(`${root}/`))
    .map(([path, versions]) => [path.slice(root.length + 1), versions] as const);
  return { root, files: new Map(files.filter(([path]) => !isProtected(path))) };
}

/** Whether the agent alone took the file from the blob `from` to the blob `to`. */
function madeByAgent(versions: Versions, from: string, to: string | undefined): boolean {
  return versions.includes(from) && versions.lastIndexOf(to ?? "") > versions.indexOf(from);
}

/** No edit changes a file's mode, so a new mode is someone else's work. */
function isOwn(versions: Versions, before: Version, after: Version): boolean {
  const [[oldMode, from = NO_FILE], [newMode, to]] = [before.split(" "), after.split(" ")];
  return (before === ABSENT || oldMode === newMode) && madeByAgent(versions, from, to);
}

export async function withoutOwnChanges(
  changes: readonly Change[],
  place: Place,
  context: Context,
): Promise<readonly Change[]> {
  const edits = await editsAt(place, context);
  const paths = changes.filter(({ path, conflicted }) => !conflicted && edits?.files.has(path)).map(({ path }) => path);
  if (!edits || paths.length === 0) return changes;
  const { root, files } = edits;
  const diff = async (...args: string[]): Promise<Map<string, { before: Version; after: Version }>> => {
    const flags = ["-z", "--raw", "--no-renames", "--", ...paths.map((path) => `:(literal)${path}`)];
    const output = await tryGit(root, ["-c", "core.fsmonitor=false", ...args, ...flags]);
    return new Map(parseRaw(output ?? "").map((change) => [change.path, change]));
  };
  const [staged, unstaged, blobs] = await Promise.all([
    diff("diff-index", "--cached", "HEAD"),
    diff("diff-files"),
    blobsOf(root, paths),
  ]);

  return changes.flatMap((change) => {
    const { path } = change;
    const versions = files.get(path);
    if (!versions || change.conflicted) return change;
    const blob = blobs[paths.indexOf(path)];
    if (change.untracked) return madeByAgent(versions, NO_FILE, blob) ? [] : change;
    const [inIndex, onDisk] = [staged.get(path), unstaged.get(path)];
    if (change.unstaged && !(onDisk && isOwn(versions, onDisk.before, `${onDisk.after.split(" ")[0]} ${blob}`))) {
      return change;
    }
    return change.staged && !(inIndex && isOwn(versions, inIndex.before, inIndex.after))
      ? { ...change, unstaged: false }
      : [];
  });
}

/** `removed` are the files and folders that `git clean` names, relative to where it runs. */
export async function withoutOwnFiles(
  removed: readonly string[],
  place: Place,
  context: Context,
): Promise<readonly string[]> {
  const edits = await editsAt(place, context);
  if (!edits) return removed;
  const { root, files } = edits;
  const edited = [...files.keys()].map((path) => `${root}/${path}/`);
  const kept: string[] = [];
  for (const name of removed) {
    const absolute = resolve(place.dir, name);
    const inside = edited.some((path) => path.startsWith(`${absolute}/`))
      ? splitNul(await git(root, ["ls-files", "-z", "--others", "--", `:(literal)${absolute}`]))
      : [];
    const blobs = inside.length > 0 && inside.every((path) => files.has(path)) && await blobsOf(root, inside);
    if (!blobs || !inside.every((path, at) => madeByAgent(files.get(path)!, NO_FILE, blobs[at]))) kept.push(name);
  }
  return kept;
}
