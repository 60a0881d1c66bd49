// The git objects that Harness makes lie in its own store, where the user's git never sees them.
import { makePrivateDir } from "../marker/files.ts";
import type { Repository } from "./repository.ts";

/** Commands that make objects and touch neither an index nor a ref. */
const WRITES_OBJECTS = /^(?:commit-tree|merge-tree|mktag|mktree)$/;
/** Commands that put objects into an index. The user's index must never name one of ours. */
const WRITES_INDEX = /^(?:add|apply|checkout|read-tree|reset|restore|rm|update-index|write-tree)$/;
/** Commands that would take one of our objects for the user's, and so not fetch it, or point a ref at it. */
const USERS_ONLY = /^(?:clone|commit|fetch|init|pull|push|stash|submodule|tag|update-ref)$/;

/** The repositories in use, by their root and by their git dir. */
const known = new Map<string, Repository>();

/** From now on, git commands in this repository's root or git dir write to our objects, and read them too. */
export function useOwnObjects(repository: Repository): void {
  for (const dir of [repository.root, repository.gitDir]) known.set(dir, repository);
}

export function isKnownGitDir(dir: string): boolean {
  return known.get(dir)?.gitDir === dir;
}

/** Stands in for the store while a `harness` command runs in a sandbox that cannot write the git dir. */
let temporaryDir: string | undefined;

function storeDir({ commonDir }: Repository): string {
  return `${commonDir}/harness/objects`;
}

/** The folder that our new objects go to. It is made if need be. */
export function writableObjectsDir(repository: Repository): string {
  const dir = storeDir(repository);
  try {
    makePrivateDir(`${dir}/pack`);
    Deno.utimeSync(dir, new Date(), new Date());
    return dir;
  } catch (error) {
    if (Deno.permissions.querySync({ name: "write" }).state !== "granted") throw error;
    if (temporaryDir === undefined) {
      const made = temporaryDir = Deno.makeTempDirSync({ prefix: "harness-objects-" });
      addEventListener("unload", () => Deno.removeSync(made, { recursive: true }));
    }
    return temporaryDir;
  }
}

/** The folders that hold a repository's objects, the user's first, as another repository's `info/alternates` lists them. */
export function objectDirs(repository: Repository): string[] {
  return [`${repository.commonDir}/objects`, ...[storeDir(repository), temporaryDir ?? []].flat().filter(isReadable)];
}

/** The variables that let a git command, which only reads, find our objects beside the user's. */
export function readingEnvironment(repository: Repository): Record<string, string> {
  return asAlternates(objectDirs(repository).slice(1));
}

/** The variables for one git command, where `args` start at the subcommand. Only a command that writes makes the folder. */
export function objectEnvironment(
  dir: string,
  args: readonly string[],
  env: Readonly<Record<string, string>> = {},
): Record<string, string> {
  const repository = known.get(env.GIT_DIR ?? dir);
  const [command] = args;
  const writesIndex = WRITES_INDEX.test(command);
  if (!repository || USERS_ONLY.test(command) || (writesIndex && !env.GIT_INDEX_FILE)) return {};
  const writes = writesIndex || WRITES_OBJECTS.test(command) || (command === "hash-object" && args.includes("-w"));
  if (!writes) return readingEnvironment(repository);
  const own = writableObjectsDir(repository);
  return { GIT_OBJECT_DIRECTORY: own, ...asAlternates(objectDirs(repository).filter((each) => each !== own)) };
}

/** Another clone's store lies outside a hook's grant, and counts as absent. */
function isReadable(dir: string): boolean {
  try {
    return Deno.statSync(dir).isDirectory;
  } catch {
    return false;
  }
}

/** Git splits the list at each colon outside double quotes. */
function asAlternates(dirs: readonly string[]): Record<string, string> {
  const list = dirs.map((dir) => dir.includes(":") ? `"${dir.replace(/["\\]/g, "\\$&")}"` : dir).join(":");
  return list ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: list } : {};
}
