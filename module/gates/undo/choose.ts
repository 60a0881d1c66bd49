// Chooses which files a snapshot saves.
import { isDisposable, isIrreplaceable } from "../../core/disposable.ts";
import { runGit, splitNul } from "../../git/run.ts";
import { MOST_NEW_FILES } from "./limits.ts";
import type { FileInfo } from "./stat.ts";

/** The folders that hold `path`, outermost first, each ending in a slash. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
}

/** A test for whether a path is one of `paths`, or lies in a folder among them. */
export function coveredBy(paths: Iterable<string>): (path: string) => boolean {
  const all = new Set(paths);
  return (path) => all.size > 0 && (all.has(path) || foldersAbove(path).some((folder) => all.has(folder)));
}

/** Those of the paths that git ignores. A tracked file is not ignored, and neither is a folder that holds one. */
export async function ignoredAmong(root: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const input = paths.map((path) => `./${path}\0`).join("");
  const { stdout } = await runGit(root, ["check-ignore", "-z", "--stdin"], { input });
  return splitNul(stdout).map((path) => path.slice("./".length));
}

/** The ignored build output and caches among `paths`, as whole folders where git ignores those. */
export async function disposableAmong(root: string, paths: readonly string[]): Promise<string[]> {
  const named = paths.filter(isDisposable);
  const outermost = new Set(named.flatMap((path) => foldersAbove(path).find(isDisposable) ?? []));
  // A folder's name becomes a pattern, which cannot hold a line break.
  const folders = await ignoredAmong(root, [...outermost].filter((folder) => !/[\n\uFFFD]/.test(folder)));
  const isCovered = coveredBy(folders);
  return [...folders, ...await ignoredAmong(root, named.filter((path) => !isCovered(path)))];
}

/** The innermost folders that hold too many of these new files, so that the files around them are still saved. */
export function crowdedFolders(paths: readonly string[]): string[] {
  if (paths.length <= MOST_NEW_FILES) return [];
  const counts = new Map<string, number>();
  for (const folder of paths.flatMap(foldersAbove)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const crowded: string[] = [];
  for (const folder of [...counts.keys()].sort((a, b) => b.length - a.length)) {
    const count = counts.get(folder)!;
    if (count <= MOST_NEW_FILES || /[\n\uFFFD]/.test(folder)) continue;
    crowded.push(folder);
    for (const above of foldersAbove(folder)) counts.set(above, counts.get(above)! - count);
  }
  return crowded;
}

/** The files in the order in which they get room: what is known to be irreplaceable, then the smallest. */
export function byPriority(paths: readonly string[], infos: ReadonlyMap<string, FileInfo>): string[] {
  return paths.map((path) => ({ path, rank: Number(!isIrreplaceable(path)), bytes: infos.get(path)!.bytes }))
    .sort((a, b) => a.rank - b.rank || a.bytes - b.bytes).map(({ path }) => path);
}
