// Which commits leave when refs move on a remote.
import type { PlannedPush, RefUpdate, Target, Transfer } from "../outgoing.ts";
import type { Repository } from "../repository.ts";
import { git } from "../run.ts";
import { commitsNamed } from "./refs.ts";

/** What the remote already has. */
export interface Published {
  /** The remotes whose tracking refs count; "*" is all of them. */
  readonly remotes?: readonly string[];
  /** Further commits, such as a base. Those that this clone lacks are ignored. */
  readonly commits?: readonly string[];
}

/** A fork's `upstream` is where its history was published, so pushing that history to the fork reveals nothing. */
export function publishedOn(remote: string): Published {
  return { remotes: /^[\w.-]+(?:\/[\w.-]+)*$/.test(remote) ? [remote, "upstream"] : ["upstream"] };
}

export const NO_TRANSFER: Transfer = { updates: [], commits: [] };
export const UNKNOWN_TRANSFER: Transfer = { updates: undefined, commits: [] };

/** What a remote gets when its refs are set to `targets`. One walk of the history serves them all. */
export async function transferOf(
  repository: Repository,
  targets: readonly Target[],
  published: Published,
): Promise<Transfer> {
  if (targets.length === 0) return NO_TRANSFER;
  const input = [...targets.map(({ tip }) => tip), ...(published.commits ?? []).map((id) => `^${id}`), ""].join("\n");
  const remotes = (published.remotes ?? []).map((remote) => `--remotes=${remote}`);
  const walk = ["rev-list", "--date-order", "--parents", "--ignore-missing", "--stdin", "--not", ...remotes];
  const rows = (await git(repository.gitDir, ["--no-replace-objects", ...walk], { input })).match(/.+/g) ?? [];
  const parents = new Map(rows.map((row) => row.split(" ")).map(([id, ...rest]) => [id, rest]));
  const commits = [...parents.keys()];
  const contained = new Set([...parents.values()].flat());
  const hasBases = !contained.isSubsetOf(parents);

  const updates = new Map<string, RefUpdate>();
  // Where a branch and a tag share a commit, the branch gives the name. Notes hold no code to check.
  for (const { ref, tip } of targets.toSorted((a, b) => Number(isBranch(b)) - Number(isBranch(a)))) {
    if (!parents.has(tip) || contained.has(tip) || updates.has(tip) || ref.startsWith("refs/notes/")) continue;
    const reached = new Set(hasBases ? [tip] : []);
    for (const id of reached) for (const parent of parents.get(id) ?? []) reached.add(parent);
    const bases = await newestFirst(repository, [...reached.difference(parents)]);
    updates.set(tip, { ref, tip, bases, base: bases[0] });
  }
  return { updates: [...updates.values()], commits };
}

function isBranch({ ref }: Target): boolean {
  return ref.startsWith("refs/heads/");
}

/** Leaves out the ancestors of the others, since dates alone can tie or lie. */
async function newestFirst({ gitDir }: Repository, commits: readonly string[]): Promise<readonly string[]> {
  if (commits.length < 2) return commits;
  const independent = await git(gitDir, ["merge-base", "--independent", ...commits]);
  return (await git(gitDir, ["rev-list", "--no-walk", "--stdin"], { input: `${independent}\n` })).split("\n");
}

/** One line of a pre-push hook's input. */
export interface PushedRef {
  /** The name on the remote. */
  readonly ref: string;
  /** A commit or an annotated tag; all zeros for a deletion. */
  readonly id: string;
  /** What the remote has there now; all zeros for a new ref. */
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
  const tips = await commitsNamed(repository.gitDir, refs.map(({ id }) => id));
  for (const [at, { ref, id }] of refs.entries()) {
    const tip = tips[at];
    if (tip) targets.push({ ref, tip });
    if (tip && tip !== id) tags.push(id);
  }
  const published = { ...publishedOn(remote), commits: refs.flatMap(({ remoteId }) => remoteId ?? []) };
  return { kind: "push", repository, remote, targets, tags, ...await transferOf(repository, targets, published) };
}
