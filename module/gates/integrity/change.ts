// A change between two trees, whose files are read only on demand.
import { type BlobStart, readBlobs } from "../../git/blobs.ts";
import { emptyTree, fileChanges } from "../../git/changes.ts";
import { git, splitNul } from "../../git/run.ts";

const MOST_FILE_BYTES = 1024 * 1024;
const MOST_FILES = 2000;

/** A file's text; undefined when there is no such file, and null when it is too large. */
type Text = string | undefined | null;

export const LIMITS = `files of up to 1 MB, and up to ${MOST_FILES} files of a kind`;

export interface Tree {
  paths(): Promise<readonly string[]>;
  read(paths: readonly string[]): Promise<Text[]>;
}

export interface Change {
  readonly before: Tree;
  readonly after: Tree;
  /** The files that differ. */
  readonly paths: readonly string[];
  /** The files that were left out for their size or number. */
  readonly unread: Set<string>;
}

/** Both versions of a file. A version that does not exist is "". */
export interface Edit {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** One way in which a change makes the checks easier to pass. */
export interface Finding {
  readonly rule: "check.weakened-test" | "check.weakened-command" | "check.suppression";
  readonly path: string;
  /** In the new file, or for something that is gone in the old one. */
  readonly line: number;
  /** What was done, such as `skips the test "adds"`. It holds no position, so it names the finding in any commit. */
  readonly what: string;
}

export async function changeBetween(dir: string, from: string | undefined, to: string): Promise<Change> {
  const base = from ?? await emptyTree(dir);
  const paths = (await fileChanges(dir, base, to)).map(({ path }) => path).filter((path) => !/[\r\n]/.test(path));
  return { before: treeAt(dir, base), after: treeAt(dir, to), paths, unread: new Set() };
}

export function treeAt(dir: string, tree: string): Tree {
  let listing: Promise<string[]> | undefined;
  const texts = new Map<string, Text>();
  return {
    paths: () => listing ??= git(dir, ["ls-tree", "-r", "-z", "--name-only", "--full-tree", tree]).then(splitNul),
    async read(paths): Promise<Text[]> {
      const unseen = paths.filter((path) => !texts.has(path) && !/[\r\n]/.test(path));
      const found = await readBlobs(dir, unseen.map((path) => `${tree}:${path}`), MOST_FILE_BYTES);
      found.forEach((blob, at) => texts.set(unseen[at], blob && textOf(blob)));
      return paths.map((path) => texts.get(path));
    },
  };
}

function textOf({ bytes, isWhole }: BlobStart): Text {
  return isWhole ? new TextDecoder().decode(bytes).replaceAll("\r\n", "\n") : null;
}

/** The changed files that `isWanted` picks. */
export async function readEdits(change: Change, isWanted: (path: string) => boolean): Promise<Edit[]> {
  const paths = change.paths.filter(isWanted);
  // Half of a move would look like a loss, so it is all or none.
  const wanted = paths.length > MOST_FILES ? [] : paths;
  const [before, after] = await Promise.all([change.before.read(wanted), change.after.read(wanted)]);
  return paths.flatMap((path, at) => {
    const [old, next] = [before[at], after[at]];
    if (wanted === paths && old !== null && next !== null) return { path, before: old ?? "", after: next ?? "" };
    change.unread.add(path);
    return [];
  });
}

/** The items of `these` that `those` lack, where each of `those` accounts for one item with the same key. */
export function surplus<T>(these: readonly T[], those: readonly T[], keyOf: (item: T) => string = String): T[] {
  const stock = Map.groupBy(those, keyOf);
  return these.filter((item) => stock.get(keyOf(item))?.pop() === undefined);
}
