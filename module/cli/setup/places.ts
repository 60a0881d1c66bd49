// Where Harness and the hosts live on this machine.
import { UsageError } from "../../core/verb.ts";
import type { Host } from "../../core/event.ts";
import { resolve } from "../../core/paths.ts";

export const MARKETPLACE = "harness";
export const PLUGIN_ID = `harness@${MARKETPLACE}`;
export const HOST_NAMES: Readonly<Record<Host, string>> = { claude: "Claude Code", codex: "Codex" };

/** The copy of Harness that is running. */
export const SOURCE = resolve(import.meta.dirname!, "../../..");

/** A self-contained install, for one user or for a fleet. */
export interface Layout {
  readonly dir: string;
  readonly plugin: string;
  /** The folder that holds `deno`. It lies outside the plugin, which Codex copies and hashes. */
  readonly runtime: string;
}

export interface HostPlace {
  readonly host: Host;
  /** Its configuration folder, which need not exist yet. */
  readonly dir: string;
  readonly program?: string;
}

export function layoutAt(dir: string): Layout {
  return { dir, plugin: `${dir}/plugin`, runtime: `${dir}/runtime` };
}

export function homeDir(): string {
  const home = Deno.env.get("HOME");
  if (!home) throw new UsageError("Cannot find your home folder: HOME is not set");
  return resolve(Deno.cwd(), home);
}

export function folderFrom(variable: string, belowHome: string): string {
  return resolve(Deno.cwd(), Deno.env.get(variable) || `${homeDir()}/${belowHome}`);
}

export function userLayout(): Layout {
  return layoutAt(`${folderFrom("XDG_DATA_HOME", ".local/share")}/harness`);
}

export function hostPlace(host: Host): HostPlace {
  const dir = host === "claude" ? folderFrom("CLAUDE_CONFIG_DIR", ".claude") : folderFrom("CODEX_HOME", ".codex");
  return { host, dir, program: findProgram(host, [`${homeDir()}/.local/bin`, `${dir}/local`]) };
}

/** Claude Code counts without its program too: its editor extensions and desktop app read the same settings. */
export function findHosts(): HostPlace[] {
  return [hostPlace("claude"), hostPlace("codex")]
    .filter(({ host, dir, program }) => program || (host === "claude" && statOf(dir)));
}

export function findProgram(name: string, alsoIn: readonly string[] = []): string | undefined {
  return [...(Deno.env.get("PATH") ?? "").split(":"), ...alsoIn]
    .filter((folder) => folder.startsWith("/"))
    .map((folder) => `${folder}/${name}`)
    .find((path) => {
      const info = statOf(path);
      return info?.isFile && (info.mode! & 0o111) !== 0;
    });
}

/** Undefined for whatever cannot be looked at: PATH may name a file, or a folder that is closed to this user. */
export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** Whether a plugin's id names this plugin, from whichever marketplace. */
export function isHarness(id: string | null | undefined): boolean {
  return id?.startsWith("harness@") ?? false;
}
