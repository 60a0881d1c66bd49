// Finds the uncommitted work that a call has lost. Work that was moved, stashed, committed or reformatted is not lost.
import { isCache, isDisposable, isIrreplaceable } from "../../core/disposable.ts";
import { isWithin, relative } from "../../core/paths.ts";
import { ABSENT, blobOf, type FileChange } from "../../git/changes.ts";
import { splitNul, tryGit } from "../../git/run.ts";
import { ifExists } from "../../marker/files.ts";
import { finish, spawn } from "../../process/spawn.ts";
import type { Target } from "../../shell/target.ts";
import { matchesWildcard } from "../../shell/wildcard.ts";
import type { Watch } from "./before.ts";
import { foldersAbove, ignoredAmong } from "./choose.ts";
import { effectOf, isEmpty, isLoss } from "./history.ts";
import { UNSAVED } from "./snapshot.ts";
import type { Vault } from "./vault.ts";

/** How many earlier positions of HEAD count as commits that the user can go back to. */
const RECENT_HEADS = 10;
/** Each of these files takes a run of git. */
const MOST_CONVERTED = 20;

export async function lostWork(vault: Vault, changes: readonly FileChange[], watch: Watch): Promise<FileChange[]> {
  const { root } = vault.repository;
  const stillThere = new Set(changes.map(({ after }) => blobOf(after)).filter((blob) => blob !== undefined));
  const newNames = new Set(changes.filter((each) => effectOf(each) === "created").map(({ path }) => stemOf(path)));
  const unforeseen = changes.filter((change) => {
    const { path, before, after } = change;
    const isMoved = stillThere.has(blobOf(before)!) || after === ABSENT && newNames.has(stemOf(path));
    return before !== ABSENT && !isEmpty(before) && !before.startsWith("120000") && !isCache(path) && !isMoved &&
      !watch.foreseen.some((target) => covers(target, `${root}/${path}`));
  });
  const reverted = await revertedByGit(vault, unforeseen.filter((each) => !isLoss(each) && !watch.reverts), watch.at);
  const work = await withoutGenerated(root, [...unforeseen.filter(isLoss), ...reverted]);
  return work.length > 0 ? await notInGit(vault, work) : [];
}

function covers({ base, glob }: Target, path: string): boolean {
  if (!isWithin(base, path)) return false;
  const pattern = glob.join("/").replaceAll("**/", "*");
  return glob.length === 0 || [pattern, `${pattern}/*`].some((each) => matchesWildcard(each, relative(base, path)));
}

/** A file that is moved and edited at once, as by a refactoring tool, keeps its name or changes only its extension. */
function stemOf(path: string): string {
  return path.replace(/^.*\//s, "").replace(/(?<=.)\.\w+$/s, "");
}

/**
 * The files that are back as git has them, after a call that wrote git's index. A formatter can have the same result,
 * but leaves the index alone.
 */
async function revertedByGit(vault: Vault, changes: readonly FileChange[], since: number): Promise<FileChange[]> {
  const { root, gitDir } = vault.repository;
  const indexTime = changes.length > 0 && ifExists(() => Deno.lstatSync(`${gitDir}/index`))?.mtime;
  if (!indexTime || Number(indexTime) < since) return [];
  // What the call has itself committed is new work, however much it rewrote.
  const old = await tryGit(root, ["rev-parse", "--verify", "-q", `HEAD@{${Math.floor(since / 1000) - 1} +0000}`]);
  const tree = splitNul(await tryGit(root, ["ls-tree", "-r", "-z", "--full-tree", old || "HEAD"]) ?? "");
  const committed = new Set(tree.map((record) => record.replace(/^\d+ \w+ /, "")));
  return changes.filter(({ path, before, after }) =>
    blobOf(before) !== blobOf(after) && committed.has(`${blobOf(after)}\t${path}`)
  );
}

/** An ignored file is work only when it is known to be irreplaceable, and build output only when git tracks some of it. */
async function withoutGenerated(root: string, changes: readonly FileChange[]): Promise<FileChange[]> {
  if (changes.length === 0) return [];
  const ignored = new Set(await ignoredAmong(root, changes.map(({ path }) => path)));
  const tracked = splitNul(await tryGit(root, ["ls-files", "-z"]) ?? "");
  const known = new Set([...tracked, ...tracked.filter(isDisposable).flatMap(foldersAbove)]);
  return changes.filter(({ path, before }) => {
    if (ignored.has(path)) return isIrreplaceable(path);
    if (before === UNSAVED && known.has(path)) return false;
    const output = foldersAbove(path).find(isDisposable);
    return output === undefined || known.has(output);
  });
}

/** The changes whose old content is in no recent commit, no branch's tip, no recent stash, and not in the index. */
async function notInGit(vault: Vault, changes: readonly FileChange[]): Promise<FileChange[]> {
  const { root } = vault.repository;
  const recent = (ref: string): Promise<string | undefined> =>
    tryGit(root, ["rev-list", "--walk-reflogs", "--parents", `--max-count=${RECENT_HEADS}`, ref, "--"]);
  const commits = (await Promise.all([recent("HEAD"), recent("refs/stash")])).join("\n").match(/\w+/g) ?? [];
  const flags = ["--objects", "--no-object-names", "--no-walk", "--missing=allow-any", "--ignore-missing"];
  const listed = await tryGit(root, [
    "rev-list",
    ...flags,
    "--indexed-objects",
    "--branches",
    "HEAD",
    ...commits,
    "--",
  ]);
  const kept = new Set(listed?.split("\n"));
  const lost = changes.filter(({ before }) => !kept.has(blobOf(before)!));

  // Git may hold a file with other line endings, or as a filter's output.
  const sample = lost.filter(({ before }) => before !== UNSAVED).slice(0, MOST_CONVERTED);
  const blobs = await vault.blobs(sample.map(({ before }) => blobOf(before)!));
  const converted = new Set<FileChange>();
  using scratch = vault.store.scratch();
  for (const change of sample) {
    const args = ["-c", `lfs.storage=${scratch.path}`, "-C", root, "hash-object", "--stdin", `--path=${change.path}`];
    const { stdout } = await finish(spawn("git", args, { input: blobs.get(blobOf(change.before)!) ?? "" }));
    if (stdout !== "" && kept.has(stdout.trim())) converted.add(change);
  }
  return converted.size === MOST_CONVERTED ? [] : lost.filter((change) => !converted.has(change));
}
