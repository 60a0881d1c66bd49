// Chooses the change that a gate's agent is shown.
import type { RepositoryContext } from "../../gate.ts";
import { git } from "../../git/run.ts";
import { snapshotWorkTree } from "../../git/snapshot.ts";
import { ABSENT, blobOf, type FileChange, fileChanges } from "../../git/changes.ts";
import { forkPoint, readBranches, remoteTip, targetOf } from "../../github/branches.ts";
import { sortByContent, sortByName, type Sorted } from "../../review/classify.ts";
import { diffText, DiffTooLarge, patchesOf } from "../../review/diff.ts";
import { maskSecrets } from "../../scan/mask.ts";

export async function pullRequestDiffOf(pr: string, context: RepositoryContext): Promise<string> {
  return maskSecrets(await (await import("../../github/tickets.ts")).pullRequestDiff(pr, context));
}

export async function diffOf(changes: readonly FileChange[], context: RepositoryContext): Promise<string> {
  return await describe(changes, context).catch(async (error) => {
    if (error instanceof DiffTooLarge) throw error;
    return await describe(await restored(changes, context), context);
  });
}

/** Replaces versions that have been pruned: a snapshot writes the new ones again, and HEAD's stand in for the old. */
async function restored(changes: readonly FileChange[], context: RepositoryContext): Promise<FileChange[]> {
  const { root } = context.repository;
  const { head, tree } = await snapshotWorkTree(context);
  const inHead = new Map((await fileChanges(root, head, tree)).map(({ path, before }) => [path, before]));
  const input = changes.map(({ before }) => `${blobOf(before) ?? tree}\n`).join("");
  const found = (await git(root, ["cat-file", "--batch-check"], { input })).split("\n");
  return changes.map((change, at) =>
    found[at].endsWith("missing") ? { ...change, before: inHead.get(change.path) ?? ABSENT } : change
  );
}

async function describe(changes: readonly FileChange[], context: RepositoryContext): Promise<string> {
  const { sent, listed } = await sortForReview(changes, context);
  return diffText(await patchesOf(sent, context), listed);
}

/** The changes whose content a model is shown, and those that are only named. */
export async function sortForReview(changes: readonly FileChange[], context: RepositoryContext): Promise<Sorted> {
  const named = sortByName(changes, context.policy.review?.exclude);
  const { sent, listed } = await sortByContent(named.sent, await publishedBase(context), context);
  return { sent, listed: [...named.listed, ...listed] };
}

/** The newest ancestor of HEAD that the remote has. */
export async function publishedBase({ repository: { root } }: RepositoryContext): Promise<string | undefined> {
  const branches = await readBranches(root);
  return await forkPoint(root, remoteTip(branches, branches.current) ?? targetOf(branches, branches.current), "HEAD");
}
