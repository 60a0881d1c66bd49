import { dirname } from "../core/paths.ts";
import { excerpt } from "../core/text.ts";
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

const LOCATE = ["rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", "--show-toplevel"];
const IS_ABSENT = /cannot change to .*: (?:No such file|Not a directory|File name too long)/s;

/** The repository that holds `dir`, if git can open it. The folder need not exist yet. */
export async function findRepository(dir: string): Promise<Repository | undefined> {
  const { stdout, stderr } = await runGit(dir, LOCATE);
  const [commonDir, gitDir, root] = stdout.split("\n");
  if (commonDir && gitDir) {
    return { commonDir, gitDir, root: root || (gitDir.endsWith("/.git") ? dirname(gitDir) : gitDir) };
  }
  return dir !== "/" && IS_ABSENT.test(stderr) ? findRepository(dirname(dir)) : undefined;
}

/**
 * Why git cannot open a repository that is at or above `dir`; undefined when there is none. The search ends below
 * `outer`, the root of a repository that git can open.
 */
export async function whyUnreadable(dir: string, outer?: string): Promise<string | undefined> {
  const { stderr } = await runGit(dir, LOCATE);
  const complaint = excerpt(/^fatal: (.*)/m.exec(stderr)?.[1] ?? stderr, 300);
  if (!outer && !IS_ABSENT.test(stderr) && !complaint.startsWith("not a git repository (or any")) return complaint;
  // Git takes a `.git` that is damaged, private or beyond a ceiling for none.
  for (let folder = dir; folder !== outer && folder !== "/"; folder = dirname(folder)) {
    const entry = await runGit(`${folder}/.git`, ["version"]);
    if (entry.stderr.includes("Permission denied")) return `"${folder}/.git" belongs to another user`;
    if (entry.code === 0 && !outer) return IS_ABSENT.test(stderr) ? whyUnreadable(folder) : complaint;
  }
}

/** A git alias as it is defined at `dir`, also in a repository of another owner. Reading it runs no program. */
export async function readAlias(dir: string, name: string): Promise<string | undefined> {
  const { code, stdout, stderr } = await runGit(dir, ["-c", "safe.directory=*", "config", "--get", `alias.${name}`]);
  if (code === 0) return stdout.replace(/\n$/, "");
  return dir !== "/" && stderr !== "" ? readAlias(dirname(dir), name) : undefined;
}
