// Gives a scratch checkout the work tree's ignored files, such as `node_modules` and `.env`.
import { basename, dirname } from "../../core/paths.ts";
import type { RepositoryContext } from "../../gate.ts";
import { type Call, mentionOf, NotIsolated, requireIsolated } from "./isolation.ts";

/** The most that is copied. */
const MOST_FILES = 100_000;
const MOST_KILOBYTES = 1024 * 1024;

const DEPENDENCIES = /^(?:node_modules|vendor|\.?(?:v|virtual)?env|\.venv.*|\.(?:yarn|pnp.*|pixi|bundle)|deps|Pods)$/;
const SETTINGS = /^\.env(?:\.|rc|$)/;

/** An ignored file or folder. Its path is relative to the root, and starts with "./". */
export interface Ignored {
  readonly path: string;
  readonly isFolder: boolean;
}

interface Destination {
  /** The checkout. */
  readonly to: string;
  /** For content from before the agent's work, when that began. A newer file, such as a build, may hold that work. */
  readonly since: number | undefined;
  readonly call: Call;
}

/** Where the folders cannot be copied, the policy's `prepare` has to make them. Without one this throws `NotIsolated`. */
export async function copyIgnored(
  all: readonly Ignored[],
  destination: Destination,
  context: RepositoryContext,
): Promise<{ tooNew: string[]; needsPrepare: boolean }> {
  const { prepare } = context.policy;
  const changed = await changedPaths(all, destination, context);
  const { old = [], newer = [] } = Object.groupBy(all, ({ path }) => changed.has(path) ? "newer" : "old");
  const needed = newer.find((each) =>
    isDependency(each) ? !prepare : !each.isFolder && SETTINGS.test(basename(each.path))
  );
  if (needed) throw new NotIsolated(`${needed.path.slice("./".length)} has changed since`);

  const tooNew = newer.map(({ path }) => path);
  try {
    // `prepare` could take half an install for a whole one.
    await copy(newer.some(isDependency) ? old.filter((each) => !isDependency(each)) : old, destination, context);
    return { tooNew, needsPrepare: prepare !== undefined && newer.some(({ isFolder }) => isFolder) };
  } catch (error) {
    if (!prepare || !(error instanceof NotIsolated)) throw error;
    await destination.call(destination.to, ["for_paths", 'rm -rf "$@"', ...old.map(({ path }) => path)]);
  }
  await copy(old.filter(({ isFolder }) => !isFolder), destination, context);
  return { tooNew, needsPrepare: true };
}

function isDependency({ path, isFolder }: Ignored): boolean {
  return isFolder && path.split("/").some((name) => DEPENDENCIES.test(name));
}

async function changedPaths(
  all: readonly Ignored[],
  { since, call }: Destination,
  { repository, store }: RepositoryContext,
): Promise<Set<string>> {
  if (since === undefined || all.length === 0) return new Set();
  using scratch = store.scratch();
  Deno.utimeSync(scratch.path, new Date(since), new Date(since));
  return new Set(
    (await call(repository.root, ["changed_since", scratch.path, ...all.map(({ path }) => path)])).split("\n"),
  );
}

async function copy(
  some: readonly Ignored[],
  { to, since, call }: Destination,
  context: RepositoryContext,
): Promise<void> {
  const { root } = context.repository;
  const paths = some.map(({ path }) => path);
  if (await call(root, ["exceeds", `${MOST_FILES}`, `${MOST_KILOBYTES}`, ...paths]) === "yes\n") {
    throw new NotIsolated("the ignored files are too much to copy (over 1 GB or 100,000 files)");
  }
  if (since === undefined) await requireIsolated({ dir: root, paths, root }, call);
  await call(root, ...[...Map.groupBy(paths, dirname)].map(([into, group]) => ["copy", into, ...group]));
  if (since === undefined) return;
  // A run on earlier content never passes anything, so copies that were rewritten are good enough for it.
  await call(to, ["repoint", mentionOf(root), ...paths]);
  await requireIsolated({ dir: to, paths, root }, call);
}
