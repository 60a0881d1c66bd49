// The changes to protected files that the user has made, or has said yes to.
import type { Context, RepositoryContext } from "../../../gate.ts";
import { blobOf, type FileChange, fileChanges, type Version } from "../../../git/changes.ts";
import { hookChanges } from "../../../git/hook_rewrites.ts";
import { git, splitNul, tryGit } from "../../../git/run.ts";
import { sharedSnapshot, snapshotWorkTree } from "../../../git/snapshot.ts";
import type { MarkerKind } from "../../../marker/marker.ts";
import { type Allowed, allows, type Note } from "./calls.ts";
import { protects } from "./written.ts";

const ACCEPTED: MarkerKind<readonly FileChange[]> = { name: "protected-changes" };
const MOST_KEPT = 10_000;
/** Comparing lines takes a process for each change. */
const MOST_COMPARED = 100;

export function onlyProtected(changes: readonly FileChange[], { policy }: Context): FileChange[] {
  const isProtected = protects(policy);
  return changes.filter(({ path }) => isProtected(path));
}

export function accept(changes: readonly FileChange[], context: Context): void {
  const added = onlyProtected(changes, context);
  if (added.length === 0) return;
  context.store.update(ACCEPTED, "clone", (old) => {
    const all = new Map([...old?.data ?? [], ...added].map((each) => [each.before + each.after + each.path, each]));
    return { data: [...all.values()].slice(-MOST_KEPT) };
  });
}

/** The changes that the accepted ones, with `others`, neither add up to nor match line for line, as after a rebase. */
export async function notAccepted(
  changes: readonly FileChange[],
  others: readonly FileChange[],
  { store, repository }: RepositoryContext,
): Promise<FileChange[]> {
  const byPath = Map.groupBy(
    [...others, ...hookChanges(repository), ...store.read(ACCEPTED, "clone")?.data ?? []],
    ({ path }) => path,
  );
  let budget = MOST_COMPARED;

  async function changedLines({ before, after }: FileChange): Promise<string | undefined> {
    const [from, to] = [before, after].map(blobOf);
    if (!from || !to || before.slice(0, 6) !== after.slice(0, 6) || budget-- <= 0) return undefined;
    const patch = await tryGit(repository.root, [
      "diff",
      "-U0",
      "--no-color",
      "--no-ext-diff",
      "--no-textconv",
      from,
      to,
    ]);
    return patch?.split(/^@@.*/m).slice(1).join("").replace(/\n+/g, "\n");
  }

  async function isAccepted(change: FileChange): Promise<boolean> {
    const accepted = byPath.get(change.path) ?? [];
    if (leadsTo(accepted, change.before, change.after)) return true;
    // To make a change a second time is another change.
    const candidates = accepted.slice(-MOST_COMPARED).filter(({ after }) => !leadsTo(accepted, after, change.before));
    const lines = candidates.length > 0 && await changedLines(change);
    for (const each of lines ? candidates.reverse() : []) if (await changedLines(each) === lines) return true;
    return false;
  }

  const open: FileChange[] = [];
  for (const change of changes) if (!await isAccepted(change)) open.push(change);
  return open;
}

function leadsTo(changes: readonly FileChange[], from: Version, to: Version): boolean {
  const reached = new Set([from]);
  for (const version of reached) for (const { before, after } of changes) if (before === version) reached.add(after);
  return reached.has(to);
}

export async function beforeCall(allowed: Allowed, context: RepositoryContext): Promise<Note> {
  const { repository, repository: { root } } = context;
  const [{ head, tree }, unmerged] = await Promise.all([sharedSnapshot(context), git(root, ["ls-files", "-uz"])]);
  // Git wrote the markers of a conflict, so a yes to resolving it covers them.
  const conflicts = new Set(splitNul(unmerged).map((record) => record.slice(record.indexOf("\t") + 1)));
  const marked = conflicts.size === 0
    ? []
    : (await fileChanges(root, head, tree)).filter(({ path }) => conflicts.has(path) && allows(allowed, path));
  return { ...allowed, changes: [...allowed.changes ?? [], ...marked], repository, tree };
}

export async function afterCall(note: Note, context: RepositoryContext): Promise<void> {
  const made = await fileChanges(context.repository.root, note.tree, (await snapshotWorkTree(context)).tree);
  accept([...note.changes ?? [], ...made.filter(({ path }) => allows(note, path))], context);
}
