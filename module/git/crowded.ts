// A crowded folder holds so many untracked files that even listing them at each snapshot would be slow. Snapshots skip
// it, apart from one file of each extension and the files that changed while the agent was at work.
import { basename } from "../core/paths.ts";
import { shellQuote } from "../core/text.ts";
import { git, splitNul } from "./run.ts";
import type { WorkTree } from "./snapshot.ts";
import { callScript } from "./untracked.ts";

/** The most untracked files that a snapshot takes from crowded folders, and the most from all others. */
const MOST_FILES = 1000;

/** The age of the file that holds this tells since when the folders' other files are unchanged. */
interface Crowded {
  /** Each ends with a slash, except for the root, which is "". */
  readonly folders: readonly string[];
  readonly kept: readonly string[];
  /** Differs whenever a skipped file may have changed. */
  readonly version: string;
}

export interface Listing {
  readonly paths: readonly string[];
  /** Set when files are skipped. It stands for their content. */
  readonly skipped?: string;
}

/** The untracked files that belong in a snapshot. */
export async function listUntracked(workTree: WorkTree): Promise<Listing> {
  const known = read(workTree);
  const folders = known?.folders ?? [];
  const excludes = folders.map((folder) => `--exclude=/${folder.replace(/[\\*?[]/g, "\\$&") || "*"}`);
  const [paths, isCurrent] = await Promise.all([
    untrackedFiles(workTree, excludes),
    !known || isStillCrowded(known, workTree),
  ]);
  if (isCurrent && paths.length <= MOST_FILES) return listing(paths, known);
  return known
    ? survey(await untrackedFiles(workTree), await changedFiles(known, workTree), workTree)
    : survey(paths, [], workTree);
}

/** Adds the files that have changed in crowded folders to later snapshots. It looks at every file there. */
export async function scanCrowded(workTree: WorkTree): Promise<void> {
  const known = read(workTree);
  const changed = known ? await changedFiles(known, workTree) : [];
  if (changed.length > 0) survey(await untrackedFiles(workTree), changed, workTree);
}

/** Makes the next scan pass over what has changed so far, which is not the agent's work. */
export function skipCrowdedChanges(workTree: WorkTree): void {
  const known = read(workTree);
  if (known) write(known, workTree);
}

export function hasCrowdedFolders(workTree: WorkTree): boolean {
  return read(workTree) !== undefined;
}

/** Works out afresh, from all the untracked files, which folders are crowded and what to keep of them. */
function survey(all: readonly string[], changed: readonly string[], workTree: WorkTree): Listing {
  const known = read(workTree);
  const folders = crowdedFolders(all, 0).folders;
  const wanted = new Set([...known?.kept ?? [], ...changed]);
  const [outside, kept, samples] = [[] as string[], [] as string[], new Map<string, string>()];
  for (const path of all) {
    const folder = folders.find((each) => path.startsWith(each));
    if (folder === undefined) outside.push(path);
    else if (wanted.has(path)) kept.push(path);
    else samples.getOrInsert(folder + extensionOf(path), path);
  }
  // A new sample from a folder that has some would look like the agent's work.
  const sampled = folders.filter((folder) =>
    known?.folders.includes(folder) && kept.some((path) => path.startsWith(folder))
  );
  kept.push(...samples.values().filter((path) => !sampled.some((folder) => path.startsWith(folder))));
  const crowded = write({ folders, kept: kept.slice(0, MOST_FILES) }, workTree);
  return listing(outside, folders.length > 0 ? crowded : undefined);
}

/** The deepest folders without which few enough of `paths` remain. The paths share their first `start` characters. */
function crowdedFolders(paths: readonly string[], start: number): { folders: string[]; remaining: number } {
  if (paths.length <= MOST_FILES) return { folders: [], remaining: paths.length };
  const found = { folders: [] as string[], remaining: 0 };
  for (const [end, group] of byFolder(paths, start)) {
    const { folders, remaining } = end < 0 ? { folders: [], remaining: group.length } : crowdedFolders(group, end);
    found.folders.push(...folders);
    found.remaining += remaining;
  }
  return found.remaining <= MOST_FILES ? found : { folders: [paths[0].slice(0, start)], remaining: 0 };
}

/** Runs of sorted paths in one subfolder, each with the length of that folder's path; -1 for a file in none. */
function* byFolder(paths: readonly string[], start: number): Generator<[number, readonly string[]]> {
  for (let from = 0, to = 1; from < paths.length; from = to++) {
    const folder = paths[from].slice(0, paths[from].indexOf("/", start) + 1);
    while (folder && paths[to]?.startsWith(folder)) to++;
    yield [folder.length || -1, paths.slice(from, to)];
  }
}

/** Dates and counters are no extensions, or each file would have its own. */
function extensionOf(path: string): string {
  return /\.[a-z]\w{0,9}$/i.exec(path)?.[0] ?? "";
}

function listing(paths: readonly string[], crowded: Crowded | undefined): Listing {
  return crowded ? { paths: [...paths, ...crowded.kept], skipped: crowded.version } : { paths };
}

/** A folder that has since been removed, ignored or added to git no longer has its kept files among the untracked. */
async function isStillCrowded({ folders, kept }: Crowded, workTree: WorkTree): Promise<boolean> {
  const probes = folders.flatMap((folder) => kept.find((path) => path.startsWith(folder)) ?? []);
  if (probes.length === 0) return false;
  return (await untrackedFiles(workTree, ["--", ...probes.map((path) => `:(literal)${path}`)])).length ===
    probes.length;
}

async function untrackedFiles({ repository }: WorkTree, args: readonly string[] = []): Promise<string[]> {
  const output = await git(repository.root, ["ls-files", "-z", "--others", "--exclude-standard", ...args]);
  // A folder in the list is a repository of its own.
  return splitNul(output).filter((path) => !path.endsWith("/"));
}

async function changedFiles({ folders }: Crowded, workTree: WorkTree): Promise<string[]> {
  const since = shellQuote(workTree.store.filePath(fileName(workTree)));
  const found = await callScript(`changed_files ${since}`, folders, workTree);
  return found.map((path) => path.replace("//", "/").slice("./".length));
}

function fileName({ repository }: WorkTree): string {
  return `crowded/${basename(repository.gitDir)}.json`;
}

function read(workTree: WorkTree): Crowded | undefined {
  const crowded: Crowded | undefined = JSON.parse(workTree.store.readFile(fileName(workTree)) ?? "null") ?? undefined;
  return crowded?.folders.length ? crowded : undefined;
}

function write({ folders, kept }: Omit<Crowded, "version">, workTree: WorkTree): Crowded {
  const crowded = { folders, kept, version: crypto.randomUUID() };
  workTree.store.attempt(
    "note crowded folders",
    () => workTree.store.writeFile(fileName(workTree), JSON.stringify(crowded)),
  );
  return crowded;
}
