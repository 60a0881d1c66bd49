// Installs the plugin in a user's Claude Code, and removes it.
import { messageOf } from "../../core/text.ts";
import { firstNonJsonLine } from "../shared/json_text.ts";
import { type HostPlace, MARKETPLACE, PLUGIN_ID } from "../shared/places.ts";
import { marketplaceSource, prepareEnabling, recordedChanges, revertEnabling, settingsFile } from "../shared/plugin.ts";
import { readSettings, type Setting } from "../shared/settings.ts";
import type { SetupRun } from "../shared/setup_run.ts";
import { removeAll } from "../shared/tree.ts";
import { keepingText } from "../shared/user_file.ts";
import { inspect, listPlugins, pluginCommand } from "./inspect.ts";

/** A reviewer has no shell. Without the hooks module it needs this to read its checkout from a linked work tree. */
export const REVIEWER_RULES = ["Read(//**/harness/scratch/*/code-under-review/**)"];

/** What `claude plugin` changes in the plugins folder. */
const REGISTRY = [
  "known_marketplaces.json",
  "installed_plugins.json",
  `cache/${MARKETPLACE}`,
  `marketplaces/${MARKETPLACE}`,
];

export const REVIEWER_SETTINGS: readonly Setting[] = REVIEWER_RULES.map((value) => ({
  path: ["permissions", "allow"],
  value,
  inList: true,
}));

export function prepareInstall(run: SetupRun, place: HostPlace): Promise<() => Promise<void>> {
  const file = settingsFile(place.dir);
  const { plugin } = run.layout;
  const enable = prepareEnabling(run, place, MARKETPLACE, REVIEWER_SETTINGS);

  return Promise.resolve(async () => {
    const text = await enable();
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
  const { text, isOurs } = await revertEnabling(run, place, MARKETPLACE);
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

/** Claude Code loads a plugin from here without any setting, unless an installed one has its name. */
function fallbackLink({ dir }: HostPlace): string {
  return `${dir}/skills/harness`;
}
