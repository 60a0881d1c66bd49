// A change as text for a model, with secrets masked and nothing cut off.
import type { RepositoryContext } from "../gate.ts";
import { git, spawnGit, splitNul } from "../git/run.ts";
import { scanText } from "../scan/scan.ts";
import { ABSENT, type FileChange } from "../git/changes.ts";
import type { Listed } from "./classify.ts";

/** The diff of some files, or a piece of one file's. A rename has both paths. */
export interface Patch {
  readonly paths: readonly string[];
  readonly text: string;
}

export interface Diff {
  /** One a file. */
  readonly patches: readonly Patch[];
  /** Lock, generated, binary and excluded files. */
  readonly listed: readonly Listed[];
}

/** About 40,000 tokens. */
const PART_LENGTH = 150_000;
const MAX_DIFF_LENGTH = 4 * 1024 * 1024;
const MOST_LISTED = 200;
const CONTEXT_LINES = 10;

export class DiffTooLarge extends Error {
  constructor() {
    super(`the diff is larger than ${MAX_DIFF_LENGTH >> 20} MB`);
  }
}

export function diffText({ patches, listed }: Diff): string {
  const names = listed.slice(0, MOST_LISTED).map(({ path, reason }) => `  ${JSON.stringify(path)} (${reason})\n`);
  if (listed.length > MOST_LISTED) names.push(`  and ${listed.length - MOST_LISTED} more\n`);
  const list = names.length > 0 ? `Also changed, and not shown:\n${names.join("")}\n` : "";
  return list + patches.map(({ text }) => text).join("");
}

/** The patch of each change. The pairs need not come from the same two commits. */
export async function patchesOf(changes: readonly FileChange[], context: RepositoryContext): Promise<Patch[]> {
  if (changes.length === 0) return [];
  const { root } = context.repository;
  const trees = await Promise.all([treeOf(changes, "before", context), treeOf(changes, "after", context)]);
  const compare = ["diff-tree", "-r", "--find-renames", "--ignore-submodules=none", ...trees];
  const [names, text] = await Promise.all([
    git(root, [...compare, "-z", "--name-status"]).then(splitNul),
    readDiff(root, [...compare, "--text", "--no-ext-diff", "--no-textconv", `--unified=${CONTEXT_LINES}`]),
  ]);
  const sections = text.split(/(?<=\n)(?=diff --git )/).filter(Boolean);
  const patches: Patch[] = [];
  while (names.length > 0) {
    const status = names.shift()!;
    // A change of type is shown as a removal and an addition.
    const shown = sections.splice(0, status === "T" ? 2 : 1).join("");
    const paths = names.splice(0, status.startsWith("R") ? 2 : 1);
    patches.push({ paths, text: masked(shown, paths[0]) });
  }
  const seen = new Set(patches.flatMap(({ paths, text }) => text ? paths : []));
  const lost = changes.find(({ path }) => !seen.has(path));
  if (lost) throw new Error(`Cannot show the change to "${lost.path}"`);
  return patches;
}

/** The secret scan judges added lines, but a removed or an unchanged one can hold a secret too. Lines keep their count. */
function masked(patch: string, path: string): string {
  let [text, at] = ["", 0];
  for (const { kind, start, end } of scanText(patch.replace(/^[-+]/gm, " "), { path })) {
    const lineStarts = patch.slice(start, end).match(/\n[-+ ]?/g) ?? [];
    text += `${patch.slice(at, start)}[redacted ${kind}]${lineStarts.join("")}`;
    at = end;
  }
  return text + patch.slice(at);
}

async function treeOf(
  changes: readonly FileChange[],
  side: "before" | "after",
  { store, repository }: RepositoryContext,
): Promise<string> {
  using scratch = store.scratch();
  const env = { GIT_INDEX_FILE: `${scratch.path}/index` };
  const quiet = ["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"];
  const input = changes.filter((each) => each[side] !== ABSENT).map((each) => `${each[side]}\t${each.path}\0`).join("");
  await git(repository.root, [...quiet, "update-index", "-z", "--index-info"], { env, input });
  return await git(repository.root, [...quiet, "write-tree"], { env });
}

async function readDiff(dir: string, args: readonly string[]): Promise<string> {
  const child = spawnGit(dir, args, { env: { GIT_DIFF_OPTS: "" } });
  const complaint = new Response(child.stderr).text();
  let text = "";
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.length > MAX_DIFF_LENGTH) break;
  }
  const [{ success }, stderr] = await Promise.all([child.status, complaint]);
  if (text.length > MAX_DIFF_LENGTH) throw new DiffTooLarge();
  if (!success) throw new Error(`Cannot run "git diff-tree" in "${dir}": ${stderr.trim()}`);
  return text;
}

/** Packs whole files into parts of about `length` characters. A file that is longer by itself goes in several. */
export function splitDiff(patches: readonly Patch[], length: number = PART_LENGTH): Patch[] {
  const parts: { paths: string[]; text: string }[] = [];
  for (const { paths, text } of patches.flatMap((patch) => piecesOf(patch, length))) {
    const last = parts.at(-1);
    if (last && last.text.length + text.length <= length) {
      last.paths.push(...paths);
      last.text += text;
    } else parts.push({ paths: [...paths], text });
  }
  return parts;
}

/** Cuts between lines where it can, and tells each later piece which file and line it starts in. */
function piecesOf({ paths, text }: Patch, length: number): Patch[] {
  const pieces: Patch[] = [];
  let line = 1;
  for (let start = 0; start < text.length;) {
    const room = text.slice(start, start + length);
    const piece = start + length < text.length && room.slice(0, room.lastIndexOf("\n") + 1) || room;
    const heading = start === 0 ? "" : `${text.slice(0, text.indexOf("\n"))}\n@@ continued at +${line} @@\n`;
    pieces.push({ paths, text: heading + piece });
    for (const each of piece.split("\n").slice(0, -1)) {
      const hunk = /^@@ -\S+ \+(\d+)/.exec(each);
      line = hunk ? Number(hunk[1]) : /^[-\\]/.test(each) ? line : line + 1;
    }
    start += piece.length;
  }
  return pieces;
}
