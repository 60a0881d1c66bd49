// The keys of settings.json that load a plugin, which Claude Code and Copilot CLI share.
import type { HookEvent } from "../../core/event.ts";
import type { Fields } from "../../core/json.ts";
import { ifExists } from "../../marker/files.ts";
import type { HookGroups } from "../hook_table.ts";
import type { InstalledHook } from "../host.ts";
import { type HostPlace, isHarness, MANAGED_MARKETPLACE, MARKETPLACE, PLUGIN_ID } from "./places.ts";
import { entriesOf } from "./record.ts";
import { applySettings, type Change, readSettings, revertChanges, type Setting } from "./settings.ts";
import type { SetupRun } from "./setup_run.ts";
import { readUserFile } from "./user_file.ts";

/** A marketplace's `source` in settings.json. */
export type Source = Readonly<Record<string, string | undefined>>;

export function pluginSettings(source: Source, marketplace: string = MARKETPLACE): Setting[] {
  return [
    { path: ["extraKnownMarketplaces", marketplace, "source"], value: source },
    { path: ["enabledPlugins", `harness@${marketplace}`], value: true },
  ];
}

/** The managed settings that load a rollout's plugin in place of the user's own, and of that with the id `other`. */
export function rolloutSettings(
  plugin: string,
  other: string,
): { extraKnownMarketplaces: Fields; enabledPlugins: Fields } {
  return {
    extraKnownMarketplaces: { [MANAGED_MARKETPLACE]: { source: { source: "directory", path: plugin } } },
    enabledPlugins: { [`harness@${MANAGED_MARKETPLACE}`]: true, [PLUGIN_ID]: false, [other]: false },
  };
}

/** Checks the user's settings, and returns the function that switches this copy on and gives the file's new text. */
export function prepareEnabling(
  run: SetupRun,
  place: HostPlace,
  marketplace: string,
  more: readonly Setting[] = [],
): () => Promise<string> {
  const file = settingsFile(place.dir);
  const before = readUserFile(file);
  // The host loads one plugin of a name, and that must be this one.
  const others = enabledIds(readSettings(before, file)).filter((id) => id !== `harness@${marketplace}`)
    .map((id) => ({ path: ["enabledPlugins", id], value: false }));
  const settings = [
    ...pluginSettings({ source: "directory", path: run.layout.plugin }, marketplace),
    ...more,
    ...others,
  ];
  const recorded = recordedChanges(run, place);
  // An earlier release may have added a rule to a list that this one does not need.
  const stale = recorded.filter((each) =>
    each.kind === "added" && each.inList && !more.some(({ value }) => value === each.value)
  );
  const { text, changes } = applySettings(revertChanges(before, stale, file), settings, file);
  const kept = [...recorded.filter((each) => !stale.includes(each)), ...changes];
  return async () => {
    await run.edit(file, text, { remember: () => recorded.splice(0, Infinity, ...kept) });
    return text;
  };
}

/** Takes the recorded changes back. A marketplace that the user has since put in this one's place keeps its plugin. */
export async function revertEnabling(
  run: SetupRun,
  place: HostPlace,
  marketplace: string,
): Promise<{ text?: string; isOurs: boolean }> {
  const file = settingsFile(place.dir);
  const before = readUserFile(file);
  const source = marketplaceSource(readSettings(before, file), marketplace);
  const isOurs = !source || source.path === run.layout.plugin;
  const changes = recordedChanges(run, place)
    .filter((change) => isOurs || change.kind === "started" || change.path[0] !== "enabledPlugins");
  const text = revertChanges(before, changes, file);
  await run.edit(file, text);
  return { text, isOurs };
}

export function recordedChanges({ record }: SetupRun, { host, dir }: HostPlace): Change[] {
  return entriesOf<Change[]>(record, host)[dir] ??= [];
}

/** The hooks in the file `hooks/<name>` of the plugin at `root`. */
export function pluginHooks({ host }: HostPlace, root: string, name: string): InstalledHook[] {
  const text = ifExists(() => Deno.readTextFileSync(`${root}/hooks/${name}`));
  const groups: HookGroups = text ? JSON.parse(text).hooks : {};
  const env = { [host.variables.pluginRoot!]: root };
  return Object.entries(groups).flatMap(([event, list]) =>
    list.flatMap(({ matcher, hooks }) =>
      hooks.map(({ command }) => ({ event: event as HookEvent, matcher, command, env }))
    )
  );
}

export function settingsFile(dir: string): string {
  return `${dir}/settings.json`;
}

export function marketplaceSource(settings: Fields, name: string): Source | undefined {
  return (settings.extraKnownMarketplaces as Record<string, { source?: Source }> | undefined)?.[name]?.source;
}

/** The ids of the copies of Harness that the settings switch on. */
export function enabledIds(settings: Fields): string[] {
  return Object.entries(settings.enabledPlugins ?? {}).filter(([id, on]) => on && isHarness(id)).map(([id]) => id);
}

export function settingsIn(file: string): Fields {
  return readSettings(readUserFile(file), file);
}

/** A plugin that managed settings load from a folder needs no install, so the host does not list it. */
export function managedPlugin(settings: Fields): { id: string; enabled: true; installPath: string } | undefined {
  const [id] = enabledIds(settings);
  const installPath = id && marketplaceSource(settings, id.split("@")[1])?.path;
  return installPath ? { id, enabled: true, installPath } : undefined;
}
