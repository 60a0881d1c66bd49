import { dirname } from "../core/paths.ts";
import { runGit } from "./run.ts";

/** Where a repository lives. Paths are absolute, with symlinks resolved. */
export interface Repository {
  /** The top of this work tree; the git dir when the repository is bare. */
  readonly root: string;
  /** This work tree's own git dir. */
  readonly gitDir: string;
  /** The git dir that all its work trees share. */
  readonly commonDir: string;
}

/** The repository that holds `dir`. The folder need not exist yet. */
export async function findRepository(dir: string): Promise<Repository | undefined> {
  const { stdout, stderr } = await runGit(dir, [
    "rev-parse",
    "--path-format=absolute",
    "--git-common-dir",
    "--git-dir",
    "--show-toplevel",
  ]);
  const [commonDir, gitDir, root] = stdout.split("\n");
  if (commonDir && gitDir) {
    return { commonDir, gitDir, root: root || (gitDir.endsWith("/.git") ? dirname(gitDir) : gitDir) };
  }
  return dir !== "/" && stderr.includes("cannot change to") ? findRepository(dirname(dir)) : undefined;
}
