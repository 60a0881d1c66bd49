// Decides which files a model is sent, and which are only listed by name. A change must not be able to hide its own
// code, so a file counts as marked only where the remote's version marks it.
import { isLockFile } from "../core/lock_files.ts";
import { basename, dirname } from "../core/paths.ts";
import { readBlobs } from "../git/blobs.ts";
import { ABSENT, blobOf, type FileChange } from "../git/changes.ts";
import { git } from "../git/run.ts";
import { type Glob, globMatcher } from "../policy/globs.ts";
import type { ReviewContext } from "./context.ts";
import { emptyRepository } from "./empty_repository.ts";

export interface Listed {
  readonly path: string;
  readonly reason: "excluded" | "lock file" | "generated" | "binary";
}

export interface Sorted {
  readonly sent: readonly FileChange[];
  readonly listed: readonly Listed[];
}

/** The names of Markdown files that give an agent its instructions. */
export const AGENT_INSTRUCTIONS = /^(?:CLAUDE|AGENTS?|GEMINI|SKILL)\b.*\.md$|(?:instructions|\.prompt|\.agent)\.md$/i;

const GENERATED_NAME = /\.min\.(?:[cm]?js|css)$|\.(?:[cm]?js|css|d\.ts)\.map$|\.pb\.(?:go|cc|h)$|_pb2(?:_grpc)?\.pyi?$/;
const GENERATED_NOTE = /^\s*(?:\/\/|\/?\*|#|--|<!--|;)(?:.*@generated\b|(?=.*generated\b).*\bdo not (?:edit|modify))/i;
const NOTE_LINES = 5;
/** As much as git looks at to call a file binary. */
const HEAD_BYTES = 8000;
const SOURCE_NAME =
  /\.(?:[cm]?[jt]sx?|py|rb|php|pl|lua|(?:ba|z)?sh|ps1|bat|cmd|go|rs|java|kt|swift|cs|[ch](?:pp)?|cc|sql|html|vue|svelte)$|(?:^|\/)(?:Make|Docker)file$/i;
/** Text has next to none of these, and compressed data has one in ten bytes. */
// deno-lint-ignore no-control-regex
const CONTROL_BYTES = /[\x01-\x08\x0e-\x1a]/g;
const MOST_CONTROL_SHARE = 0.02;

/** Sorts by the files' names alone, which costs no git call. */
export function sortByName(changes: readonly FileChange[], exclude: readonly Glob[] = []): Sorted {
  const excluded = globMatcher(exclude);
  return sort(changes, ({ path }) => {
    if (excluded(path)) return "excluded";
    if (isLockFile(path)) return "lock file";
    return GENERATED_NAME.test(path) ? "generated" : undefined;
  });
}

/** Sorts by content and by .gitattributes. `published` is the commit that the remote has, if any. */
export async function sortByContent(
  changes: readonly FileChange[],
  published: string | undefined,
  context: ReviewContext,
): Promise<Sorted> {
  if (changes.length === 0) return { sent: [], listed: [] };
  const paths = changes.map(({ path }) => path);
  const names = changes.flatMap(({ path, before, after }) => [
    blobOf(after === ABSENT ? before : after),
    published && !/[\r\n]/.test(path) ? `${published}:${path}` : undefined,
  ]);
  const [heads, marked] = await Promise.all([
    readHeads(context.repository.root, names),
    published ? markedGenerated(paths, published, context) : new Set(),
  ]);
  return sort(changes, ({ path, after }, at) => {
    const [head, onRemote] = heads.slice(2 * at, 2 * at + 2);
    if (isBinary(path, head, onRemote)) return "binary";
    if (basename(path) === ".gitattributes" || AGENT_INSTRUCTIONS.test(basename(path))) return undefined;
    return marked.has(path) || (hasNote(onRemote) && (after === ABSENT || hasNote(head))) ? "generated" : undefined;
  });
}

function sort(
  changes: readonly FileChange[],
  reasonFor: (change: FileChange, at: number) => Listed["reason"] | undefined,
): Sorted {
  const reasons = changes.map(reasonFor);
  return {
    sent: changes.filter((_, at) => !reasons[at]),
    listed: reasons.flatMap((reason, at) => reason ? { path: changes[at].path, reason } : []),
  };
}

function hasNote(head: string): boolean {
  return head.split("\n", NOTE_LINES).some((line) => GENERATED_NOTE.test(line));
}

/** Git calls a file binary for one NUL, but code can hold NULs in a string or a comment, or be UTF-16, and still run. */
function isBinary(path: string, head: string, onRemote: string): boolean {
  if (!head.includes("\0")) return false;
  const mayBeCode = SOURCE_NAME.test(path) || head.startsWith("#!") || (onRemote !== "" && !onRemote.includes("\0"));
  const controls = head.match(CONTROL_BYTES)?.length ?? 0;
  return !mayBeCode || controls > HEAD_BYTES * MOST_CONTROL_SHARE;
}

/** Every folder that holds one of the files, however far below, with "." first. */
export function foldersOf(paths: readonly string[]): string[] {
  const folders = new Set(["."]);
  for (const path of paths) for (let dir = dirname(path); !folders.has(dir); dir = dirname(dir)) folders.add(dir);
  return [...folders];
}

/** The paths that the .gitattributes files of `commit` mark as `linguist-generated`. */
async function markedGenerated(
  paths: readonly string[],
  commit: string,
  { repository, store }: ReviewContext,
): Promise<Set<string>> {
  const files = foldersOf(paths).filter((dir) => !dir.includes("\n")).map((dir) =>
    `${dir}/.gitattributes`.replace(/^\.\//, "")
  );
  const input = files.map((file) => `${commit}:${file}\n`).join("");
  const entries = (await git(repository.root, ["cat-file", "--batch-check=%(objecttype) %(objectname)"], { input }))
    .split("\n").flatMap((line, at) => line.startsWith("blob ") ? `100644 ${line}\t${files[at]}` : []);
  if (entries.length === 0) return new Set();

  // Git always reads a repository's info/attributes, so the question goes to an empty one.
  using scratch = store.scratch();
  const ask = await emptyRepository(scratch.path, repository, commit);
  await ask(["update-index", "-z", "--index-info"], entries);
  const fields = await ask(["check-attr", "--cached", "-z", "--stdin", "linguist-generated"], paths).catch(() => []);
  return new Set(fields.filter((_, at) => at % 3 === 0 && ["set", "true"].includes(fields[at + 2])));
}

/** The start of each named file, one character a byte, or "" where there is none. */
async function readHeads(dir: string, names: readonly (string | undefined)[]): Promise<string[]> {
  const decoder = new TextDecoder("latin1");
  const blobs = await readBlobs(dir, names.map((name) => name ?? ""), HEAD_BYTES);
  return blobs.map((blob) => decoder.decode(blob?.bytes));
}
