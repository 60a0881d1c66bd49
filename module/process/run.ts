// Runs any program for the `harness` command, which, unlike a hook, is not limited to a few.
import { basename } from "../core/paths.ts";
import { finish, type Finished, spawn, type SpawnOptions } from "./spawn.ts";

/** A host's plugin command may retry the network for a while, but must not hang setup. */
const TIME_LIMIT_MS = 120_000;

/** Starts a program with a time limit, by default outside every project so that no project's settings count. */
export function start([program, ...args]: readonly string[], options: SpawnOptions = {}): Deno.ChildProcess {
  const env = { NO_COLOR: "1", ...options.env };
  return spawn(program, args, { cwd: "/", signal: AbortSignal.timeout(TIME_LIMIT_MS), ...options, env });
}

export function run(argv: readonly string[], options?: SpawnOptions): Promise<Finished> {
  return finish(start(argv, options));
}

/** The program's stdout. Throws when it fails. */
export async function outputOf(argv: readonly string[], options?: SpawnOptions): Promise<string> {
  const { code, stdout, stderr } = await run(argv, options);
  if (code === 0) return stdout;
  const command = [basename(argv[0]), ...argv.slice(1, 4)].join(" ");
  throw new Error(`Cannot run "${command}": ${(stderr || stdout).trim() || `exit code ${code}`}`);
}

export function scratchDir(): { readonly path: string } & Disposable {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "harness-" }));
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}
