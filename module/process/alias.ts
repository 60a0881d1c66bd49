// Hooks may start only git, gh and codex. Whatever else they need runs through a git shell alias, and all of it is here:
// a project's own commands, ending a process group, resolving a symlink, and running a hook in another repository.
import { shellQuote } from "../core/text.ts";
import { after } from "../core/timer.ts";
import { finish, type Finished, spawn, type SpawnOptions, withheldVariables } from "./spawn.ts";

/** How much of a command's output is kept, from its end. */
const OUTPUT_LENGTH = 8 * 1024 * 1024;
/** The first line of an output that was longer. */
export const OUTPUT_DROPPED = "[earlier output dropped]";
/** How long to wait for output from a process that left the group but kept the pipe. */
const DRAIN_MS = 200;

/** What git, a git hook or our own launcher adds to the environment. */
const OUR_VARIABLES = "GIT_CONFIG_PARAMETERS GIT_PREFIX GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_EXEC_PATH";

function spawnShell(script: string, args: readonly string[], options: SpawnOptions = {}): Deno.ChildProcess {
  // Git appends the arguments to the alias, and outside every repository it neither moves nor checks ownership.
  const alias = `alias.harness-shell=!run() { unset ${OUR_VARIABLES}; ${script}\n}; run`;
  return spawn("git", ["-C", "/", "-c", alias, "harness-shell", ...args], options);
}

/** The command that runs one of the scripts beside this file in the current shell. */
export function source(name: string): string {
  return `. ${shellQuote(`${import.meta.dirname}/${name}`)}`;
}

export function exportLines(variables: readonly (readonly [name: string, value: string])[]): string {
  return variables.map(([name, value]) => `export ${name}=${shellQuote(value)}\n`).join("");
}

export interface CommandOptions {
  /** When to end it, as from `Date.now()`. */
  readonly deadline: number;
  readonly env?: Readonly<Record<string, string>>;
}

export interface CommandResult {
  /** Undefined when it was ended at its deadline. */
  readonly code: number | undefined;
  /** Stdout and stderr, interleaved. */
  readonly output: string;
  readonly ms: number;
}

/**
 * Runs one of the project's own commands with `sh` in `dir`, without stdin. Its whole process group ends when it does,
 * at the deadline, or when this process dies.
 */
export async function runProjectCommand(dir: string, command: string, options: CommandOptions): Promise<CommandResult> {
  const started = Date.now();
  const child = spawnShell("exec sh -s", [], { detached: true, interactive: true });
  const variables = [...withheldVariables(), ...Object.entries(options.env ?? {})];
  // The script arrives on stdin, where no limit on arguments applies. Closing that pipe later ends the command.
  const script = `{
harness_group=${child.pid}; ${source("lifeline.sh")}
${exportLines(variables)}
cd ${shellQuote(dir)} || exit 126
(eval ${shellQuote(command)})
exit
}\n`;
  const lifeline = child.stdin.getWriter();
  lifeline.write(new TextEncoder().encode(script)).catch(() => {});
  const end = (): Promise<void> => lifeline.close().catch(() => {});
  let timedOut = false;
  const limit = after(options.deadline - started, () => {
    timedOut = true;
    end();
  });

  const reader = child.stdout.getReader();
  const output = readTail(reader);
  const { code } = await child.status;
  limit[Symbol.dispose]();
  await end();
  using _drain = after(DRAIN_MS, () => reader.cancel());
  const [text] = await Promise.all([output, child.stderr.cancel()]);
  return { code: timedOut ? undefined : code, output: text, ms: Date.now() - started };
}

async function readTail(reader: ReadableStreamDefaultReader<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    text += decoder.decode(chunk.value, { stream: true });
    if (text.length > 2 * OUTPUT_LENGTH) text = `${OUTPUT_DROPPED}\n${text.slice(-OUTPUT_LENGTH)}`;
  }
  return text;
}

/** Ends a child that was spawned `detached`, with all that it started. */
export async function endProcessGroup(pid: number): Promise<void> {
  await finish(spawnShell('kill -9 "-$1"', [String(pid)]));
}

/** Until the result is disposed of, the group of a `detached` child ends if this process does, however that ends. */
export function tieToThisProcess(pid: number): AsyncDisposable {
  const watcher = spawnShell('read -r _ || kill -9 "-$1"', [String(pid)], { detached: true, interactive: true });
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      await Promise.allSettled([new Blob(["\n"]).stream().pipeTo(watcher.stdin), watcher.output()]);
    },
  };
}

/** Starts removing a folder, in a process that may outlive this one. */
export function removeInBackground(dir: string): void {
  spawnShell('rm -rf -- "$1" >/dev/null 2>&1', [dir], { detached: true }).unref();
}

/** Where each absolute path really lies, once every symlink in it is followed. The paths need not exist. */
export async function resolveSymlinks(paths: readonly string[]): Promise<string[]> {
  const { stdout, stderr } = await finish(spawnShell(source("resolve_symlinks.sh"), paths));
  const resolved = stdout.split("\0").slice(0, -1).map((path) => path || "/");
  if (resolved.length !== paths.length) throw new Error(`Cannot resolve "${paths[0]}": ${stderr.trim()}`);
  return resolved;
}

/** Runs a hook's command line afresh in `dir`, so that its grant is worked out for the repository there. */
export function runHookIn(dir: string, commandLine: string, options: SpawnOptions): Promise<Finished> {
  const restored = exportLines(withheldVariables());
  return finish(spawnShell(`${restored}cd "$1" && exec sh -c "$2"`, [dir, commandLine], options));
}
