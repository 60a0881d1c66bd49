import type { Config } from "../config.ts";
import type { Repository } from "../repository.ts";

/** Where a call of git runs. */
export interface Place {
  readonly dir: string;
  readonly gitDir?: string;
  readonly workTree?: string;
}

/** A path that differs from HEAD. Ignored files are none. */
export interface Change {
  /** From the top of the work tree. A nested repository or a submodule stands as one path. */
  readonly path: string;
  readonly untracked: boolean;
  /** The index holds content that HEAD does not. */
  readonly staged: boolean;
  /** The work tree holds content that the index does not. */
  readonly unstaged: boolean;
  /** The file is absent from the work tree. */
  readonly gone: boolean;
  readonly conflicted: boolean;
}

/** A ref that leads to a commit. */
export interface StoredRef {
  readonly commit: string;
  /** The id of an annotated tag. */
  readonly tag?: string;
  /** The ref that a symbolic ref points at. */
  readonly target?: string;
}

/** A question about the commits that would be left with no ref. */
export interface Abandonment {
  /** Revisions that lose their names. */
  readonly tips: readonly string[];
  /** The full names of the refs that go or move. */
  readonly refs: readonly string[];
  /** Revisions that gain a name. */
  readonly kept?: readonly string[];
}

/** What the guard and the simulation of a line may ask about this machine. `undefined` always means that git cannot tell. */
export interface Facts {
  /** The repository that holds `dir`, which need not exist. */
  repository(dir: string): Promise<Repository | undefined>;
  /** `dir` with its symlinks resolved, as far as it exists. */
  realDirectory(dir: string): Promise<string>;
  kind(path: string): Promise<"file" | "directory" | "missing">;
  /** The changes that match `pathspecs`, or all of them. */
  changes(place: Place, pathspecs?: readonly string[]): Promise<readonly Change[] | undefined>;
  /** Whether each pathspec matches a file in the index. */
  tracks(place: Place, pathspecs: readonly string[]): Promise<boolean>;
  ignores(place: Place, path: string): Promise<boolean>;
  /** What `git ls-files` lists with these arguments. Paths are taken literally. */
  listed(place: Place, args: readonly string[]): Promise<readonly string[] | undefined>;
  /** The text of a small file; undefined when it is missing, large or binary. */
  text(path: string): Promise<string | undefined>;
  /** What `git clean` would remove with these arguments. */
  cleanable(place: Place, args: readonly string[]): Promise<readonly string[] | undefined>;
  /** The paths that a revision holds. */
  files(place: Place, revision: string): Promise<readonly string[] | undefined>;
  /** The full name of the ref that a revision names; "HEAD" when that is detached, and "" for any other commit. */
  refName(place: Place, revision: string): Promise<string | undefined>;
  /** How many commits would leave every ref. */
  abandoned(place: Place, question: Abandonment): Promise<number | undefined>;
  /** Whether the refs that stay have all the changes of the one tip, as they do after a squash or a rebase. */
  isMerged(place: Place, question: Abandonment): Promise<boolean>;
  /** Whether the work tree or the current branch has all the changes of a stash. */
  isApplied(place: Place, stash: string): Promise<boolean>;
  /** How many commits no remote is known to have. */
  unpushed(place: Place): Promise<number | undefined>;
  /** The roots of the repository's work trees. */
  worktrees(place: Place): Promise<readonly string[]>;
  /** The paths of the submodules, from the top of the work tree. */
  submodules(place: Place): Promise<readonly string[]>;
  config(place: Place): Promise<Config>;
  /** The refs by their full names. */
  refs(place: Place): Promise<ReadonlyMap<string, StoredRef> | undefined>;
  /** The full name of the current branch, unless HEAD is detached, and its commit, unless it is unborn. */
  head(place: Place): Promise<{ readonly branch?: string; readonly commit?: string } | undefined>;
  /** The commit that a revision names. */
  commit(place: Place, revision: string): Promise<string | undefined>;
  /** The full name of the branch that a rebase in progress will end on. */
  rebasedBranch(place: Place): Promise<string | undefined>;
  /** The name of each remote's default branch, where the clone has recorded it. */
  defaultBranches(place: Place): Promise<ReadonlyMap<string, string>>;
}

/** How often one line may have git asked. It keeps a line of a thousand deletes well inside a hook's time limit. */
export const MOST_QUESTIONS = 600;

/** Thrown by `Facts` past `MOST_QUESTIONS`. */
export class TooManyQuestions extends Error {}
