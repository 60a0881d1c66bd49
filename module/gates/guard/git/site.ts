// Finds the repository that a call of git works on, and whether earlier commands on the line may change it first.

import { isWithin } from "../../../core/paths.ts";
import type { Place } from "../../../git/facts/types.ts";
import { changesNothing } from "../../../shell/effects.ts";
import { type Options, parseOptions } from "../../../shell/options.ts";
import type { GitCall, Invocation, Word } from "../../../shell/types.ts";
import { earlier, LOOK_BACK } from "../earlier.ts";
import { isMadeByLine } from "../filesystem/target.ts";
import type { Call, Finding, Findings } from "../types.ts";
import { zoneOf } from "../zones.ts";

/** A call of git. `place` is undefined when it runs on another machine, or somewhere that cannot be known. */
export interface GitSite extends Call {
  readonly git: GitCall;
  readonly place: Place | undefined;
}

export function siteOf(call: Call): GitSite | undefined {
  if (!call.git) return undefined;
  const { dir, gitDir, workTree } = call.git;
  // The repository's index says nothing about another index, or about a foreign folder that is made its work tree.
  const isHidden = call.env.has("GIT_INDEX_FILE") ||
    (workTree !== undefined && zoneOf(workTree, call.context) === "outside");
  const place = dir === undefined || call.remote || isHidden ? undefined : { dir, gitDir, workTree };
  return { ...call, git: call.git, place };
}

/** The values of a config key for the call. The key's section and name must be in lower case. */
export async function setting({ git, place, context }: GitSite, key: string): Promise<readonly string[]> {
  const given = git.config.get(key);
  return given !== undefined ? [given] : (place && (await context.facts.config(place)).get(key)) ?? [];
}

/** Whether all that the line runs before the call changes nothing, or is `harmless` to the question at hand. */
export function isUnchangedBefore(call: Call, harmless: (before: Invocation) => boolean = () => false): boolean {
  return call.index <= LOOK_BACK &&
    earlier(call).every((before) => changesNothing(before) || before.git?.command === "fetch" || harmless(before));
}

/** The branch to which the line last switches this repository before the call. */
export function switchedTo(site: GitSite): Word | undefined {
  const args = earlier(site).findLast(({ git }) =>
    /^(?:checkout|switch)$/.test(git?.command ?? "") && git?.dir === site.git.dir &&
    !git?.args.some(({ text }) => /^(?:--|\.)$/.test(text))
  )?.git?.args;
  return args?.find(({ text }) => !/^-./.test(text));
}

/** The calls of `git worktree add` that come earlier on the line. */
export function worktreesAdded(call: Call): GitCall[] {
  return earlier(call).flatMap(({ git }) => git?.command === "worktree" && git.args[0]?.text === "add" ? git : []);
}

function mayMakeRepository(before: Invocation, { context, git }: GitSite): boolean {
  if (/^(?:init|clone)$/.test(before.git?.command ?? "")) return true;
  // Any other command that runs in the folder needs it to be there already.
  const paths = [before.cwd === git.dir ? undefined : before.cwd, ...before.args.map(({ text }) => text)];
  return !changesNothing(before) && paths.some((path) => path?.startsWith("/") && zoneOf(path, context) === "temp");
}

/** Whether the call works on a throwaway repository: one in a temporary directory, or one that the line makes. */
export async function isScratch(site: GitSite): Promise<boolean> {
  const { place, context } = site;
  if (!place) return false;
  const { facts, commonDir } = context;
  if ([place.gitDir, place.workTree].some((path) => path && zoneOf(path, context) !== "temp")) return false;
  const isTemp = zoneOf(place.dir, context) === "temp";
  if (!isTemp && !await isMadeByLine(place.dir, site)) return false;

  const repository = await facts.repository(place.gitDir ?? place.dir);
  const isProjects = commonDir !== undefined && repository?.commonDir === commonDir;
  // A work tree that the line adds shares the refs and stashes of the repository that it comes from.
  if (worktreesAdded(site).some(({ dir }) => dir && zoneOf(dir, context) !== "temp")) {
    return /^(?:reset|checkout|restore|clean|rm|commit)$/.test(site.git.command);
  }
  if (isTemp && repository) return !isProjects && zoneOf(repository.root, context) === "temp";
  // With no repository there yet, a failed `cd` would leave git in the project, unless the line makes one.
  if (isTemp) return earlier(site).some((before) => mayMakeRepository(before, site));
  return earlier(site).some(({ git }) =>
    git?.command === "clone" || (git?.command === "init" && !isWithin(git.dir ?? "/", context.project))
  );
}

/** How to read and judge one subcommand. */
export interface Subcommand {
  /** Its options, as `parseOptions` takes them. */
  readonly spec: string;
  judge(site: GitSite, options: Options): Findings;
}

/** Whether a script's command tests for uncommitted changes or saves them, so that today's may not be there later. */
function looksAfterChanges({ git }: Invocation): boolean {
  return /^(?:stash|commit|diff-index)$/.test(git?.command ?? "") || /^(?:diff|status)$/.test(git?.command ?? "") &&
      git!.args.some(({ text }) => /^(?:--quiet|--exit-code|--porcelain|--short|-s)/.test(text));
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
  if (findings.length === 0 || await isScratch(site)) return [];
  const isGuarded = site.script && /^(?:reset|checkout|switch|restore)$/.test(site.git.command) &&
    earlier(site).some((before) => before.script && looksAfterChanges(before));
  return isGuarded ? findings.map((finding) => ({ ...finding, unsure: true })) : findings;
}
