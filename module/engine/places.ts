// Finds the work trees that an edit reaches.
import { dirname, isWithin } from "../core/paths.ts";
import type { Context } from "../gate.ts";
import type { Repository } from "../git/repository.ts";
import type { MarkerKind } from "../marker/marker.ts";
import { worktreeId } from "../policy/state.ts";

export interface Places {
  /** The files in each work tree of this hook's clone, and those that lie in no repository. */
  readonly own: readonly { readonly context: Context; readonly paths: readonly string[] }[];
  readonly foreign: readonly Repository[];
}

/** Sorts edited files by the repository that holds them. */
export async function placeFiles(paths: readonly string[], context: Context): Promise<Places> {
  const { repository: home, project, partial } = context;
  const own = new Map<string | undefined, { context: Context; paths: string[] }>();
  const foreign = new Map<string, Repository>();
  for (const path of paths) {
    let repository = await repositoryOf(dirname(path), context);
    if (repository && repository.commonDir !== home?.commonDir) {
      foreign.set(repository.root, repository);
      // A submodule has its own policy, and is still part of the project around it.
      if (!home || !isWithin(`${home.gitDir}/modules`, repository.commonDir)) continue;
      repository = home;
    }
    if (!repository && partial) continue;
    const place = repository && repository.root !== home?.root
      ? await context.at(repository)
      : { ...context, repository };
    own.getOrInsert(repository?.root, { context: { ...place, project, partial }, paths: [] }).paths.push(path);
  }
  return { own: [...own.values()], foreign: [...foreign.values()] };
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
