// Programs that talk to a server, and so may fail or hang for reasons outside the project.
import { endProcessGroup, tieToThisProcess } from "./alias.ts";
import { type Finished, type Program, spawn, type SpawnOptions } from "./spawn.ts";

export interface LimitedOptions extends Pick<SpawnOptions, "cwd" | "env" | "input"> {
  /** When to end it, as from `Date.now()`. */
  readonly deadline: number;
}

/** Runs `program` until it ends, or until the deadline or the end of this process ends its whole process group. */
export async function runLimited(
  program: Program,
  args: readonly string[],
  { deadline, ...options }: LimitedOptions,
): Promise<Finished | "missing" | "timed-out"> {
  if (deadline <= Date.now()) return "timed-out";
  let child: Deno.ChildProcess;
  try {
    child = spawn(program, args, { ...options, detached: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return "missing";
    throw error;
  }
  await using _tie = tieToThisProcess(child.pid);
  // A process that left the group may hold the pipes open, so reading stops at the deadline too.
  const overdue = new AbortController();
  const timer = setTimeout(() => overdue.abort(), deadline - Date.now());
  const read = (stream: ReadableStream<Uint8Array>): Promise<string> =>
    new Response(stream.pipeThrough(new TransformStream(), { signal: overdue.signal })).text();
  try {
    const [stdout, stderr] = await Promise.all([read(child.stdout), read(child.stderr)]);
    return { code: (await child.status).code, stdout, stderr };
  } catch (error) {
    if (!overdue.signal.aborted) throw error;
    await endProcessGroup(child.pid);
    await child.status;
    return "timed-out";
  } finally {
    clearTimeout(timer);
  }
}
