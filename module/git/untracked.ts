// Chooses which untracked files a snapshot stores, so that neither their number nor their size makes it slow or large.
import { basename } from "../core/paths.ts";
import { digest, shellQuote } from "../core/text.ts";
import { runProjectCommand } from "../process/alias.ts";
import { splitNul, tryGit } from "./run.ts";
import type { WorkTree } from "./snapshot.ts";

/** Of more untracked files than this, a snapshot stores a sample, and as many again that have changed lately. */
const MOST_FILES = 1000;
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
  /** Set when files are left out. It changes whenever one of them does. */
  readonly leftOut?: string;
}

/** Devices, fifos and sockets count as absent: a sandbox mounts /dev/null over files that do not exist outside it. */
export async function chooseUntracked(paths: readonly string[], workTree: WorkTree): Promise<UntrackedFiles> {
  const { kept, leftOut } = paths.length > MOST_FILES ? await thinOut(paths, workTree) : { kept: paths };
  const unusual = await unusualFiles(kept, workTree);
  const stored = kept.filter((path) => !unusual.has(path));
  const notes = new Map<string, string>();
  let total = 0;
  for (const [path, description] of unusual) {
    if (description === "special") continue;
    const bytes = parseInt(description);
    if (bytes <= MOST_FILE_BYTES && (total += bytes) <= MOST_TOTAL_BYTES) stored.push(path);
    else notes.set(path, `${NOTE} ${description}\n`);
  }
  return { stored, notes, leftOut };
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

/** Keeps a sample of the files, and those that have changed since the first snapshot that left any out. */
async function thinOut(
  paths: readonly string[],
  workTree: WorkTree,
): Promise<{ readonly kept: readonly string[]; readonly leftOut?: string }> {
  const { store, repository } = workTree;
  const sampled = sample(paths, MOST_FILES);
  const stampFile = `untracked-since/${basename(repository.gitDir)}.txt`;
  let since = store.readFile(stampFile);
  let changed: string[] = [];
  if (since !== undefined) {
    const folders = new Set(paths.map((path) => path.slice(0, path.lastIndexOf("/") + 1)));
    const found = await callScript(`changed_files ${shellQuote(store.filePath(stampFile))}`, [...folders], workTree);
    const newer = new Set(found.map((path) => path.slice("./".length).replace("//", "/")));
    if (newer.size > 0) changed = paths.filter((path) => newer.has(path));
  }
  if (since === undefined || changed.length > MOST_FILES) {
    [since, changed] = [new Date().toISOString(), []];
    store.writeFile(stampFile, since);
  }
  const names = await digest(paths.join("\n"));
  return { kept: [...new Set([...sampled, ...changed])], leftOut: `unchanged since ${since}, of the files ${names}` };
}

/**
 * At most `most` of the paths, which share their first `start` characters. Each folder and each file extension gets an
 * equal share, so that a new source file is not crowded out by a folder of dependencies beside it.
 */
function sample(paths: readonly string[], most: number, start: number = 0): readonly string[] {
  if (paths.length <= most) return paths;
  const groups = Map.groupBy(paths, (path) => {
    const slash = path.indexOf("/", start);
    const dot = path.lastIndexOf(".");
    return slash >= 0 ? path.slice(start, slash + 1) : dot > start ? path.slice(dot) : "";
  });
  const kept: string[] = [];
  let waiting = groups.size;
  for (const [name, group] of [...groups].sort((a, b) => a[1].length - b[1].length)) {
    const share = Math.floor((most - kept.length) / waiting--);
    if (share === 0) break;
    const isWhole = group.length <= share;
    kept.push(...isWhole ? group : name.endsWith("/") ? sample(group, share, start + name.length) : [group[0]]);
  }
  return kept.length > 0 ? kept : [paths[0]];
}

/** Calls a function of untracked.sh on paths in the work tree, and gives the fields that it prints. */
async function callScript(call: string, paths: readonly string[], workTree: WorkTree): Promise<string[]> {
  if (paths.length === 0) return [];
  const { repository: { root }, deadline } = workTree;
  const words = paths.map((path) => shellQuote(`./${path}`)).join(" ");
  // `find` fails when a file goes while it looks, which is no fault.
  const script = `. ${shellQuote(SCRIPT)} && { ${call} ${words} 2>/dev/null; true; }`;
  const { code, output } = await runProjectCommand(root, script, { deadline });
  if (code !== 0) throw new Error(`Cannot read the work tree "${root}": ${output.trim() || "it ran out of time"}`);
  return splitNul(output);
}
