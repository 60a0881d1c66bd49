// Chooses which untracked files a snapshot stores, so that their size makes it neither slow nor large.
import { shellQuote } from "../core/text.ts";
import { runProjectCommand } from "../process/alias.ts";
import { splitNul, tryGit } from "./run.ts";
import type { WorkTree } from "./snapshot.ts";

const SMALL_FILE_BYTES = 256 * 1024;
const MOST_FILE_BYTES = 8 * 1024 * 1024;
/** For all the files that are not small. */
const MOST_TOTAL_BYTES = 64 * 1024 * 1024;

const NOTE = "An untracked file that is large or unreadable. Its size in bytes and its last change:";
const SCRIPT = decodeURIComponent(new URL("./untracked.sh", import.meta.url).pathname);

export interface UntrackedFiles {
  /** The files to store as they are. */
  readonly stored: readonly string[];
  /** The large and unreadable files, each with the text to store in its place. */
  readonly notes: ReadonlyMap<string, string>;
}

/** Devices, fifos and sockets count as absent: a sandbox mounts /dev/null over files that do not exist outside it. */
export async function chooseUntracked(paths: readonly string[], workTree: WorkTree): Promise<UntrackedFiles> {
  const unusual = await unusualFiles(paths, workTree);
  const stored = paths.filter((path) => !unusual.has(path));
  const notes = new Map<string, string>();
  let total = 0;
  for (const [path, description] of unusual) {
    if (description === "special") continue;
    const bytes = parseInt(description);
    if (bytes <= MOST_FILE_BYTES && (total += bytes) <= MOST_TOTAL_BYTES) stored.push(path);
    else notes.set(path, `${NOTE} ${description}\n`);
  }
  return { stored, notes };
}

/** Whether the blob is at hand, and is a file's content and not the note that stands for a large one. */
export async function hasContent(root: string, blob: string): Promise<boolean> {
  const size = await tryGit(root, ["cat-file", "-s", blob]);
  if (size === undefined || Number(size) > 2 * NOTE.length) return size !== undefined;
  return !(await tryGit(root, ["cat-file", "blob", blob]))?.startsWith(NOTE);
}

/** The paths at which git can store what it finds. */
export async function withoutSpecialFiles(paths: readonly string[], workTree: WorkTree): Promise<string[]> {
  const unusual = await unusualFiles(paths, workTree);
  return paths.filter((path) => unusual.get(path) !== "special");
}

async function unusualFiles(paths: readonly string[], workTree: WorkTree): Promise<Map<string, string>> {
  const fields = await callScript(`unusual_files ${SMALL_FILE_BYTES}`, paths, workTree);
  const found = new Map<string, string>();
  for (let at = 0; at + 1 < fields.length; at += 2) {
    found.getOrInsert(fields[at].slice("./".length), fields[at + 1]);
  }
  return found;
}

/** Calls a function of untracked.sh on paths in the work tree, and gives the fields that it prints. */
export async function callScript(call: string, paths: readonly string[], workTree: WorkTree): Promise<string[]> {
  if (paths.length === 0) return [];
  const { repository: { root }, deadline } = workTree;
  const words = paths.map((path) => shellQuote(`./${path}`)).join(" ");
  // `find` fails when a file goes while it looks, which is no fault.
  const script = `. ${shellQuote(SCRIPT)} && { ${call} ${words} 2>/dev/null; true; }`;
  const { code, output } = await runProjectCommand(root, script, { deadline });
  if (code !== 0) throw new Error(`Cannot read the work tree "${root}": ${output.trim() || "it ran out of time"}`);
  return splitNul(output);
}
