// Chooses the change that a gate's agent is shown.
import type { RepositoryContext } from "../../gate.ts";
import { git } from "../../git/run.ts";
import { snapshotWorkTree } from "../../git/snapshot.ts";
import { ABSENT, blobOf, type FileChange, fileChanges } from "../../git/changes.ts";
import { forkPoint, readBranches, remoteTip, targetOf } from "../../github/branches.ts";
import { sortByContent, sortByName } from "../../review/classify.ts";
import { diffText, DiffTooLarge, patchesOf } from "../../review/diff.ts";
import { maskSecrets } from "../../scan/mask.ts";
import type { Step } from "./resolve.ts";
import type { Position } from "./position.ts";

export async function diffOf(
  { run }: Position,
  gate: Step,
  pr: string | undefined,
  context: RepositoryContext,
): Promise<string> {
  if (pr !== undefined) {
    return maskSecrets(await (await import("../../github/tickets.ts")).pullRequestDiff(pr, context));
  }
  if (gate.entry) return "";
  return await describe(run.changes, context).catch(async (error) => {
    if (error instanceof DiffTooLarge) throw error;
    return await describe(await restored(run.changes, context), context);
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
  const { root } = context.repository;
  const branches = await readBranches(root);
  const onRemote = remoteTip(branches, branches.current) ?? targetOf(branches, branches.current);
  const named = sortByName(changes, context.policy.review?.exclude);
  const { sent, listed } = await sortByContent(named.sent, await forkPoint(root, onRemote, "HEAD"), context);
  return diffText(await patchesOf(sent, context), [...named.listed, ...listed]);
}
