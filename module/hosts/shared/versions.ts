// Whether a program is new enough.
import { type Diagnosis, failed, ok } from "../../core/diagnosis.ts";
import { run, scratchDir } from "../../process/run.ts";
import type { Host, Presence } from "../host.ts";

/** hooks/runtime.sh knows this version too. */
const OLDEST_DENO = "2.9";
const VERSION = /\d+\.\d+(?:\.\d+)?/;

export function diagnoseDeno(): Diagnosis {
  return diagnoseVersion("deno", Deno.version.deno, OLDEST_DENO);
}

/** What `program --version` reports. Undefined when it does not start, or names no version. */
export async function versionOf(program: string, env?: Record<string, string>): Promise<string | undefined> {
  return VERSION.exec(await versionText(program, env))?.[0];
}

async function versionText(program: string, env?: Record<string, string>): Promise<string> {
  try {
    const { code, stdout } = await run([program, "--version"], { env });
    return code === 0 ? stdout : "";
  } catch {
    return "";
  }
}

/** By program, since some hosts take seconds to start. */
const hostTexts = new Map<string, string>();

/** A host may write to its settings folder even to tell its version, so it gets a scratch one. */
export async function hostVersionText({ variables }: Host, program: string): Promise<string> {
  using scratch = scratchDir();
  if (!hostTexts.has(program)) {
    hostTexts.set(program, await versionText(program, { [variables.settings]: scratch.path }));
  }
  return hostTexts.get(program)!;
}

export async function hostVersion(host: Host, program: string): Promise<string | undefined> {
  return VERSION.exec(await hostVersionText(host, program))?.[0];
}

/** A program that is too old is an obstacle, which leaves setup free to install in the other hosts. */
export async function presenceOf(host: Host, program: string, oldest: string): Promise<Presence> {
  const found = diagnoseVersion(host.name, await hostVersion(host, program), oldest);
  return found.state === "ok"
    ? { program }
    : { obstacle: `${found.subject}. ${found.remedy} Then run \`harness setup\`.` };
}

export function diagnoseVersion(name: string, version: string | undefined, oldest: string): Diagnosis {
  if (version === undefined) return failed(`${name} does not start`, `Install ${name} ${oldest} or newer.`);
  if (version.localeCompare(oldest, "en", { numeric: true }) >= 0) return ok(`${name} ${version}`);
  return failed(`${name} ${version} is too old`, `Upgrade ${name} to ${oldest} or newer.`);
}
