// Installs, upgrades and removes Harness for one user, in any host.
import manifest from "../../../deno.json" with { type: "json" };
import { messageOf, shellQuote } from "../../core/text.ts";
import { tryGit } from "../../git/run.ts";
import type { Host } from "../../hosts/host.ts";
import { HOSTS } from "../../hosts/mod.ts";
import { findHosts, type HostPlace, hostPlace, SOURCE, statOf } from "../../hosts/shared/places.ts";
import { entriesOf, recordFile } from "../../hosts/shared/record.ts";
import type { SetupRun } from "../../hosts/shared/setup_run.ts";
import { holdsTree, removeAll, writeTree } from "../../hosts/shared/tree.ts";
import { diagnoseDeno } from "../../hosts/shared/versions.ts";
import { bundle } from "./bundle.ts";
import { addCommand, removeCommand } from "./command.ts";
import { testGuard } from "./probe.ts";
import { diagnoseGit, diagnoseHostVersion, refuseFailures } from "./requirements.ts";
import { keepDeno } from "./runtime.ts";

/** Installs in those of `hosts` that are on this machine. Returns the ones whose hooks passed the test and will run. */
export async function install(run: SetupRun, hosts: readonly Host[]): Promise<Host[]> {
  // Whatever can be refused or needs the network comes before the first write.
  refuseFailures([diagnoseDeno(), await diagnoseGit()]);
  const found = await findHosts(hosts);
  if (found.length === 0) throw new Error(`Cannot find ${namesOf(hosts)} on PATH. Install it, then run setup again.`);
  const places = found.filter(({ obstacle }) => !obstacle);
  const unreachable = found.flatMap(({ host, obstacle }) =>
    obstacle ? `${host.title} is NOT protected: ${obstacle}` : []
  );
  (places.length > 0 ? run.notes : run.problems).push(...unreachable);
  if (places.length === 0) return [];
  const chooseHost = places.length > 1 ? "To leave a host out, name another with `--host`." : "";
  refuseFailures((await Promise.all(places.map(diagnoseHostVersion))).flat(), chooseHost);
  const installers = [];
  for (const place of places) installers.push(await place.setup.prepareInstall(run, place));
  const { plugin, runtime, cache } = run.layout;
  const tree = await bundle({ harness_deno_bin: shellQuote(runtime), harness_cache: shellQuote(cache) });

  try {
    await keepDeno(run);
    if (!holdsTree(plugin, tree)) {
      const paths = [plugin, `${plugin}.new`];
      await run.step(`Copy Harness ${manifest.version} to ${plugin}`, paths, () => writeTree(plugin, tree));
    }
    for (const installIn of installers) await installIn(tree);
    await addCommand(run);
    run.record.origin = await originOfSource() ?? run.record.origin;
    run.save();
    if (run.options.dryRun) return [];

    run.willChange(cache);
    const active = [];
    for (const place of places) if (await verify(run, place)) active.push(place.host);
    const skipped = installedHosts(run).filter((host) => !places.some((place) => place.host === host));
    for (const { title } of skipped) {
      run.notes.push(`This run did not update or test ${title}, which may keep its own copy of the plugin.`);
    }
    if (run.problems.length === 0) return active;
  } catch (error) {
    run.problems.push(messageOf(error));
  }
  run.rollBack();
  return [];
}

/** Removes Harness from `hosts`. The shared copy and the command go with the last host. */
export async function uninstall(run: SetupRun, hosts: readonly Host[]): Promise<void> {
  const { record, layout } = run;
  for (const host of hosts) {
    for (const dir of Object.keys(entriesOf(record, host))) {
      const place = await hostPlace(host);
      await place.setup.uninstall(run, { ...place, dir });
      delete entriesOf(record, host)[dir];
      run.save();
    }
  }
  if (installedHosts(run).length > 0) return;
  await removeCommand(run);
  if (!statOf(recordFile(layout)) && !statOf(`${layout.plugin}/hooks/installed.sh`)) return;
  await run.step(`Delete Harness from ${layout.dir}`, [], async () => {
    // Another program called harness may keep its files in the same folder.
    [layout.plugin, layout.runtime, layout.cache, recordFile(layout)].forEach(removeAll);
    await Deno.remove(layout.dir).catch(() => {});
  });
}

/** The URL that the running clone came from, unless Harness merely lies inside another repository. */
export async function originOfSource(): Promise<string | undefined> {
  const url = statOf(`${SOURCE}/.git`) && await tryGit(SOURCE, ["config", "--get", "remote.origin.url"]);
  return url ? url.replace(/^(https?:\/\/)[^/]*@/, "$1") : undefined;
}

/** Such as `"claude" or "codex"`. */
export function namesOf(hosts: readonly Host[]): string {
  return hosts.map(({ name }) => `"${name}"`).join(" or ");
}

function installedHosts({ record }: SetupRun): Host[] {
  return HOSTS.filter((host) => Object.keys(entriesOf(record, host)).length > 0);
}

/** Tests the installed hooks. Returns whether they work and the host will run them. */
async function verify(run: SetupRun, place: HostPlace): Promise<boolean> {
  const { title } = place.host;
  const { hooks, complaints, hint, conditions } = await place.setup.inspect(place, "/");
  const problem = hooks.length === 0
    ? `it does not load the hooks. ${complaints.length > 0 ? `${complaints.join(". ")}.` : hint}`
    : await testGuard(place, hooks);
  if (problem) run.problems.push(`Harness is not in force in ${title}: ${problem}`);
  const unmet = conditions.flatMap((each) => each.state === "failed" ? `${each.subject}. ${each.remedy}` : []);
  run.notes.push(...unmet.map((text) => `${title} is NOT protected yet: ${text}`));
  return !problem && unmet.length === 0;
}
