// Ignored `.env` files are no part of a tree, but they can change a check's result.
import type { RepositoryContext } from "../../gate.ts";
import { splitNul, tryGit } from "../../git/run.ts";

const PATTERNS = ["*.env", ".env.*", ".envrc", ".dev.vars*"].map((name) => `:(glob)**/${name}`);
const MOST_FILES = 100;

const states = new WeakMap<RepositoryContext, Promise<string>>();

/** The names and hashes of the work tree's ignored `.env` files, as this call first saw them. */
export function envFilesState(context: RepositoryContext): Promise<string> {
  return states.getOrInsertComputed(context, ({ repository }) => readState(repository.root));
}

async function readState(root: string): Promise<string> {
  // `--directory` keeps git out of ignored folders, such as `node_modules`.
  const ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", ...PATTERNS];
  const listed = await tryGit(root, ignored, { env: { GIT_LITERAL_PATHSPECS: "0", GIT_NOGLOB_PATHSPECS: "0" } });
  const paths = splitNul(listed ?? "").filter((path) => !path.endsWith("/")).slice(0, MOST_FILES);
  if (paths.length === 0) return "";
  const hash = (some: readonly string[]): Promise<string | undefined> =>
    tryGit(root, ["hash-object", "--no-filters", "--", ...some]);
  // One link that leads nowhere makes git give up on all.
  return JSON.stringify([paths, await hash(paths) ?? await Promise.all(paths.map((path) => hash([path])))]);
}
