import type { Repository } from "../git/repository.ts";
import { worktreeId } from "../config/state.ts";
import type { MarkerKind } from "../marker/marker.ts";
import { dirname } from "../paths.ts";
import type { Context, RepositoryContext } from "./context.ts";
import { isForeign, type Run } from "./run.ts";

export interface Places {
  /** The files in each work tree of this run's clone. */
  readonly own: readonly { readonly context: RepositoryContext; readonly paths: readonly string[] }[];
  readonly foreign: readonly Repository[];
}

/** Sorts edited files by the repository that holds them. Files in none are left out. */
export async function placeFiles(paths: readonly string[], { context }: Run): Promise<Places> {
  const byRoot = new Map<string, { repository: Repository; paths: string[] }>();
  for (const path of paths) {
    const repository = await repositoryOf(dirname(path), context);
    if (repository) byRoot.getOrInsert(repository.root, { repository, paths: [] }).paths.push(path);
  }
  const own = [];
  const foreign = [];
  for (const { repository, paths } of byRoot.values()) {
    if (isForeign(repository, context)) foreign.push(repository);
    else if (repository.root !== context.repository?.root) own.push({ context: await context.at(repository), paths });
    else own.push({ context: context as RepositoryContext, paths });
  }
  return { own, foreign };
}

/** Folders that git has lately placed in a work tree, and not in a repository nested in it, each with when. */
const OWN_FOLDERS: MarkerKind<Readonly<Record<string, number>>> = { name: "own-folders" };
const REMEMBER_MS = 5 * 60_000;

/** An agent edits the same folders again and again, and asking git would be most of what each edit costs. */
async function repositoryOf(dir: string, context: Context): Promise<Repository | undefined> {
  const { repository, store } = context;
  if (!repository || dir === repository.root) return await context.findRepository(dir);
  const subject = worktreeId(repository);
  const known = Object.entries(store.read(OWN_FOLDERS, subject)?.data ?? {}).filter(([, at]) =>
    Date.now() - at < REMEMBER_MS
  );
  if (known.some(([folder]) => folder === dir)) return repository;
  const found = await context.findRepository(dir);
  if (found?.root === repository.root) {
    const data = Object.fromEntries([...known, [dir, Date.now()]]);
    store.attempt("remember a folder", () => store.write(OWN_FOLDERS, subject, { data }));
  }
  return found;
}
