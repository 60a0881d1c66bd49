// The hosts that Harness runs in. A new host is one folder and one entry here.
import { claude } from "./claude/mod.ts";
import { codex } from "./codex/mod.ts";
import type { Host } from "./host.ts";

export const HOSTS: readonly Host[] = [claude, codex];

export function hostNamed(name: string): Host {
  const host = HOSTS.find((each) => each.name === name);
  if (!host) throw new Error(`Unknown host "${name}"`);
  return host;
}

/** The values of one of the hosts' variables, for the hosts that have it set. */
export function hostValues(variable: "settings" | "session" | "pluginData"): { host: Host; value: string }[] {
  return HOSTS.map((host) => ({ host, value: Deno.env.get(host.variables[variable]) ?? "" }))
    .filter(({ value }) => value !== "");
}
