// The changes to protected files in commits and pushes.
import type { RepositoryContext } from "../../../gate.ts";
import { type FileChange, fileChanges, parseRaw } from "../../../git/changes.ts";
import type { Outgoing, RefUpdate } from "../../../git/outgoing.ts";
import { git, tryGit } from "../../../git/run.ts";
import { accept, notAccepted, onlyProtected } from "./accepted.ts";

/** The most commits that are read to learn what others have changed. */
const MOST_COMMITS = 1000;

/** What the newest commits, other than merges, change. `revisions` are read as by `git rev-list`. */
export async function changesOfCommits(
  root: string,
  revisions: readonly string[],
  ...more: string[]
): Promise<FileChange[]> {
  return await changesIn(root, await listCommits(root, revisions, [`--max-count=${MOST_COMMITS}`, ...more]));
}

/** Each commit with its parents. */
async function listCommits(root: string, revisions: readonly string[], args: readonly string[]): Promise<string[][]> {
  const input = revisions.map((each) => `${each}\n`).join("");
  const rows = await git(root, ["rev-list", "--parents", "--ignore-missing", "--stdin", ...args], { input });
  return rows.match(/.+/g)?.map((row) => row.split(" ")) ?? [];
}

async function changesIn(root: string, commits: readonly string[][]): Promise<FileChange[]> {
  const input = commits.map(([id]) => `${id}\n`).join("");
  const flags = [
    "--stdin",
    "-r",
    "-z",
    "--raw",
    "--root",
    "--no-commit-id",
    "--no-renames",
    "--ignore-submodules=none",
  ];
  return input ? parseRaw(await git(root, ["diff-tree", ...flags], { input })) : [];
}

/** The changes that are the agent's, and that have had no yes. */
export async function unacceptedIn(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<FileChange[]> {
  const { root } = context.repository;
  const between = async (from: string | undefined, to: string): Promise<FileChange[]> =>
    onlyProtected(await fileChanges(root, from, to), context);

  /** An amend, a rebase or a squash repeats the changes of published commits that `tip` does not contain. */
  async function openAmong(changes: readonly FileChange[], tip: string | undefined): Promise<FileChange[]> {
    const open = await notAccepted(changes, [], context);
    if (open.length === 0) return open;
    return await notAccepted(open, await changesOfCommits(root, tip ? [`^${tip}`] : [], "--remotes"), context);
  }

  /** Leaves out what a merge takes from its other parents. */
  async function ownIn(tree: string, [first, ...others]: readonly (string | undefined)[]): Promise<FileChange[]> {
    let changes = await between(first, tree);
    for (const other of changes.length > 0 ? others : []) {
      const fork = await tryGit(root, ["merge-base", first!, other!]);
      const differing = new Set((await between(other, tree)).map(({ path }) => path));
      changes = await notAccepted(
        changes.filter(({ path }) => differing.has(path)),
        await between(fork, other!),
        context,
      );
    }
    return changes;
  }

  /** What one of the new commits changed, and no later one undid. */
  async function inUpdate({ tip, base, bases }: RefUpdate): Promise<FileChange[]> {
    const overall = new Set((await notAccepted(await between(base, tip), [], context)).map(({ path }) => path));
    if (overall.size === 0) return [];
    const commits = await listCommits(root, [tip, ...bases.map((id) => `^${id}`)], [
      "--not",
      "--remotes",
      "FETCH_HEAD",
    ]);
    const changes = await changesIn(root, commits);
    for (const [id, ...parents] of commits) if (parents.length > 1) changes.push(...await ownIn(id, parents));
    return await openAmong(changes.filter(({ path }) => overall.has(path)), tip);
  }

  const open: FileChange[] = [];
  for (const each of outgoing) {
    if (each.kind === "commit") {
      const changes = await ownIn(each.likelyTree, [each.parent, ...each.merged ?? []]);
      open.push(...await openAmong(changes, each.parent));
    } else for (const update of each.updates ?? []) open.push(...await inUpdate(update));
  }
  return open;
}

/** Git runs commit-msg only after pre-commit has passed, so the commit is a person's, or has had its yes. */
export async function acceptCommit([commit]: readonly Outgoing[], context: RepositoryContext): Promise<void> {
  if (commit.kind !== "commit") return;
  const { root } = context.repository;
  accept(await fileChanges(root, await tryGit(root, ["rev-parse", "--verify", "HEAD"]), commit.likelyTree), context);
}
