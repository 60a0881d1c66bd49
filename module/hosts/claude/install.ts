// Installs the plugin in a user's Claude Code, and removes it.
import { messageOf } from "../../core/text.ts";
import { firstNonJsonLine } from "../shared/json_text.ts";
import { type HostPlace, MARKETPLACE, PLUGIN_ID } from "../shared/places.ts";
import { entriesOf } from "../shared/record.ts";
import { applySettings, type Change, readSettings, revertChanges, type Setting } from "../shared/settings.ts";
import type { SetupRun } from "../shared/setup_run.ts";
import { removeAll } from "../shared/tree.ts";
import { keepingText, readUserFile } from "../shared/user_file.ts";
import {
  enabledIds,
  inspect,
  listPlugins,
  marketplaceSource,
  pluginCommand,
  settingsFile,
  type Source,
} from "./inspect.ts";

/** A reviewer has no shell. Without the hooks module it needs this to read its checkout from a linked work tree. */
export const REVIEWER_RULES = ["Read(//**/harness/scratch/*/code-under-review/**)"];

/** What `claude plugin` changes in the plugins folder. */
const REGISTRY = [
  "known_marketplaces.json",
  "installed_plugins.json",
  `cache/${MARKETPLACE}`,
  `marketplaces/${MARKETPLACE}`,
];

export function enablingSettings(source: Source): Setting[] {
  return [
    { path: ["extraKnownMarketplaces", MARKETPLACE, "source"], value: source },
    { path: ["enabledPlugins", PLUGIN_ID], value: true },
    ...REVIEWER_RULES.map((value) => ({ path: ["permissions", "allow"], value, inList: true })),
  ];
}

export function prepareInstall(run: SetupRun, place: HostPlace): Promise<() => Promise<void>> {
  const file = settingsFile(place.dir);
  const { plugin } = run.layout;
  const before = readUserFile(file);
  // Claude Code loads one plugin of a name, and that must be this one.
  const others = enabledIds(readSettings(before, file)).filter((id) => id !== PLUGIN_ID)
    .map((id) => ({ path: ["enabledPlugins", id], value: false }));
  const settings = [...enablingSettings({ source: "directory", path: plugin }), ...others];
  const recorded = recordedChanges(run, place);
  // An earlier release allowed more than a reviewer needs.
  const stale = recorded.filter((each) =>
    each.kind === "added" && each.inList && !REVIEWER_RULES.includes(String(each.value))
  );
  const { text, changes } = applySettings(revertChanges(before, stale, file), settings, file);
  const kept = [...recorded.filter((each) => !stale.includes(each)), ...changes];

  return Promise.resolve(async () => {
    await run.edit(file, text, { remember: () => recorded.splice(0, Infinity, ...kept) });
    const [line, link] = [firstNonJsonLine(text), fallbackLink(place)];
    if (line === undefined) {
      await run.unlink(link, plugin);
      return await register(run, place);
    }
    await run.link(link, plugin);
    run.notes.push(
      `${file}:${line}: Claude Code ignores a whole settings file that holds a comment or a trailing comma, so none of ` +
        `your settings in it apply. Harness loads from ${link} instead. Mend the file and run setup again.`,
    );
  });
}

export async function uninstall(run: SetupRun, place: HostPlace): Promise<void> {
  const file = settingsFile(place.dir);
  const { plugin } = run.layout;
  const before = readUserFile(file);
  // A marketplace that the user has since put in this one's place keeps its plugin.
  const source = marketplaceSource(readSettings(before, file), MARKETPLACE);
  const isOurs = !source || source.path === plugin;
  const changes = recordedChanges(run, place)
    .filter((change) => isOurs || change.kind === "started" || change.path[0] !== "enabledPlugins");
  const text = revertChanges(before, changes, file);
  await run.edit(file, text);
  await run.unlink(fallbackLink(place), plugin);
  if (!isOurs || !place.program) return;

  const earlier = marketplaceSource(readSettings(text, file), MARKETPLACE);
  const address = earlier && (earlier.path ?? [earlier.url ?? earlier.repo, earlier.ref].filter(Boolean).join("#"));
  const restores = address && address !== plugin;
  if (!restores && !await isRegistered(run, place)) return;
  await run.step(restores ? `Point Claude Code back at ${address}` : "Unregister the plugin in Claude Code", [], () => {
    const command = restores ? ["marketplace", "add", address] : ["marketplace", "remove", MARKETPLACE];
    removeAll(`${place.dir}/plugins/cache/${MARKETPLACE}/harness`);
    return keepingText(file, () => pluginCommand(place, command)).catch((error) => run.notes.push(messageOf(error)));
  });
}

/** The keys in settings.json load the plugin, but only Claude Code's own commands list it and replace an older source. */
async function register(run: SetupRun, place: HostPlace): Promise<void> {
  if (!place.program || await isRegistered(run, place)) return;
  if (!run.options.dryRun && (await inspect(place, "/")).id?.endsWith("-managed")) return;
  const paths = REGISTRY.map((name) => `${place.dir}/plugins/${name}`);
  await run.step("Register the plugin with Claude Code", paths, () =>
    keepingText(settingsFile(place.dir), async () => {
      await pluginCommand(place, ["marketplace", "add", run.layout.plugin]);
      await pluginCommand(place, ["install", PLUGIN_ID]);
    }));
}

/** A dry run goes by the record, since even listing plugins makes Claude Code write its own state. */
async function isRegistered(run: SetupRun, place: HostPlace): Promise<boolean> {
  if (run.options.dryRun) return recordedChanges(run, place).length > 0;
  return (await listPlugins(place)).some(({ readFromFolder }) => readFromFolder === run.layout.plugin);
}

function recordedChanges({ record }: SetupRun, { host, dir }: HostPlace): Change[] {
  return entriesOf<Change[]>(record, host)[dir] ??= [];
}

/** Claude Code loads a plugin from here without any setting, unless an installed one has its name. */
function fallbackLink({ dir }: HostPlace): string {
  return `${dir}/skills/harness`;
}
