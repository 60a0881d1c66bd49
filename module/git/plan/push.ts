// From the destinations of a push to the commits and tags that leave.
import { isOn, setting } from "../config.ts";
import type { PlannedPush } from "../outgoing.ts";
import { git, tryGit } from "../run.ts";
import { pushOptions, type ResolvedPush, resolvePush } from "./destinations.ts";
import type { Simulation } from "./simulation.ts";
import { publishedOn, transferOf, UNKNOWN_TRANSFER } from "./updates.ts";

/** One push for each remote; none for a dry run or a deletion. */
export async function simulatePush(simulation: Simulation): Promise<PlannedPush[]> {
  const { invocation, checkout } = simulation;
  if (pushOptions(invocation).has("delete")) return [];
  return await Promise.all((await resolvePush(invocation, checkout)).map((each) => plannedPush(each, simulation)));
}

async function plannedPush(resolved: ResolvedPush, simulation: Simulation): Promise<PlannedPush> {
  const { remote, remoteKnown, destinations } = resolved;
  const { invocation, checkout, checkout: { repository, refs } } = simulation;
  const sent = destinations.filter(({ action }) => action === "set");
  const targets = sent.flatMap(({ ref, source }) => source?.commit ? { ref, tip: source.commit } : []);
  const pulledElsewhere = [...checkout.pulled].some((each) => !publishedOn(remote).remotes!.includes(each));
  const isUnknown = targets.length < sent.length || sent.length > 0 && (refs.unknown || pulledElsewhere);
  if (isUnknown || await pushesSubmodules(simulation)) {
    return { kind: "push", repository, remote, targets: [], ...UNKNOWN_TRANSFER };
  }

  // The line may have removed or renamed a remote, so its tracking branches are taken from the simulation.
  const all = await refs.all();
  const folders = remoteKnown ? publishedOn(remote).remotes!.map((name) => `refs/remotes/${name}/`) : ["refs/remotes/"];
  const commits = [...all].flatMap(([name, { commit }]) =>
    folders.some((each) => name.startsWith(each)) && commit || []
  );
  const transfer = await transferOf(repository, targets, { commits });
  const tags = sent.flatMap(({ source }) => source?.tag ?? []);
  const options = pushOptions(invocation);
  if (
    options.has("follow-tags") ||
    isOn(await refs.config(invocation), "push.followtags") && !options.has("no-follow-tags")
  ) {
    const input = targets.map(({ tip }) => `${tip}\n`).join("");
    const reached = new Set((await git(repository.gitDir, ["rev-list", "--stdin"], { input })).split("\n"));
    for (const { tag, commit } of all.values()) if (tag && reached.has(commit!)) tags.push(tag);
  }
  const afterPull = checkout.integrates && transfer.updates!.length > 0;
  return { kind: "push", repository, remote, targets, ...transfer, tags, ...afterPull && { afterPull } };
}

/** Whether git would first push commits of a submodule. */
async function pushesSubmodules({ invocation, checkout: { refs, repository } }: Simulation): Promise<boolean> {
  const options = pushOptions(invocation);
  const config = await refs.config(invocation);
  const mode = options.value("recurse-submodules")?.text ?? setting(config, "push.recursesubmodules");
  const recurses = mode ? /^(?:on-demand|only)$/.test(mode) : isOn(config, "submodule.recurse");
  if (!recurses || options.has("no-recurse-submodules")) return false;
  const unpushed = "git rev-list --max-count=1 HEAD --not --remotes";
  return Boolean(await tryGit(repository.root, ["submodule", "--quiet", "foreach", "--recursive", unpushed]));
}
