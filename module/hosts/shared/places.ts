// Where Harness and the hosts live on this machine.
import { UsageError } from "../../core/verb.ts";
import { resolve } from "../../core/paths.ts";
import { namesIn } from "../../marker/files.ts";
import type { Host, HostSetup, Presence } from "../host.ts";
import { HOSTS, hostValues } from "../mod.ts";

export const MARKETPLACE = "harness";
/** A rollout has a marketplace of its own, so that a user's install can never take its place. */
export const MANAGED_MARKETPLACE = "harness-managed";
export const PLUGIN_ID = `harness@${MARKETPLACE}`;

/** The copy of Harness that is running. */
export const SOURCE = resolve(import.meta.dirname!, "../../..");

/** A self-contained install, for one user or for a fleet. */
export interface Layout {
  readonly dir: string;
  readonly plugin: string;
  /** The folder that holds `deno`. It lies outside the plugin, which Codex copies and hashes. */
  readonly runtime: string;
  /** Where Deno keeps compiled code. */
  readonly cache: string;
}

/** A host, and where it is on this machine. */
export interface HostPlace extends Presence {
  readonly host: Host;
  readonly setup: HostSetup;
  /** Its settings folder, which need not exist yet. */
  readonly dir: string;
  /** False when the machine shows no sign of it. */
  readonly isPresent: boolean;
}

export function layoutAt(dir: string): Layout {
  return { dir, plugin: `${dir}/plugin`, runtime: `${dir}/runtime`, cache: `${dir}/cache` };
}

export function homeDir(): string {
  const home = Deno.env.get("HOME");
  if (!home) throw new UsageError("Cannot find your home folder: HOME is not set");
  return resolve(Deno.cwd(), home);
}

/** The folder that an environment variable names, or else the default below the home folder. */
export function folderFrom(variable: string, belowHome: string): string {
  return resolve(Deno.cwd(), Deno.env.get(variable) || `${homeDir()}/${belowHome}`);
}

export function userLayout(): Layout {
  return layoutAt(`${folderFrom("XDG_DATA_HOME", ".local/share")}/harness`);
}

export function settingsDir(host: Host): string {
  const moved = hostValues("settings").find((each) => each.host === host)?.value;
  return resolve(Deno.cwd(), moved ?? `${homeDir()}/${host.folders.settings}`);
}

export async function hostPlace(host: Host): Promise<HostPlace> {
  const [setup, dir] = [await host.loadSetup(), settingsDir(host)];
  const presence = await setup.find(dir);
  return { host, setup, dir, isPresent: presence !== undefined, ...presence };
}

/** Those of `hosts` that are on this machine. */
export async function findHosts(hosts: readonly Host[] = HOSTS): Promise<HostPlace[]> {
  return (await Promise.all(hosts.map(hostPlace))).filter(({ isPresent }) => isPresent);
}

/** The data folders that the hosts have given to copies of this plugin. */
export function pluginDataDirs(): string[] {
  return HOSTS.flatMap((host) => host.folders.pluginData ? `${settingsDir(host)}/${host.folders.pluginData}` : [])
    .flatMap((dir) => namesIn(dir).filter((name) => name.startsWith("harness")).map((name) => `${dir}/${name}`));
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

/** Like `Deno.statSync`, but undefined on any error: PATH may name a file, or a folder that is closed to this user. */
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
