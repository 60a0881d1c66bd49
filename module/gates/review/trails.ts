// For files that no review plainly covers: what else the other side has, and the last version that a reviewer saw.
import type { RepositoryContext } from "../../gate.ts";
import { git } from "../../git/run.ts";
import { forkPoint, readBranches, targetOf } from "../../github/branches.ts";
import { blobOf, fileChanges, parseRaw, type Version } from "../../git/changes.ts";
import { trailsFrom } from "../../review/ledger.ts";
import type { TrackedFile } from "./coverage.ts";
import type { Subject } from "./subject.ts";

/** More published parents than any branch has that was merged into by hand. */
const MOST_BASES = 32;

export async function traceFurther(
  files: readonly TrackedFile[],
  subject: Subject,
  context: RepositoryContext,
): Promise<TrackedFile[]> {
  const { root } = context.repository;
  const { bases, fork } = await publishedAncestors(root, subject);
  const [atFork, ...atBases] = await Promise.all(
    [fork, ...bases].map(async (commit) =>
      new Map((commit ? await fileChanges(root, commit, subject.tip) : []).map(({ path, before }) => [path, before]))
    ),
  );
  // A file that is as a published ancestor has it, such as one that came with a merge, is nothing new.
  const fresh = files.filter(({ path }) => atBases.every((versions) => versions.has(path)));
  const usable = await lineage(root, subject, fresh);
  return fresh.map((file) => {
    const { path, after, steps } = file;
    if (file.trail.at(-1) === after) return file;
    const starts = [...atBases.map((versions) => versions.get(path)!), file.before];
    // A review of the whole branch also covers the part of it that is still to be pushed.
    const trails = trailsFrom([...starts, atFork.get(path) ?? file.before], steps);
    const last = steps.findLast((step) => trails.has(step.after) && usable(step.after, step.branch));
    return { ...file, trail: trails.get(after) ?? trails.get(last?.after ?? starts[0])! };
  });
}

/** For a push: the newest ancestors that a remote has, and where it left the branch that it is meant for. */
async function publishedAncestors(
  dir: string,
  { branch, tip, base, commits }: Subject,
): Promise<{ bases: readonly string[]; fork?: string }> {
  if (!commits) return { bases: [] };
  const [fork, parents] = await Promise.all([
    readBranches(dir).then((branches) => forkPoint(dir, targetOf(branches, branch), tip)),
    git(dir, ["rev-list", "--no-walk", "--parents", "--stdin"], { input: `${[tip, ...commits].join("\n")}\n` }),
  ]);
  const outside = new Set([fork ?? [], base ?? [], parents.split(/\s+/)].flat()).difference(new Set([tip, ...commits]));
  const candidates = [...new Set([fork ?? [], ...outside].flat())].slice(0, MOST_BASES);
  if (candidates.length < 2) return { bases: candidates, fork };
  const newest = (await git(dir, ["merge-base", "--independent", ...candidates])).split("\n");
  return { bases: candidates.filter((commit) => newest.includes(commit)), fork };
}

/** Whether a reviewed version makes a good start for a delta: git still has it, and it is no other branch's work. */
async function lineage(
  dir: string,
  { branch, base, tip }: Subject,
  files: readonly TrackedFile[],
): Promise<(version: Version, reviewedOn: string) => boolean> {
  const blobs = files.flatMap(({ steps }) => steps.flatMap(({ after }) => blobOf(after) ?? []));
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
