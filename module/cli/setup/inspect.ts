// What a host would really run, asked of the host itself. Nothing here changes a setting.
import type { HookEvent, Host } from "../../core/event.ts";
import type { HookGroups } from "../../hosts/hook_table.ts";
import { ifExists } from "../../marker/files.ts";
import { dirname } from "../../core/paths.ts";
import { startCodex } from "./codex_server.ts";
import { type HostPlace, isHarness, statOf, userLayout } from "./places.ts";
import { outputOf } from "../../process/run.ts";
import { readRecord } from "./record.ts";
import { readSettings } from "./settings.ts";
import { readUserFile } from "./user_file.ts";

export interface InstalledHook {
  readonly event: HookEvent;
  readonly matcher?: string;
  readonly command: string;
  /** What the host adds to its environment. */
  readonly env: Readonly<Record<string, string>>;
  /** Codex runs only a hook that is `trusted` or `managed`, and enabled. */
  readonly approval?: {
    readonly status: "untrusted" | "trusted" | "modified" | "managed";
    readonly enabled: boolean;
    readonly key: string;
    readonly hash: string;
  };
}

export interface Installation {
  readonly host: Host;
  /** The id of the enabled plugin, or "managed" for Codex's managed hooks. Undefined when Harness is not loaded. */
  readonly id?: string;
  /** The folder that the hooks run from. */
  readonly root?: string;
  readonly hooks: readonly InstalledHook[];
  /** The host's own complaints, and settings that switch hooks off. */
  readonly warnings: readonly string[];
}

interface ClaudePlugin {
  readonly id: string;
  readonly enabled: boolean;
  readonly installPath: string;
  readonly readFromFolder?: string;
  readonly errors?: readonly string[];
}

interface CodexHook {
  readonly key: string;
  readonly eventName: string;
  readonly command: string;
  readonly matcher: string | null;
  readonly sourcePath: string;
  readonly pluginId: string | null;
  readonly enabled: boolean;
  readonly isManaged: boolean;
  readonly currentHash: string;
  readonly trustStatus: NonNullable<InstalledHook["approval"]>["status"];
}

const CLAUDE_MANAGED_DIR = Deno.build.os === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

/** The settings of the project at `cwd` count too. */
export function inspect(place: HostPlace, cwd: string = "/"): Promise<Installation> {
  return place.host === "claude" ? inspectClaude(place, cwd) : inspectCodex(place, cwd);
}

export function unapproved({ hooks }: Installation): InstalledHook[] {
  return hooks.filter(({ approval }) =>
    approval && (!approval.enabled || approval.status === "untrusted" || approval.status === "modified")
  );
}

/** Claude Code's own list of plugins. */
export async function claudePlugins({ program, dir }: HostPlace, cwd: string = "/"): Promise<ClaudePlugin[]> {
  const plugins: ClaudePlugin[] = JSON.parse(
    await outputOf([program!, "plugin", "list", "--json"], { cwd, env: claudeEnvironment(dir) }),
  );
  return plugins.filter(({ id }) => isHarness(id));
}

/** Setting CLAUDE_CONFIG_DIR, even to its default, would move `.claude.json` and hide the user's login. */
export function claudeEnvironment(dir: string): Record<string, string> {
  const isDefault = !Deno.env.get("CLAUDE_CONFIG_DIR") && dir === `${Deno.env.get("HOME")}/.claude`;
  return isDefault ? {} : { CLAUDE_CONFIG_DIR: dir };
}

async function inspectClaude(place: HostPlace, cwd: string): Promise<Installation> {
  const files = [`${CLAUDE_MANAGED_DIR}/managed-settings.json`, `${place.dir}/settings.json`];
  const [managed, user] = files.map((file) => readSettings(readUserFile(file), file));
  const fleet = managedPlugin(managed);
  // Without the program there is nobody to ask, and setup's own record must do.
  const assumed = readRecord(userLayout()).claude[place.dir]
    ? [{ id: "harness@harness", enabled: true, installPath: userLayout().plugin }]
    : [];
  const plugin: ClaudePlugin | undefined = fleet ??
    (place.program ? await claudePlugins(place, cwd) : assumed).find(({ enabled }) => enabled);
  const switches = [
    ...managed.disableAllHooks ? [`"disableAllHooks" in ${files[0]}`] : [],
    ...managed.allowManagedHooksOnly && !fleet ? [`"allowManagedHooksOnly" in ${files[0]}`] : [],
    ...user.disableAllHooks && !fleet ? [`"disableAllHooks" in ${files[1]}`] : [],
  ];
  const warnings = [...switches.map((name) => `${name} switches its hooks off`), ...plugin?.errors ?? []];
  if (!plugin) return { host: "claude", hooks: [], warnings };

  const root = plugin.readFromFolder ?? plugin.installPath;
  const file = ifExists(() => Deno.readTextFileSync(`${root}/hooks/hooks.json`));
  const groups: HookGroups = file && switches.length === 0 ? JSON.parse(file).hooks : {};
  const env = { CLAUDE_PLUGIN_ROOT: root };
  const hooks = Object.entries(groups).flatMap(([event, list]) =>
    list.flatMap(({ matcher, hooks }) =>
      hooks.map(({ command }) => ({ event: event as HookEvent, matcher, command, env }))
    )
  );
  return { host: "claude", id: plugin.id, root, hooks, warnings };
}

/** A plugin that managed settings load from a folder needs no install, so Claude Code does not list it. */
function managedPlugin(settings: Record<string, unknown>): ClaudePlugin | undefined {
  const id = Object.entries(settings.enabledPlugins ?? {}).find(([id, on]) => isHarness(id) && on)?.[0];
  const marketplaces = settings.extraKnownMarketplaces as Record<string, { source?: { path?: string } }> | undefined;
  const installPath = id && marketplaces?.[id.split("@")[1]]?.source?.path;
  return installPath ? { id, enabled: true, installPath } : undefined;
}

async function inspectCodex(place: HostPlace, cwd: string): Promise<Installation> {
  if (!statOf(place.dir)) return { host: "codex", hooks: [], warnings: [] };
  await using codex = await startCodex(place);
  const { data: [listed] } = await codex.ask<
    { data: { hooks: CodexHook[]; warnings: string[]; errors: { message: string }[] }[] }
  >("hooks/list", { cwds: [cwd] });
  const warnings = [...listed.warnings, ...listed.errors.map(({ message }) => message)];
  // Beside managed hooks the plugin's own stand down.
  const managed = listed.hooks.filter(({ isManaged, command }) => isManaged && command?.includes("harness_root="));
  const ours = managed.length > 0 ? managed : listed.hooks.filter(({ pluginId }) => isHarness(pluginId));
  const rootOf = ({ sourcePath }: CodexHook): string => dirname(dirname(sourcePath));
  const hooks = ours.map((hook): InstalledHook => ({
    event: hook.eventName.replace(/^./, (first) => first.toUpperCase()) as HookEvent,
    matcher: hook.matcher ?? undefined,
    command: hook.command,
    env: hook.isManaged ? {} : { PLUGIN_ROOT: rootOf(hook) },
    approval: { status: hook.trustStatus, enabled: hook.enabled, key: hook.key, hash: hook.currentHash },
  }));
  if (managed.length > 0) return { host: "codex", id: "managed", hooks, warnings };
  return { host: "codex", id: ours[0]?.pluginId ?? undefined, root: ours[0] && rootOf(ours[0]), hooks, warnings };
}
