// Which commits leave when refs move on a remote.
import type { PlannedPush, RefUpdate } from "../outgoing.ts";
import type { Repository } from "../repository.ts";
import { git } from "../run.ts";
import { commitNamed } from "./refs.ts";

/** A ref on the other side, and the commit that it is to get. */
export interface Target {
  readonly ref: string;
  readonly tip: string;
}

/** What the other side already has. */
export interface Known {
  /** The remotes whose tracking refs count; "*" is all of them. */
  readonly remotes?: readonly string[];
  /** Further commits, such as a base. Those that this clone lacks are passed over. */
  readonly commits?: readonly string[];
}

/** A fork's `upstream` is where its history was published, so pushing that history to the fork reveals nothing. */
export function knownTo(remote: string): Known {
  return { remotes: /^[\w.-]+(?:\/[\w.-]+)*$/.test(remote) ? [remote, "upstream"] : ["upstream"] };
}

/** The targets that bring something new. One walk of the history serves them all. */
export async function refUpdates(
  repository: Repository,
  targets: readonly Target[],
  known: Known,
): Promise<RefUpdate[]> {
  if (targets.length === 0) return [];
  const input = [...targets.map(({ tip }) => tip), ...(known.commits ?? []).map((id) => `^${id}`), ""].join("\n");
  const remotes = (known.remotes ?? []).map((remote) => `--remotes=${remote}`);
  const walk = ["rev-list", "--date-order", "--parents", "--ignore-missing", "--stdin", "--not", ...remotes];
  const rows = (await git(repository.gitDir, ["--no-replace-objects", ...walk], { input })).split("\n");
  const parents = new Map(rows.map((row) => row.split(" ")).map(([id, ...rest]) => [id, rest]));

  const updates: RefUpdate[] = [];
  for (const { ref, tip } of targets.filter(({ tip }) => parents.has(tip))) {
    const reached = new Set([tip]);
    for (const id of reached) for (const parent of parents.get(id) ?? []) reached.add(parent);
    const commits = [...parents.keys()].filter((id) => reached.has(id));
    updates.push({ ref, tip, commits, base: await newest(repository, [...reached].filter((id) => !parents.has(id))) });
  }
  return updates;
}

async function newest({ gitDir }: Repository, commits: readonly string[]): Promise<string | undefined> {
  if (commits.length < 2) return commits[0];
  // Dates alone can tie or lie, so ancestors of the others go first.
  const independent = await git(gitDir, ["merge-base", "--independent", ...commits]);
  return git(gitDir, ["rev-list", "--max-count=1", "--stdin"], { input: `${independent}\n` });
}

/** One line of a pre-push hook's input. */
export interface PushedRef {
  /** The name on the other side. */
  readonly ref: string;
  /** A commit or an annotated tag; all zeros for a deletion. */
  readonly id: string;
  /** What the other side has there now; all zeros for a new ref. */
  readonly remoteId?: string;
}

/** The push that git describes to a pre-push hook. */
export async function describedPush(
  repository: Repository,
  remote: string,
  refs: readonly PushedRef[],
): Promise<PlannedPush> {
  const targets: Target[] = [];
  const tags: string[] = [];
  for (const { ref, id } of refs) {
    const tip = await commitNamed(repository.gitDir, id);
    if (tip) targets.push({ ref, tip });
    if (tip && tip !== id) tags.push(id);
  }
  const known = { ...knownTo(remote), commits: refs.flatMap(({ remoteId }) => remoteId ?? []) };
  return { kind: "push", repository, remote, tags, updates: await refUpdates(repository, targets, known) };
}
