// Finds the work trees that a command line reaches.
import { dirname, isWithin, resolve } from "../core/paths.ts";
import type { Context } from "../gate.ts";
import type { Repository } from "../git/repository.ts";
import { changesNothing, writtenPaths } from "../shell/effects.ts";
import { placeOf } from "../shell/place.ts";
import { targetOf } from "../shell/target.ts";
import type { Invocation, Line } from "../shell/types.ts";
import type { Reach } from "./turn.ts";

/** The most folders that are looked up for one line: those that its commands name, and those that they run in. */
const MOST_NAMED_FOLDERS = 32;
const MOST_WORKING_FOLDERS = 200;

/** The work trees that a line's commands run in, change to or name, and whether it may write in each. */
export async function placeLine(
  line: Line,
  context: Context,
): Promise<{ readonly own: readonly Reach[]; readonly foreign: readonly Repository[] }> {
  const { repository: home } = context;
  const own = new Map<string, Reach>();
  const foreign = new Map<string, Repository>();
  const [named, working] = [new Set<string>(), new Set<string>()];
  for (const invocation of line.invocations.filter(({ remote }) => !remote)) {
    const writes = !changesNothing(invocation);
    const folders = foldersNamedBy(invocation, writes, home).filter((dir) => named.add(dir).size <= MOST_NAMED_FOLDERS);
    const runsIn = invocation.git?.workTree ?? placeOf(invocation);
    if (runsIn !== undefined && working.add(runsIn).size <= MOST_WORKING_FOLDERS) folders.push(runsIn);
    for (const dir of folders) {
      const repository = await context.findRepository(dir).catch(() => undefined);
      if (!repository || own.get(repository.root)?.writes) continue;
      if (repository.commonDir !== home?.commonDir) foreign.set(repository.root, repository);
      else {
        const place = repository.root === home.root ? context : await context.at(repository);
        own.set(repository.root, { context: place, writes: writes || undefined });
      }
    }
  }
  const written = line.invocations.flatMap((each) =>
    each.remote ? [] : writtenPaths(each).flatMap((word) => targetOf(word, each.cwd) ?? [])
  );
  const namedIn = (root: string): string[] => written.map(({ base }) => base).filter((path) => isWithin(root, path));
  return { own: [...own].map(([root, reach]) => ({ ...reach, named: namedIn(root) })), foreign: [...foreign.values()] };
}

/** Where a command may act apart from the folder that it runs in. */
function foldersNamedBy(invocation: Invocation, writes: boolean, home: Repository | undefined): string[] {
  const { program, git, cwd } = invocation;
  const staysHome = (path: string): boolean =>
    home !== undefined && cwd !== undefined && isWithin(home.root, cwd) && isWithin(home.root, path);
  const written = writtenPaths(invocation).flatMap((word) => targetOf(word, cwd) ?? [])
    .map(({ base, follows }) => !follows && staysHome(base) && base !== home?.root ? dirname(base) : base);
  if (/^(?:cd|pushd)$/.test(program)) return [...written, ...pathsIn(invocation).slice(-1)];
  // Any program may write what it is given, as in `prettier --write ../app` or `make -C app`.
  return [...written, ...writes && !git ? pathsIn(invocation).filter((path) => !staysHome(path)) : []];
}

/** The words of a command that could be paths, made absolute. For `--prefix=app` it is the value. */
function pathsIn({ name, args, cwd }: Invocation): string[] {
  return [...name?.text.match(/^\.*[^/]+\//) ? [name] : [], ...args].flatMap(({ text, known }) => {
    const path = text.replace(/^--?[\w-]+=/, "");
    const couldBePath = known && /^[^-][^\n:]{0,1000}$/.test(path) && (cwd !== undefined || path.startsWith("/"));
    return couldBePath ? resolve(cwd ?? "/", path) : [];
  });
}
