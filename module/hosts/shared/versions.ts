// Whether a program is new enough.
import { type Diagnosis, failed, ok } from "../../core/diagnosis.ts";
import { run } from "../../process/run.ts";

/** What `program --version` reports. Undefined when it does not start, or names no version. */
export async function versionOf(program: string, env?: Record<string, string>): Promise<string | undefined> {
  try {
    const { code, stdout } = await run([program, "--version"], { env });
    return code === 0 ? /\d+\.\d+(?:\.\d+)?/.exec(stdout)?.[0] : undefined;
  } catch {
    return undefined;
  }
}

export function diagnoseVersion(name: string, version: string | undefined, oldest: string): Diagnosis {
  if (version === undefined) return failed(`${name} does not start`, `Install ${name} ${oldest} or newer.`);
  if (version.localeCompare(oldest, "en", { numeric: true }) >= 0) return ok(`${name} ${version}`);
  return failed(`${name} ${version} is too old`, `Upgrade ${name} to ${oldest} or newer.`);
}
