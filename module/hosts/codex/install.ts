// Installs the plugin in a user's Codex, and removes it.
import manifest from "../../../deno.json" with { type: "json" };
import {
  type Config,
  type ConfigChange,
  type ConfigEdit,
  configFile,
  editConfig,
  type EditedConfig,
  undoEdits,
  valueAt,
} from "./config.ts";
import { isUnapproved, listHooks } from "./inspect.ts";
import { entriesOf } from "../shared/record.ts";
import { type HostPlace, isHarness, MARKETPLACE, PLUGIN_ID } from "../shared/places.ts";
import { outputOf } from "../../process/run.ts";
import type { SetupRun } from "../shared/setup_run.ts";
import { holdsTree, removeAll, type Tree } from "../shared/tree.ts";
import { keepingText, readUserFile } from "../shared/user_file.ts";

/** What the record holds for one settings folder. */
interface Entry {
  /** Whether setup created config.toml. */
  readonly created: boolean;
  readonly changes: ConfigChange[];
}

/** Turns this copy on and every other off, since Codex would run the hooks of each. */
export function enablingEdits(config: Config, marketplace: Readonly<Record<string, string>>): ConfigEdit[] {
  const known = valueAt(config, ["marketplaces", MARKETPLACE]) as Config | null;
  const isKnown = Object.entries(marketplace).every(([key, value]) => known?.[key] === value);
  const others = Object.keys(config.plugins ?? {}).filter((id) => isHarness(id) && id !== PLUGIN_ID);
  return [
    ...isKnown ? [] : [{ path: ["marketplaces", MARKETPLACE], value: marketplace }],
    valueAt(config, ["plugins", PLUGIN_ID])
      ? { path: ["plugins", PLUGIN_ID, "enabled"], value: true }
      : { path: ["plugins", PLUGIN_ID], value: { enabled: true } },
    ...others.map((id) => ({ path: ["plugins", id, "enabled"], value: false })),
  ];
}

export async function prepareInstall(run: SetupRun, place: HostPlace): Promise<(plugin: Tree) => Promise<void>> {
  const source = { source_type: "local", source: run.layout.plugin };
  const edited = await editConfig(place, (config) => enablingEdits(config, source));
  return async (plugin) => {
    await write(run, place, edited);
    const copy = `${cacheOf(place)}/${manifest.version}`;
    if (!holdsTree(copy, plugin)) {
      await run.step(`Have Codex copy the plugin to ${copy}`, [cacheOf(place)], () => addPlugin(place));
    }
    if (run.options.approveHooks) await approveHooks(run, place);
  };
}

/** Records the approval that a user gives under "Hooks need review". */
async function approveHooks(run: SetupRun, place: HostPlace): Promise<void> {
  if (run.options.dryRun) return run.step(`Record your approval of the hooks in ${configFile(place)}`, [], () => {});
  const edits = (await listHooks(place, "/")).hooks.filter(isUnapproved).map(({ key, currentHash }) => {
    const [trusted_hash, trusted_content_hash] = currentHash.split("/");
    return { path: ["hooks", "state", key], value: { trusted_hash, trusted_content_hash } };
  });
  if (edits.length > 0) await write(run, place, await editConfig(place, () => edits), "to approve the hooks");
}

export async function uninstall(run: SetupRun, place: HostPlace): Promise<void> {
  if (!place.program) {
    run.notes.push(`Cannot find "codex" to edit ${configFile(place)}. Delete its "harness" tables yourself.`);
    return;
  }
  const { created, changes } = entriesOf<Entry>(run.record, place.host)[place.dir];
  const isOurs = (config: Config): boolean =>
    [run.layout.plugin, null].includes(valueAt(config, ["marketplaces", MARKETPLACE, "source"]) as string | null);
  // A marketplace that the user has since put in this one's place keeps its plugin.
  const { text, config, changes: undone } = await editConfig(
    place,
    (config) => isOurs(config) ? undoEdits(config, changes) : [],
  );
  await run.edit(configFile(place), created && !text?.trim() ? undefined : text);
  if (!isOurs(config)) return;

  await run.step(`Delete ${cacheOf(place)}`, [], () => removeAll(cacheOf(place)));
  const hadMarketplace = undone.some(({ path, value }) => path[0] === "marketplaces" && value);
  if (hadMarketplace && !undone.some(({ path, value }) => path[1] === PLUGIN_ID && !value)) {
    await run.step("Have Codex copy the plugin from your earlier marketplace", [], () => addPlugin(place));
  }
}

function write(run: SetupRun, place: HostPlace, { text, changes }: EditedConfig, purpose?: string): Promise<void> {
  const created = readUserFile(configFile(place)) === undefined;
  const entry = entriesOf<Entry>(run.record, place.host)[place.dir] ??= { created, changes: [] };
  return run.edit(configFile(place), text, { remember: () => entry.changes.push(...changes), purpose });
}

function addPlugin(place: HostPlace): Promise<string> {
  const add = [place.program!, "plugin", "add", PLUGIN_ID];
  return keepingText(configFile(place), () => outputOf(add, { env: { CODEX_HOME: place.dir } }));
}

function cacheOf({ dir }: HostPlace): string {
  return `${dir}/plugins/cache/${MARKETPLACE}/harness`;
}
