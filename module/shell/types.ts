/** One argument, after quote removal and every expansion that can be worked out from the line. */
export interface Word {
  /** The value. Parts that only running the line would reveal stand as their source text. */
  readonly text: string;
  /** False when some part of the value is only known at run time. */
  readonly known: boolean;
  /** Holds unquoted wildcards, which the shell will match against files. */
  readonly glob?: boolean;
  /** Set on a glob that matches no folder, such as zsh's `*(.)`. */
  readonly onlyFiles?: boolean;
  /** For an unknown word: the known text before its first unknown part, such as "/tmp/run-" in `/tmp/run-$n`. */
  readonly prefix?: string;
  /** For a word that stands for each path that another command lists (`find -exec`, `xargs`, `for f in $(…)`). */
  readonly listedBy?: Invocation;
  /** For an unknown word: each part of `text` that is the output of a command on the line, in order. */
  readonly outputs?: readonly { readonly source: string; readonly listedBy: Invocation }[];
}

export interface Redirect {
  readonly mode: "read" | "truncate" | "append";
  readonly target: Word;
}

/** A call of git, with its global options taken off and its aliases expanded. */
export interface GitCall {
  /** The subcommand, or "" when there is none or it cannot be known. */
  readonly command: string;
  readonly args: readonly Word[];
  /** Where git runs, after `-C`. */
  readonly dir: string | undefined;
  /** Absolute, from `--git-dir` or `GIT_DIR`; likewise `workTree`. */
  readonly gitDir?: string;
  readonly workTree?: string;
  /** From `-c`, `--config-env` and `GIT_CONFIG_*`, with section and key in lower case. */
  readonly config: ReadonlyMap<string, string>;
}

/** One program that the line would run. A wrapper appears too, ahead of what it runs. */
export interface Invocation {
  /**
   * The bare name in lower case, without folder or `.exe`; "" for a redirect alone or a name that cannot be known.
   * "{" carries the redirects of a group, a loop or a function call.
   */
  readonly program: string;
  /** The command word as the line gives it, such as `./bin/deploy` or `$EDITOR`. Absent for a redirect alone. */
  readonly name?: Word;
  readonly args: readonly Word[];
  /** Absolute and normalised, or undefined when it cannot be known. */
  readonly cwd: string | undefined;
  /** Variables that the line itself puts in this program's environment. */
  readonly env: ReadonlyMap<string, Word>;
  /** A wrapper keeps its own. The files that inline code opens for writing count as its interpreter's redirects. */
  readonly redirects: readonly Redirect[];
  /** Text that the line feeds it: a heredoc, a here-string or a pipe. Output that cannot be known has `listedBy`. */
  readonly stdin?: Word;
  /** Set when a pipe, a substitution or a file takes its output, so that whoever runs the line does not see it. */
  readonly unseen?: boolean;
  /** The wrappers that it runs under, outermost first, such as ["sudo", "bash"]. */
  readonly via: readonly string[];
  /** Set when it runs elsewhere, so that paths and repositories on this machine say nothing about it. */
  readonly remote?: "host" | "container";
  /** Set on a program that only runs other invocations on the line, such as `env` or `sh -c`. */
  readonly wrapper?: boolean;
  readonly git?: GitCall;
  /** For a call of git: the earlier ones that `&&` joins it to, which must succeed for it to run. */
  readonly needs?: readonly GitCall[];
  /** The paths that a test has just found missing, as in `[ -f .env ] || …`. */
  readonly absent?: readonly string[];
  /** What runs in the stored scripts that it starts: a shell script, a package's script or a recipe of make. */
  readonly inside?: readonly Invocation[];
  /** For an invocation in another's `inside`: the script that it stands in, as a person would name it. */
  readonly script?: string;
}

/** What a command line would run, in order. */
export interface Line {
  readonly invocations: readonly Invocation[];
  /** Set when the line passes a size or nesting limit, so that `invocations` is incomplete. It names the limit. */
  readonly overLimit?: string;
}

/** The surroundings in which a line starts. */
export interface ShellContext {
  readonly cwd: string;
  readonly home: string;
  /** The value of `TMPDIR`, if set. */
  readonly tmpdir?: string;
  /** The language of the line itself. Default: "posix". */
  readonly dialect?: "posix" | "powershell";
  /** Set when a "posix" line may be run by zsh as well as by bash. Where the two differ, both readings count. */
  readonly mayBeZsh?: boolean;
  /** The root of the work tree that holds `dir`. */
  readonly repositoryRoot?: (dir: string) => Promise<string | undefined>;
  /** Whether a directory exists. Asked only of a `cd` whose failure the line ignores, with a delete still to come. */
  readonly isDirectory?: (path: string) => Promise<boolean>;
  /** The text of a script, a manifest or a Makefile; undefined for anything else. Without it, no script is looked into. */
  readonly readScript?: (path: string) => Promise<string | undefined>;
  /** The files that git tracks below a directory, relative to it. Asked only to find a monorepo's packages. */
  readonly trackedFiles?: (dir: string) => Promise<readonly string[] | undefined>;
  /** The configured alias for a word that is no git command. */
  readonly gitAlias?: (dir: string, name: string) => Promise<string | undefined>;
  /** gh's configured aliases, for a call with these variables. Asked only for a word that is no gh command. */
  readonly ghAliases?: (env: ReadonlyMap<string, Word>) => Promise<ReadonlyMap<string, string>>;
}
