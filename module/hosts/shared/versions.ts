// Whether a program is new enough.
import { type Diagnosis, failed, ok } from "../../core/diagnosis.ts";
import { run, scratchDir } from "../../process/run.ts";
import type { Host } from "../host.ts";

/** hooks/runtime.sh knows this version too. */
const OLDEST_DENO = "2.9";

export function diagnoseDeno(): Diagnosis {
  return diagnoseVersion("deno", Deno.version.deno, OLDEST_DENO);
}

/** What `program --version` reports. Undefined when it does not start, or names no version. */
export async function versionOf(program: string, env?: Record<string, string>): Promise<string | undefined> {
  try {
    const { code, stdout } = await run([program, "--version"], { env });
    return code === 0 ? /\d+\.\d+(?:\.\d+)?/.exec(stdout)?.[0] : undefined;
  } catch {
    return undefined;
  }
}

/** A host may write to its settings folder even to tell its version, so it gets a scratch one. */
export async function hostVersion({ variables }: Host, program: string): Promise<string | undefined> {
  using scratch = scratchDir();
  return await versionOf(program, { [variables.settings]: scratch.path });
}

export function diagnoseVersion(name: string, version: string | undefined, oldest: string): Diagnosis {
  if (version === undefined) return failed(`${name} does not start`, `Install ${name} ${oldest} or newer.`);
  if (version.localeCompare(oldest, "en", { numeric: true }) >= 0) return ok(`${name} ${version}`);
  return failed(`${name} ${version} is too old`, `Upgrade ${name} to ${oldest} or newer.`);
}
