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

export function ownObjectsDir({ commonDir }: Repository): string {
  return `${commonDir}/harness/objects`;
}

/** The folders that hold a repository's objects, ours included, as another repository's `info/alternates` lists them. */
export function objectDirs(repository: Repository): string[] {
  const own = ownObjectsDir(repository);
  return [`${repository.commonDir}/objects`, ...isReadable(own) ? [own] : []];
}

/** The variables that let a git command, which only reads, find our objects beside the user's. */
export function readingEnvironment(repository: Repository): Record<string, string> {
  const [, own] = objectDirs(repository);
  return own ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted(own) } : {};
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
  const own = ownObjectsDir(repository);
  makePrivateDir(`${own}/pack`);
  return { GIT_OBJECT_DIRECTORY: own, GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted(`${repository.commonDir}/objects`) };
}

/** Another clone's store lies outside a hook's grant, and counts as absent. */
function isReadable(dir: string): boolean {
  try {
    return Deno.statSync(dir).isDirectory;
  } catch {
    return false;
  }
}

/** Git splits a list of alternates at each colon outside double quotes. */
function quoted(path: string): string {
  return path.includes(":") ? `"${path.replace(/["\\]/g, "\\$&")}"` : path;
}
