// Finds the work trees that an edit or a command reaches.
import { dirname, isWithin, resolve } from "../core/paths.ts";
import type { Context } from "../gate.ts";
import type { Repository } from "../git/repository.ts";
import type { MarkerKind } from "../marker/marker.ts";
import { worktreeId } from "../policy/state.ts";
import type { Invocation, Line } from "../shell/types.ts";
import type { Reach } from "./turn.ts";

/** The most folders that are looked up for one line, beyond those that its commands run in. */
const MOST_NAMED_FOLDERS = 32;
const MOST_FOLDERS = 256;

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

/** The work trees that a line's commands run in, change to or name, and whether it may write in each. */
export async function placeLine(
  line: Line,
  context: Context,
): Promise<{ readonly own: readonly Reach[]; readonly foreign: readonly Repository[] }> {
  const [{ changesNothing, writtenPaths }, { placeOf }] = [
    await import("../shell/effects.ts"),
    await import("../shell/place.ts"),
  ];
  const { repository: home } = context;
  const isInside = (path: string): boolean => home !== undefined && isWithin(home.root, path);
  const [runsIn, named] = [new Map<string, boolean>(), new Map<string, boolean>()];
  for (const invocation of line.invocations.filter(({ remote }) => !remote)) {
    const writes = !changesNothing(invocation);
    const note = (folders: Map<string, boolean>, dir?: string): unknown =>
      dir !== undefined && folders.set(dir, writes || folders.get(dir) === true);
    note(runsIn, invocation.git?.workTree ?? placeOf(invocation));
    const written = writtenPaths(invocation);
    for (const word of written) {
      const target = (await import("../shell/target.ts")).targetOf(word, invocation.cwd);
      note(named, target && (!target.follows && isInside(target.base) ? dirname(target.base) : target.base));
    }
    if (/^(?:cd|pushd)$/.test(invocation.program)) note(named, pathsIn(invocation).at(-1));
    // Any other program may write what it is given, as in `prettier --write ../app` or `make -C app`.
    else if (writes && !invocation.git) {
      for (const path of pathsIn(invocation)) if (!isInside(path)) note(named, path);
    }
  }

  const own = new Map<string, Reach>();
  const foreign: Repository[] = [];
  const folders = [...[...runsIn].slice(0, MOST_FOLDERS), ...[...named].slice(0, MOST_NAMED_FOLDERS)];
  for (const [dir, writes] of folders) {
    const repository = await context.findRepository(dir).catch(() => undefined);
    if (!repository) continue;
    if (repository.commonDir !== home?.commonDir) foreign.push(repository);
    else if (!own.get(repository.root)?.writes) {
      const place = repository.root === home.root ? context : await context.at(repository);
      own.set(repository.root, { context: place, writes: writes || undefined });
    }
  }
  return { own: [...own.values()], foreign };
}

/** The words of a command that could be paths, made absolute. For `--prefix=app` it is the value. */
function pathsIn({ name, args, cwd }: Invocation): string[] {
  return [...name?.text.match(/^\.*[^/]+\//) ? [name] : [], ...args].flatMap(({ text, known }) => {
    const path = text.replace(/^--?[\w-]+=/, "");
    const couldBePath = known && /^[^-][^\n:]{0,1000}$/.test(path) && (cwd !== undefined || path.startsWith("/"));
    return couldBePath ? resolve(cwd ?? "/", path) : [];
  });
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
