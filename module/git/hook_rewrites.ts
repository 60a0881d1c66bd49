// What the project's own pre-commit hook has made of the agent's commits. A yes or a review holds for the result too.
import type { MarkerKind } from "../marker/marker.ts";
import { Store } from "../marker/store.ts";
import { type FileChange, fileChanges } from "./changes.ts";
import type { Repository } from "./repository.ts";

interface Rewrite {
  /** The tree that the agent set out to commit. */
  readonly tree: string;
  /** What the hook did to files of that commit. */
  readonly changes: readonly FileChange[];
}

/** The newest comes first. */
const REWRITES: MarkerKind<readonly Rewrite[]> = { name: "hook-rewrites" };
const MOST_KEPT = 50;
/** An approval is spent within minutes, so only the latest commits can be the ones that it was given for. */
const MOST_COMPARED = 3;

function rewritesIn({ commonDir }: Repository): readonly Rewrite[] {
  return new Store(`${commonDir}/harness`, "git").read(REWRITES, "clone")?.data ?? [];
}

export function recordRewrite(store: Store, rewrite: Rewrite): void {
  if (rewrite.changes.length === 0) return;
  store.update(REWRITES, "clone", (old) => ({ data: [rewrite, ...old?.data ?? []].slice(0, MOST_KEPT) }));
}

export function hookChanges(repository: Repository): FileChange[] {
  return rewritesIn(repository).flatMap(({ changes }) => changes);
}

/** A test for whether a change is the hook's doing. */
export function madeByHook(repository: Repository): (change: FileChange) => boolean {
  const keyOf = ({ path, before, after }: FileChange): string => `${before} ${after} ${path}`;
  const known = new Set(hookChanges(repository).map(keyOf));
  return (change) => known.has(keyOf(change));
}

/** The tree from which the hook made `tree`, in one run or several, or else `tree` itself. */
export async function treeBeforeHook(repository: Repository, tree: string): Promise<string> {
  const isHooks = madeByHook(repository);
  for (const rewrite of rewritesIn(repository).slice(0, MOST_COMPARED)) {
    const changes = await fileChanges(repository.root, rewrite.tree, tree).catch(() => undefined);
    if (changes?.every(isHooks)) tree = rewrite.tree;
  }
  return tree;
}
