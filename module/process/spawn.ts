// The one place that starts a process.
import { aboutToWait } from "../core/timer.ts";

/**
 * The `LD_*` and `DYLD_*` variables that are set. Under a scoped `--allow-run`, Deno starts no child that would inherit
 * one, so children get them empty. The names come from Deno's first refusal, since a hook may not list its environment.
 */
const loaderVariables = new Set<string>();

export interface SpawnOptions {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Without it the child has no stdin. */
  readonly input?: string | Uint8Array;
  /** Leaves the child's stdin open, for the caller to write to and close. */
  readonly interactive?: boolean;
  /** Starts the child as the leader of its own process group. */
  readonly detached?: boolean;
  /** Ends the child when it is aborted. */
  readonly signal?: AbortSignal;
}

export interface Finished {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The programs that a hook may be granted. Only the `harness` command can start others. */
export type Program = "git" | "gh" | "codex";

/** Starts `program` with its output piped. Throws `Deno.errors.NotFound` when it is not installed. */
export function spawn(program: string, args: readonly string[], options: SpawnOptions = {}): Deno.ChildProcess {
  const { cwd, input, detached, signal } = options;
  aboutToWait();
  let child: Deno.ChildProcess;
  try {
    child = new Deno.Command(program, {
      args: [...args],
      cwd,
      detached,
      signal,
      env: { ...options.env, ...Object.fromEntries([...loaderVariables].map((name) => [name, ""])) },
      stdin: input === undefined && !options.interactive ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotCapable)) throw error;
    const named = (error.message.match(/\b(?:DY)?LD_\w+/g) ?? []).filter((name) => !loaderVariables.has(name));
    // Deno drops a program that is not on PATH from the grant, and then reports it as not granted.
    if (named.length === 0) throw new Deno.errors.NotFound(`Cannot run "${program}": it is not on PATH`);
    for (const name of named) loaderVariables.add(name);
    return spawn(program, args, options);
  }
  if (input !== undefined) {
    const writer = child.stdin.getWriter();
    // A child may exit without reading its input. The caller learns of that from the exit code.
    writer.write(typeof input === "string" ? new TextEncoder().encode(input) : input)
      .then(() => writer.close()).catch(() => {});
  }
  return child;
}

export async function finish(child: Deno.ChildProcess): Promise<Finished> {
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** The loader variables that `spawn` empties, with their real values. Complete once anything has been spawned. */
export function withheldVariables(): [name: string, value: string][] {
  return [...loaderVariables].map((name) => [name, Deno.env.get(name) ?? ""]);
}
