import { messageOf } from "../../core/text.ts";
import { claudeEnvironment, claudePlugins, inspect } from "./inspect.ts";
import { firstLooseLine } from "./json_text.ts";
import { type HostPlace, isHarness, MARKETPLACE, PLUGIN_ID } from "./places.ts";
import { outputOf } from "../../process/run.ts";
import type { Session } from "./session.ts";
import { grant, readSettings, revoke, type Wish } from "./settings.ts";
import { removeAll } from "./tree.ts";
import { keepingText, readUserFile } from "./user_file.ts";

/** What a reviewer subagent needs to look at a change without asking. */
export const REVIEWER_RULES = ["log", "diff", "show", "status", "rev-parse"].map((verb) => `Bash(git ${verb} *)`);

type Source = Readonly<Record<string, string | undefined>>;

export function enablingWishes(source: Source): Wish[] {
  return [
    { path: ["extraKnownMarketplaces", MARKETPLACE, "source"], value: source },
    { path: ["enabledPlugins", PLUGIN_ID], value: true },
    ...REVIEWER_RULES.map((value) => ({ path: ["permissions", "allow"], value, inList: true })),
  ];
}

/** Reads and checks settings.json now, and gives the function that installs. */
export function prepareClaude(session: Session, place: HostPlace): () => Promise<void> {
  const file = settingsFile(place);
  const { plugin } = session.layout;
  const before = readUserFile(file);
  // Claude Code loads one plugin of a name, and that must be this one.
  const others = Object.entries(readSettings(before, file).enabledPlugins ?? {})
    .filter(([id, enabled]) => enabled && isHarness(id) && id !== PLUGIN_ID)
    .map(([id]) => ({ path: ["enabledPlugins", id], value: false }));
  const { text, changes } = grant(before, [...enablingWishes({ source: "directory", path: plugin }), ...others], file);

  return async () => {
    const recorded = session.record.claude[place.dir] ??= [];
    await session.edit(file, text, { remember: () => recorded.push(...changes) });
    const line = firstLooseLine(text);
    if (line === undefined) {
      await session.unlink(fallbackLink(place), plugin);
      return await register(session, place);
    }
    await session.link(fallbackLink(place), plugin);
    session.notes.push(
      `${file}:${line}: Claude Code ignores a whole settings file that holds a comment or a trailing comma, so none of ` +
        `your settings in it apply. Harness loads from ${
          fallbackLink(place)
        } instead. Mend the file and run setup again.`,
    );
  };
}

export async function removeFromClaude(session: Session, place: HostPlace): Promise<void> {
  const file = settingsFile(place);
  const before = readUserFile(file);
  // A marketplace that the user has since put in this one's place keeps its plugin.
  const source = sourceIn(before, file);
  const isOurs = !source || source.path === session.layout.plugin;
  const changes = session.record.claude[place.dir]
    .filter((change) => isOurs || change.kind === "started" || change.path[0] !== "enabledPlugins");
  const text = revoke(before, changes, file);
  await session.edit(file, text);
  await session.unlink(fallbackLink(place), session.layout.plugin);
  if (!isOurs || !place.program) return;

  const earlier = sourceIn(text, file);
  const address = earlier && (earlier.path ?? [earlier.url ?? earlier.repo, earlier.ref].filter(Boolean).join("#"));
  const restores = address && address !== session.layout.plugin;
  if (!restores && !await isRegistered(session, place)) return;
  await session.step(restores ? `Point Claude Code back at ${address}` : "Unregister the plugin in Claude Code", () => {
    const commands = restores ? [["marketplace", "add", address]] : [["marketplace", "remove", MARKETPLACE]];
    removeAll(`${place.dir}/plugins/cache/${MARKETPLACE}/harness`);
    return pluginCommands(place, commands).catch((error) => session.notes.push(messageOf(error)));
  });
}

/** The keys in settings.json load the plugin, but only Claude Code's own commands list it and replace an older source. */
async function register(session: Session, place: HostPlace): Promise<void> {
  if (!place.program || await isRegistered(session, place)) return;
  if (!session.dryRun && (await inspect(place)).id?.endsWith("-managed")) return;
  await session.step(
    "Register the plugin with Claude Code",
    () => pluginCommands(place, [["marketplace", "add", session.layout.plugin], ["install", PLUGIN_ID]]),
  );
}

/** A dry run goes by the record, since even listing plugins makes Claude Code write its own state. */
async function isRegistered(session: Session, place: HostPlace): Promise<boolean> {
  if (session.dryRun) return session.record.claude[place.dir].length > 0;
  return (await claudePlugins(place)).some(({ readFromFolder }) => readFromFolder === session.layout.plugin);
}

function pluginCommands(place: HostPlace, commands: readonly string[][]): Promise<void> {
  return keepingText(settingsFile(place), async () => {
    for (const args of commands) {
      await outputOf([place.program!, "plugin", ...args], { env: claudeEnvironment(place.dir) });
    }
  });
}

function sourceIn(text: string | undefined, file: string): Source | undefined {
  const known = readSettings(text, file).extraKnownMarketplaces as Record<string, { source?: Source }> | undefined;
  return known?.[MARKETPLACE]?.source;
}

function settingsFile({ dir }: HostPlace): string {
  return `${dir}/settings.json`;
}

/** Claude Code loads a plugin from here without any setting, unless an installed one has its name. */
function fallbackLink({ dir }: HostPlace): string {
  return `${dir}/skills/harness`;
}
