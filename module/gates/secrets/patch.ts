// Streams git's patches, one hunk at a time.
import { spawnGit } from "../../git/run.ts";

/** The most patch text that one scan reads. */
export const MOST_PATCH_MB = 256;

export class TooLarge extends Error {}

export interface Hunk {
  /** The commit that it belongs to; "" between two trees. */
  readonly commit: string;
  readonly path: string;
  /** The number of the first of `lines` in the new file. */
  readonly firstLine: number;
  /** The new side: added lines, and a few unchanged ones around them. */
  readonly lines: string[];
  /** For each of `lines`, whether it is added. */
  readonly added: boolean[];
  /** The old side. */
  readonly oldLines: string[];
}

export interface Commits {
  readonly commits: readonly string[];
  /** Leaves out their changes outside this folder. */
  readonly folder?: string;
}

/** Plumbing and these flags, so that no configuration or attribute can hide or reshape a change. */
const DIFF =
  ("--no-replace-objects -c diff.suppressBlankEmpty=false diff-tree -r -p --text --no-ext-diff --no-textconv " +
    "--no-color --no-prefix --unified=3 --find-renames=100% --ignore-submodules").split(" ");

/** The hunks between two trees, or of each commit against its first parent. Throws `TooLarge` past the limit. */
export async function readHunks(
  dir: string,
  change: { readonly from: string; readonly to: string } | Commits,
  visit: (hunk: Hunk) => void,
): Promise<void> {
  const child = "commits" in change
    ? spawnGit(dir, [
      "--literal-pathspecs",
      ...DIFF,
      "--stdin",
      "--root",
      "--diff-merges=first-parent",
      "--",
      ...change.folder ? [change.folder] : [],
    ], {
      input: `${change.commits.join("\n")}\n`,
    })
    : spawnGit(dir, [...DIFF, change.from, change.to, "--"]);
  let commit = "";
  let path = "";
  let hunk: Hunk | undefined;

  function read(line: string): void {
    const mark = line[0];
    if (hunk && (mark === "+" || mark === " " || mark === "-")) {
      const text = line.slice(1);
      if (mark !== "+") hunk.oldLines.push(text);
      if (mark === "-") return;
      hunk.lines.push(text);
      hunk.added.push(mark === "+");
    } else if (mark !== "\\") {
      if (hunk) visit(hunk);
      hunk = undefined;
      if (mark === "@") {
        hunk = { commit, path, firstLine: Number(/\+(\d+)/.exec(line)![1]), lines: [], added: [], oldLines: [] };
      } else if (/^(?:\+\+\+|---) (?!\/dev\/null$)/.test(line)) path = unquote(line.slice("+++ ".length));
      else if (/^[0-9a-f]{40}/.test(line)) commit = line.split(" ")[0];
    }
  }

  const [, complaint, { success }] = await Promise.all([
    readLines(child.stdout, read),
    readAll(child.stderr),
    child.status,
  ]);
  if (!success) throw new Error(`Cannot read the changes in "${dir}": ${complaint.trim()}`);
  if (hunk) visit(hunk);
}

async function readLines(stream: ReadableStream<Uint8Array>, read: (line: string) => void): Promise<void> {
  const decoder = new TextDecoder();
  let size = 0;
  let rest = "";
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MOST_PATCH_MB * 1024 * 1024) throw new TooLarge();
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    lines.forEach(read);
  }
}

async function readAll(stream: ReadableStream<Uint8Array>): Promise<string> {
  let text = "";
  await readLines(stream, (line) => text += `${line}\n`);
  return text;
}

const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Git ends a name that holds a space with a tab, and quotes one that holds a control character as C would. */
function unquote(field: string): string {
  const name = field.replace(/\t$/, "");
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replace(
    /\\([0-7]{3}|.)/g,
    (_, code: string) => code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : ESCAPES[code] ?? code,
  );
}
