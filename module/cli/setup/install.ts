// Installs, upgrades and removes Harness for one user.
import manifest from "../../../deno.json" with { type: "json" };
import { tryGit } from "../../git/run.ts";
import type { Host } from "../../core/event.ts";
import { count, shellQuote } from "../../core/text.ts";
import { bundle, holdsThisDeno, keepDeno } from "./bundle.ts";
import { prepareClaude, removeFromClaude } from "./claude.ts";
import { approveHooks, prepareCodex, removeFromCodex } from "./codex.ts";
import { addCommand, removeCommand } from "./command.ts";
import { inspect, unapproved } from "./inspect.ts";
import { findHosts, HOST_NAMES, type HostPlace, hostPlace, SOURCE, statOf } from "./places.ts";
import { liveTest } from "./probe.ts";
import type { Session } from "./session.ts";
import { holdsTree, removeAll, writeTree } from "./tree.ts";

export interface InstallOptions {
  /** Default: every host that is found. */
  readonly host?: Host;
  readonly approveCodexHooks: boolean;
  readonly editProfile: boolean;
}

/** Gives the hosts whose hooks passed the live test and will run. */
export async function install(session: Session, options: InstallOptions): Promise<Host[]> {
  const places = findHosts().filter(({ host }) => host === (options.host ?? host));
  if (places.length === 0) {
    const wanted = options.host ? `"${options.host}"` : '"claude" or "codex"';
    throw new Error(`Cannot find ${wanted} on PATH. Install it, then run setup again.`);
  }
  // Whatever can be refused or needs the network comes before the first write.
  const installers = [];
  for (const place of places) {
    installers.push(place.host === "claude" ? prepareClaude(session, place) : await prepareCodex(session, place));
  }
  const { dir, plugin, runtime } = session.layout;
  const tree = await bundle({ harness_deno_bin: shellQuote(runtime), harness_cache: shellQuote(`${dir}/cache`) });

  if (!holdsThisDeno(runtime)) {
    await session.step(`Keep Deno ${Deno.version.deno} in ${runtime}`, () => keepDeno(runtime));
  }
  if (!holdsTree(plugin, tree)) {
    await session.step(`Copy Harness ${manifest.version} to ${plugin}`, () => writeTree(plugin, tree));
  }
  for (const installIn of installers) await installIn(tree);
  const codex = places.find(({ host }) => host === "codex");
  if (codex && options.approveCodexHooks) await approveHooks(session, codex);
  await addCommand(session, options.editProfile);
  session.record.origin = await originOfSource() ?? session.record.origin;
  session.save();

  if (session.dryRun) return [];
  if (!codex && Object.keys(session.record.codex).length > 0) {
    session.notes.push("Codex keeps its own copy of the plugin, which this run did not update.");
  }
  const verdicts = await Promise.all(places.map((place) => verify(session, place)));
  return places.filter((_, index) => verdicts[index]).map(({ host }) => host);
}

/** The shared copy and the command go with the last host. */
export async function uninstall(session: Session, only?: Host): Promise<void> {
  const { record, layout } = session;
  for (const host of only ? [only] : ["claude", "codex"] as const) {
    for (const dir of Object.keys(record[host])) {
      const place = { ...hostPlace(host), dir };
      if (host === "claude") await removeFromClaude(session, place);
      else if (place.program) await removeFromCodex(session, place);
      else session.notes.push(`Cannot find "codex" to edit ${dir}/config.toml. Delete its "harness" tables yourself.`);
      delete record[host][dir];
      session.save();
    }
  }
  if (Object.keys({ ...record.claude, ...record.codex }).length > 0) return;
  await removeCommand(session);
  // Another program called harness may keep its files in the same folder.
  const ours = [layout.plugin, layout.runtime, `${layout.dir}/cache`, `${layout.dir}/install.json`];
  if (!statOf(ours[3]) && !statOf(`${layout.plugin}/hooks/installed.sh`)) return;
  await session.step(`Delete Harness from ${layout.dir}`, async () => {
    ours.forEach(removeAll);
    await Deno.remove(layout.dir).catch(() => {});
  });
}

/** The URL that the running clone came from, unless Harness merely lies inside another repository. */
export async function originOfSource(): Promise<string | undefined> {
  const url = statOf(`${SOURCE}/.git`) && await tryGit(SOURCE, ["config", "--get", "remote.origin.url"]);
  return url ? url.replace(/^(https?:\/\/)[^/]*@/, "$1") : undefined;
}

async function verify(session: Session, place: HostPlace): Promise<boolean> {
  const name = HOST_NAMES[place.host];
  const installation = await inspect(place);
  const hint = place.host === "claude"
    ? "It ignores a settings.json that holds an invalid value; `claude doctor` names it"
    : "Look for `hooks = false` or `plugins = false` in its config.toml, and for your organisation's requirements";
  const problem = installation.hooks.length === 0
    ? `it does not load the hooks. ${installation.warnings.join(". ") || hint}.`
    : await liveTest(installation);
  if (problem) session.problems.push(`Harness is not in force in ${name}: ${problem}`);

  const waiting = unapproved(installation);
  if (waiting.length > 0) {
    const effect = waiting.some(({ approval }) => approval?.status === "modified")
      ? "the plugin has changed since you approved it, so Codex skips its hooks or blocks every command"
      : "it silently skips hooks that you have not approved";
    session.notes.push(
      `Codex is NOT protected yet: ${effect}. Start \`codex\` and trust ${count(waiting.length, "hook")} under ` +
        '"Hooks need review", or run: harness setup --approve-codex-hooks',
    );
  }
  return !problem && waiting.length === 0;
}
