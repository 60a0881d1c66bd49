// Builds the diff that a model is shown, with secrets masked and nothing cut off.
import { ScratchIndex } from "../git/plan/scratch_index.ts";
import { git, spawnGit, splitNul } from "../git/run.ts";
import { scanText } from "../scan/scan.ts";
import { ABSENT, type FileChange } from "../git/changes.ts";
import type { Listed } from "./classify.ts";
import type { ReviewContext } from "./context.ts";

/** The diff of some files, or a piece of one file's. A rename has both paths. */
export interface Patch {
  readonly paths: readonly string[];
  readonly text: string;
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

/** The patches, after the names of the files that are only listed. */
export function diffText(patches: readonly Patch[], listed: readonly Listed[]): string {
  const names = listed.slice(0, MOST_LISTED).map(({ path, reason }) => `  ${JSON.stringify(path)} (${reason})\n`);
  if (listed.length > MOST_LISTED) names.push(`  and ${listed.length - MOST_LISTED} more\n`);
  const list = names.length > 0 ? `Also changed, and not shown:\n${names.join("")}\n` : "";
  return list + patches.map(({ text }) => text).join("");
}

/** The patch of each change. The versions need not come from the same two commits. */
export async function patchesOf(changes: readonly FileChange[], context: ReviewContext): Promise<Patch[]> {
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
    const patch = readable(shown);
    // The secret scan judges only added lines, but any line can hold a secret.
    patches.push({ paths, text: masked(patch, paths[0], patch.replace(/^[-+]/gm, " ")) });
  }
  const seen = new Set(patches.flatMap(({ paths, text }) => text ? paths : []));
  const lost = changes.find(({ path }) => !seen.has(path));
  if (lost) throw new Error(`Cannot show the change to "${lost.path}"`);
  return patches;
}

/** In UTF-16 every other byte of code is a NUL, which neither a model nor the secret scan reads through. */
function readable(patch: string): string {
  return /(?:[ -~]\0){8}/.test(patch) ? patch.replaceAll("\0", "") : patch;
}

/** Masks secrets and keeps the line numbers. They are looked for in `scanned`, which is as long as `original`. */
export function masked(original: string, path: string, scanned: string = original): string {
  let [text, at] = ["", 0];
  for (const { kind, start, end } of scanText(scanned, { path })) {
    const lineStarts = original.slice(start, end).match(/\n[-+ ]?/g) ?? [];
    text += `${original.slice(at, start)}[redacted ${kind}]${lineStarts.join("")}`;
    at = end;
  }
  return text + original.slice(at);
}

/** A tree that holds only these files, as they are on one side of their changes. */
export async function treeOf(
  changes: readonly FileChange[],
  side: "before" | "after",
  { store, repository }: ReviewContext,
): Promise<string> {
  using scratch = store.scratch();
  const index = new ScratchIndex(repository, `${scratch.path}/index`);
  const input = changes.filter((each) => each[side] !== ABSENT).map((each) => `${each[side]}\t${each.path}\0`).join("");
  const { code, stderr } = await index.run(["update-index", "-z", "--index-info"], { input });
  if (code !== 0) throw new Error(`Cannot build the diff: ${stderr.trim()}`);
  return (await index.writeTree())!;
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

/** Splits one patch, between lines where possible. Each later piece starts with its file and line number. */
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
