import manifest from "../../../deno.json" with { type: "json" };
import {
  type Config,
  type ConfigEdit,
  configFile,
  editConfig,
  type EditedConfig,
  undo,
  valueAt,
} from "./codex_config.ts";
import { inspect, unapproved } from "./inspect.ts";
import { type HostPlace, isHarness, MARKETPLACE, PLUGIN_ID } from "./places.ts";
import { outputOf } from "../../process/run.ts";
import type { Session } from "./session.ts";
import { holdsTree, removeAll, type Tree } from "./tree.ts";
import { keepingText, readUserFile } from "./user_file.ts";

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

/** Reads and checks config.toml now, and gives the function that installs. */
export async function prepareCodex(session: Session, place: HostPlace): Promise<(plugin: Tree) => Promise<void>> {
  const source = { source_type: "local", source: session.layout.plugin };
  const edited = await editConfig(place, (config) => enablingEdits(config, source));
  return async (plugin) => {
    await write(session, place, edited);
    const copy = `${cacheOf(place)}/${manifest.version}`;
    if (!holdsTree(copy, plugin)) await session.step(`Have Codex copy the plugin to ${copy}`, () => addPlugin(place));
  };
}

/** Records the approval that a user gives under "Hooks need review". */
export async function approveHooks(session: Session, place: HostPlace): Promise<void> {
  if (session.dryRun) return session.step(`Record your approval of the hooks in ${configFile(place)}`, () => {});
  const edits = unapproved(await inspect(place)).map(({ approval }) => {
    const [trusted_hash, trusted_content_hash] = approval!.hash.split("/");
    return { path: ["hooks", "state", approval!.key], value: { trusted_hash, trusted_content_hash } };
  });
  if (edits.length > 0) await write(session, place, await editConfig(place, () => edits), "to approve the hooks");
}

export async function removeFromCodex(session: Session, place: HostPlace): Promise<void> {
  const { created, changes } = session.record.codex[place.dir];
  const isOurs = (config: Config): boolean =>
    [session.layout.plugin, null].includes(valueAt(config, ["marketplaces", MARKETPLACE, "source"]) as string | null);
  // A marketplace that the user has since put in this one's place keeps its plugin.
  const { text, config, changes: undone } = await editConfig(
    place,
    (config) => isOurs(config) ? undo(config, changes) : [],
  );
  await session.edit(configFile(place), created && !text?.trim() ? undefined : text);
  if (!isOurs(config)) return;

  await session.step(`Delete ${cacheOf(place)}`, () => removeAll(cacheOf(place)));
  const hadMarketplace = undone.some(({ path, value }) => path[0] === "marketplaces" && value);
  if (hadMarketplace && !undone.some(({ path, value }) => path[1] === PLUGIN_ID && !value)) {
    await session.step("Have Codex copy the plugin from your earlier marketplace", () => addPlugin(place));
  }
}

function write(session: Session, place: HostPlace, { text, changes }: EditedConfig, purpose?: string): Promise<void> {
  const created = readUserFile(configFile(place)) === undefined;
  const entry = session.record.codex[place.dir] ??= { created, changes: [] };
  return session.edit(configFile(place), text, { remember: () => entry.changes.push(...changes), purpose });
}

function addPlugin(place: HostPlace): Promise<string> {
  const add = [place.program!, "plugin", "add", PLUGIN_ID];
  return keepingText(configFile(place), () => outputOf(add, { env: { CODEX_HOME: place.dir } }));
}

function cacheOf({ dir }: HostPlace): string {
  return `${dir}/plugins/cache/${MARKETPLACE}/harness`;
}
