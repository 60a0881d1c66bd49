// The repository that a call of git works on, and whether its present state says anything about that call.

import { isWithin } from "../../paths.ts";
import { changesNothing } from "../../shell/effects.ts";
import { type Options, parseOptions } from "../../shell/options.ts";
import type { GitCall, Invocation } from "../../shell/types.ts";
import type { Place } from "../facts.ts";
import { isMadeByLine } from "../filesystem/target.ts";
import type { Call, Finding } from "../types.ts";
import { zoneOf } from "../zones.ts";

/** A call of git. `place` is undefined when it runs on another machine, or somewhere that cannot be known. */
export interface GitSite extends Call {
  readonly git: GitCall;
  readonly place: Place | undefined;
}

export function siteOf(call: Call): GitSite | undefined {
  if (!call.git) return undefined;
  const { dir, gitDir, workTree } = call.git;
  // A variable that points git elsewhere, to a place that is only known at run time, hides the repository.
  const isHidden = ["GIT_DIR", "GIT_WORK_TREE"].some((name) => call.env.get(name)?.known === false) ||
    call.env.has("GIT_INDEX_FILE");
  return {
    ...call,
    git: call.git,
    place: dir === undefined || call.remote || isHidden ? undefined : { dir, gitDir, workTree },
  };
}

/** Whether all that the line runs before the call changes nothing, or is `harmless` to the question at hand. */
export function isUndisturbed(
  { line, index }: Call,
  harmless: (earlier: Invocation) => boolean = () => false,
): boolean {
  for (let at = index - 1; at >= 0; at--) {
    if (!changesNothing(line[at]) && line[at].git?.command !== "fetch" && !harmless(line[at])) return false;
  }
  return true;
}

/** Whether the call works on a throwaway repository: one in a temporary directory, or one that the line makes. */
export async function isScratch(site: GitSite): Promise<boolean> {
  const { place, context } = site;
  if (!place) return false;
  const { facts, commonDir } = context;
  if ([place.gitDir, place.workTree].some((path) => path && zoneOf(path, context) !== "temp")) return false;
  const isTemp = zoneOf(place.dir, context) === "temp";
  if (!isTemp && !await isMadeByLine(place.dir, site)) return false;

  const earlier = site.line.slice(0, site.index);
  const repository = await facts.repository(place.gitDir ?? place.dir);
  const isProjects = commonDir !== undefined && repository?.commonDir === commonDir;
  // A work tree that the line adds shares the refs and stashes of the repository that it comes from.
  if (earlier.some(({ git }) => git?.command === "worktree" && git.dir && zoneOf(git.dir, context) !== "temp")) {
    return /^(?:reset|checkout|restore|clean|rm|commit)$/.test(site.git.command);
  }
  if (isTemp && repository) return !isProjects && zoneOf(repository.root, context) === "temp";
  // With no repository there yet, a failed `cd` would leave git in the project, unless the line makes one.
  if (isTemp) return !isUndisturbed(site);
  return earlier.some(({ git }) =>
    git?.command === "clone" || (git?.command === "init" && !isWithin(git.dir ?? "/", context.project))
  );
}

/** How to read and judge one subcommand. */
export interface Subcommand {
  /** Its options, as `parseOptions` takes them. */
  readonly spec: string;
  judge(site: GitSite, options: Options): Promise<Finding[]> | Finding[];
}

/** Judges a call of one of `subcommands`. Asking for help and working in a scratch repository pass. */
export async function judgeSubcommand(
  call: Call,
  subcommands: Readonly<Record<string, Subcommand>>,
): Promise<Finding[]> {
  const site = siteOf(call);
  if (!site || !Object.hasOwn(subcommands, site.git.command)) return [];
  const { spec, judge } = subcommands[site.git.command];
  const options = parseOptions(site.git.args, `h|help ${spec}`, { negation: true });
  const findings = options.has("help") ? [] : await judge(site, options);
  return findings.length > 0 && await isScratch(site) ? [] : findings;
}
