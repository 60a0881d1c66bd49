import type { Repository } from "../git/repository.ts";
import { dirname } from "../paths.ts";
import type { RepositoryContext } from "./context.ts";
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
    const repository = await context.findRepository(dirname(path));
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
