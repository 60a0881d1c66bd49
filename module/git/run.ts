import { finish, type Finished, spawn, type SpawnOptions } from "../process/spawn.ts";
import { isKnownGitDir, objectEnvironment } from "./objects.ts";

export type GitOptions = Pick<SpawnOptions, "env" | "input">;

const ENVIRONMENT = {
  // A question must not rewrite the user's index.
  GIT_OPTIONAL_LOCKS: "0",
  // A push sends the real objects, whatever `git replace` shows in their place.
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_TERMINAL_PROMPT: "0",
  LC_ALL: "C",
};

/** Starts git in `dir`. Variables in `options.env` win over those that it sets itself. */
export function spawnGit(dir: string, args: readonly string[], options: GitOptions = {}): Deno.ChildProcess {
  // `safe.bareRepository` guards against a bare repository among a project's files. Git checks out none below ".git".
  const inGitDir = isKnownGitDir(dir) || /\/\.git(?:\/|$)/.test(dir) ? ["-c", "safe.bareRepository=all"] : [];
  const objects = objectEnvironment(dir, fromSubcommand(args), options.env);
  return spawn("git", ["-C", dir, "-c", "core.quotePath=false", ...inGitDir, ...args], {
    input: options.input,
    env: { ...ENVIRONMENT, ...objects, ...options.env },
  });
}

/** The arguments without git's own options. */
function fromSubcommand(args: readonly string[]): readonly string[] {
  return args.slice(args.findIndex((arg, at) => !arg.startsWith("-") && !/^-[cC]$/.test(args[at - 1])));
}

/** Runs git, whatever its exit code. */
export function runGit(dir: string, args: readonly string[], options?: GitOptions): Promise<Finished> {
  return finish(spawnGit(dir, args, options));
}

/** Git's output without the last newline. Throws when git fails. */
export async function git(dir: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await runGit(dir, args, options);
  if (code === 0) return chomp(stdout);
  throw new Error(`Cannot run "git ${fromSubcommand(args)[0]}" in "${dir}": ${stderr.trim() || `exit code ${code}`}`);
}

/** Git's output without the last newline, or undefined when git fails. */
export async function tryGit(dir: string, args: readonly string[], options?: GitOptions): Promise<string | undefined> {
  const { code, stdout } = await runGit(dir, args, options);
  return code === 0 ? chomp(stdout) : undefined;
}

/** The records of `-z` output. */
export function splitNul(output: string): string[] {
  return output.split("\0").filter((record) => record !== "");
}

function chomp(text: string): string {
  return text.endsWith("\n") ? text.slice(0, -1) : text;
}
