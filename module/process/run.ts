import { finish, type Finished } from "./spawn.ts";
import { basename } from "../core/paths.ts";

/** A host's plugin command may retry the network for a while, but must not hang setup. */
export const TIME_LIMIT_MS = 120_000;

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: Record<string, string>;
}

/** Runs a program without stdin, by default outside every project so that no project's settings count. */
export function run([program, ...args]: readonly string[], { cwd = "/", env }: RunOptions = {}): Promise<Finished> {
  const signal = AbortSignal.timeout(TIME_LIMIT_MS);
  const streams = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
  return finish(new Deno.Command(program, { args, cwd, env: { NO_COLOR: "1", ...env }, signal, ...streams }).spawn());
}

/** The program's stdout. Throws when it fails. */
export async function outputOf(argv: readonly string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await run(argv, options);
  if (code === 0) return stdout;
  const command = [basename(argv[0]), ...argv.slice(1, 4)].join(" ");
  throw new Error(`Cannot run "${command}": ${(stderr || stdout).trim() || `exit code ${code}`}`);
}

export function scratchDir(): { readonly path: string } & Disposable {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "harness-" }));
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}
