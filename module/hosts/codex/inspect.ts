// Asks Codex which of our hooks it would run.
import { type Diagnosis, failed, ok } from "../../core/diagnosis.ts";
import type { HookEvent } from "../../core/event.ts";
import { dirname } from "../../core/paths.ts";
import { count } from "../../core/text.ts";
import type { Installation } from "../host.ts";
import { type HostPlace, isHarness, statOf } from "../shared/places.ts";
import { startCodex } from "./app_server.ts";

interface ListedHook {
  readonly key: string;
  readonly eventName: string;
  readonly command: string;
  readonly matcher: string | null;
  readonly sourcePath: string;
  readonly pluginId: string | null;
  readonly enabled: boolean;
  readonly isManaged: boolean;
  readonly currentHash: string;
  readonly trustStatus: "untrusted" | "trusted" | "modified" | "managed";
}

interface Listing {
  readonly hooks: readonly ListedHook[];
  readonly warnings: readonly string[];
  readonly errors: readonly { readonly message: string }[];
}

const HINT = "Look for `hooks = false` or `plugins = false` in config.toml, the project's too, and for your " +
  "organisation's requirements.";

export async function inspect(place: HostPlace, cwd: string): Promise<Installation> {
  const { hooks, warnings, errors } = await listHooks(place, cwd);
  const [first] = hooks;
  const root = first && !first.isManaged ? dirname(dirname(first.sourcePath)) : undefined;
  return {
    id: first?.pluginId ?? "managed",
    root,
    hooks: hooks.map(({ eventName, matcher, command }) => ({
      event: eventName.replace(/^./, (letter) => letter.toUpperCase()) as HookEvent,
      matcher: matcher ?? undefined,
      command,
      env: root ? { [place.host.variables.pluginRoot!]: root } : {},
    })),
    complaints: [...warnings, ...errors.map(({ message }) => message)],
    hint: HINT,
    conditions: first ? [diagnoseApproval(hooks.filter(isUnapproved))] : [],
  };
}

/** Codex's listing, with only the hooks of Harness that would run. */
export async function listHooks(place: HostPlace, cwd: string): Promise<Listing> {
  if (!statOf(place.dir)) return { hooks: [], warnings: [], errors: [] };
  await using codex = await startCodex(place);
  const { data: [listing] } = await codex.ask<{ data: Listing[] }>("hooks/list", { cwds: [cwd] });
  // Beside managed hooks, the plugin's own end at once: see defer_to_managed.sh.
  const managed = listing.hooks.filter(({ isManaged, command }) => isManaged && command?.includes("harness_root="));
  return {
    ...listing,
    hooks: managed.length > 0 ? managed : listing.hooks.filter(({ pluginId }) => isHarness(pluginId)),
  };
}

export function isUnapproved({ enabled, trustStatus }: ListedHook): boolean {
  return !enabled || trustStatus === "untrusted" || trustStatus === "modified";
}

function diagnoseApproval(unapproved: readonly ListedHook[]): Diagnosis {
  if (unapproved.length === 0) return ok("the hooks are approved");
  return failed(
    unapproved.some(({ trustStatus }) => trustStatus === "modified")
      ? "the plugin has changed since you approved it, so Codex skips its hooks or blocks every command"
      : `Codex silently skips ${count(unapproved.length, "hook")} that you have not approved, or have switched off`,
    'Start `codex` and trust them under "Hooks need review", or run: harness setup --approve-codex-hooks',
  );
}
