// The versions that a session's edits have taken each file through.
import type { RepositoryContext } from "../../../gate.ts";
import { blobsOf, NO_FILE } from "../../../git/worktree.ts";
import type { MarkerKind } from "../../../marker/marker.ts";

/** A file's blobs, oldest first. The first is what the agent found, and the agent alone made each of the others. */
export type Versions = readonly string[];

/** By session, and then by absolute path. The file that was edited last comes last. */
export const VERSIONS: MarkerKind<Readonly<Record<string, Versions>>> = { name: "own-edits" };

const MOST_FILES = 500;
const MOST_VERSIONS = 20;

/** Starts a file's versions afresh if someone else has changed it. A new file needs no record yet. */
export function recordBefore(paths: readonly string[], context: RepositoryContext): Promise<void> {
  return record(paths, context, (old, blob) => old.at(-1) === blob ? old : [blob]);
}

export function recordAfter(paths: readonly string[], context: RepositoryContext): Promise<void> {
  // When one file went and another came, the new one may hold the user's work under another name.
  return record(paths, context, (old, blob, all) => {
    if (all.length > 1 && all.includes(NO_FILE) && blob !== NO_FILE) return [blob];
    return old.at(-1) === blob ? old : [old[0], ...[...old.slice(1), blob].slice(-MOST_VERSIONS)];
  });
}

async function record(
  paths: readonly string[],
  { store, session, repository }: RepositoryContext,
  next: (old: Versions, blob: string, all: readonly string[]) => Versions,
): Promise<void> {
  if (paths.length === 0) return;
  const blobs = (await blobsOf(repository.root, paths)).map((blob) => blob ?? "unreadable");

  function changed(): { data: Record<string, Versions> } | undefined {
    const files = new Map(Object.entries(store.read(VERSIONS, session)?.data ?? {}));
    const updates = paths.flatMap((path, at) => {
      const old = files.get(path) ?? [NO_FILE];
      const versions = next(old, blobs[at], blobs);
      return versions === old ? [] : { path, versions };
    });
    for (const { path, versions } of updates) {
      files.delete(path);
      files.set(path, versions);
    }
    return updates.length > 0 ? { data: Object.fromEntries([...files].slice(-MOST_FILES)) } : undefined;
  }
  if (changed()) store.attempt("note an edit", () => store.update(VERSIONS, session, changed));
}
