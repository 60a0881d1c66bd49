// Finds the version to diff from for a file that has no complete review.
import type { RepositoryContext } from "../../gate.ts";
import { git } from "../../git/run.ts";
import { forkPoint, readBranches, targetOf } from "../../github/branches.ts";
import { blobOf, fileChanges, parseRaw, type Version } from "../../git/changes.ts";
import { chainsFrom } from "../../review/ledger.ts";
import type { TrackedFile } from "./coverage.ts";
import type { ReviewTarget } from "./target.ts";

/** Each base costs a git call. Leaving one out can only make a review larger. */
const MOST_BASES = 32;

/** Drops the files that the remote already has, and takes the chain of each other file as far as reviews go. */
export async function extendChains(
  files: readonly TrackedFile[],
  target: ReviewTarget,
  context: RepositoryContext,
): Promise<TrackedFile[]> {
  const { root } = context.repository;
  const { bases, fork } = await publishedAncestors(root, target);
  const [atFork, ...atBases] = await Promise.all(
    [fork, ...bases].map(async (commit) =>
      new Map((commit ? await fileChanges(root, commit, target.tip) : []).map(({ path, before }) => [path, before]))
    ),
  );
  // A file that is as a published ancestor has it, such as one that came with a merge, is nothing new.
  const fresh = files.filter(({ path }) => atBases.every((versions) => versions.has(path)));
  const usable = await deltaStartTest(root, target, fresh);
  return fresh.map((file) => {
    const { path, after, history } = file;
    if (file.chain.at(-1) === after) return file;
    const starts = [...atBases.map((versions) => versions.get(path)!), file.before];
    // A review of the whole branch also covers the part of it that is still to be pushed.
    const chains = chainsFrom([...starts, atFork.get(path) ?? file.before], history);
    const last = history.findLast((change) => chains.has(change.after) && usable(change.after, change.branch));
    return { ...file, chain: chains.get(after) ?? chains.get(last?.after ?? starts[0])! };
  });
}

/** The newest ancestors of a pushed tip that a remote has, and the commit at which the tip left its base branch. */
async function publishedAncestors(
  dir: string,
  { branch, tip, bases }: ReviewTarget,
): Promise<{ bases: readonly string[]; fork?: string }> {
  if (!bases) return { bases: [] };
  const fork = await forkPoint(dir, targetOf(await readBranches(dir), branch), tip);
  const candidates = [...new Set([fork ?? [], bases].flat())].filter((commit) => commit !== tip).slice(0, MOST_BASES);
  if (candidates.length < 2) return { bases: candidates, fork };
  const newest = (await git(dir, ["merge-base", "--independent", ...candidates])).split("\n");
  return { bases: candidates.filter((commit) => newest.includes(commit)), fork };
}

/** Gives a test for whether a diff may start at a reviewed version: git still has it, and it is not another branch's work. */
async function deltaStartTest(
  dir: string,
  { branch, base, tip }: ReviewTarget,
  files: readonly TrackedFile[],
): Promise<(version: Version, reviewedOn: string) => boolean> {
  const blobs = files.flatMap(({ history }) => history.flatMap(({ after }) => blobOf(after) ?? []));
  if (blobs.length === 0) return () => false;
  const raw = ["--format=", "-z", "--raw", "--no-renames", "--no-abbrev", "--no-show-signature", "--no-relative"];
  const [history, kept] = await Promise.all([
    git(dir, ["log", ...raw, tip, ...base ? [`^${base}`] : [], "--"]),
    git(dir, ["cat-file", "--batch-check=%(objectname)"], { input: `${blobs.join("\n")}\n` }),
  ]);
  const committed = new Set(parseRaw(history).map(({ after }) => after));
  const present = new Set(kept.split("\n"));
  return (version, reviewedOn) =>
    present.has(blobOf(version) ?? "") && (reviewedOn === branch || committed.has(version));
}
