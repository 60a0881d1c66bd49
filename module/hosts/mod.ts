// The hosts that Harness runs in. A new host is one folder and one entry here.
import { claude } from "./claude/mod.ts";
import { codex } from "./codex/mod.ts";
import { copilot } from "./copilot/mod.ts";
import { gemini } from "./gemini/mod.ts";
import type { Host } from "./host.ts";

export const HOSTS: readonly Host[] = [claude, codex, copilot, gemini];

export function hostNamed(name: string): Host {
  const host = HOSTS.find((each) => each.name === name);
  if (!host) throw new Error(`Unknown host "${name}"`);
  return host;
}

/** The values of one of the hosts' variables, for the hosts that have it set. `settings` gives the settings folder. */
export function hostValues(variable: "settings" | "session" | "pluginData"): { host: Host; value: string }[] {
  return HOSTS.flatMap((host) => {
    const value = valueOf(host.variables[variable]);
    const below = variable === "settings" && host.movesHome ? `/${host.folders.settings}` : "";
    return value ? { host, value: value + below } : [];
  });
}

function valueOf(name: string | undefined): string | undefined {
  try {
    return name && Deno.env.get(name);
  } catch {
    // The command line of an earlier release does not grant the variables of a host that came later.
    return undefined;
  }
}

/** What the user is told in a program that has loaded the plugin but is none of the hosts. */
export function unknownHostNotice(): string {
  return `harness: this session is NOT protected, since Harness does not support this host. It protects ${hostTitles()}.`;
}

export function hostTitles(): string {
  const titles = HOSTS.map(({ title }) => title);
  return `${titles.slice(0, -1).join(", ")} and ${titles.at(-1)}`;
}
