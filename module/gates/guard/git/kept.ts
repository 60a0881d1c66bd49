// Judges routine clean-up: a branch or a stash may go once its changes live on elsewhere.

import type { GitCall, Invocation, Word } from "../../../shell/types.ts";
import { earlier } from "../earlier.ts";
import type { Finding } from "../types.ts";
import { judgeMove, refsIn, textsOf } from "./loss.ts";
import { RULES } from "./rules.ts";
import { type GitSite, isUnchangedBefore } from "./site.ts";

/** `git stash clear` asks when there are more stashes than this. */
const MOST_STASHES = 10;

function operandsOf({ args }: GitCall): string[] {
  return args.map(({ text }) => text).filter((text) => !text.startsWith("-"));
}

/** The commands that must have succeeded in this repository, from the last that `isStart` picks. */
function neededSince({ needs = [], git }: GitSite, isStart: (call: GitCall) => boolean): readonly GitCall[] {
  const here = needs.filter(({ dir }) => dir === git.dir);
  const start = here.findLastIndex(isStart);
  return start < 0 ? [] : here.slice(start);
}

/** Whether the call only runs once the line has merged and committed `branch`. */
function isMergedByLine(site: GitSite, branch: string): boolean {
  const [merge, ...later] = neededSince(site, (call) => call.command === "merge" && operandsOf(call).includes(branch));
  const needsCommit = merge?.args.some(({ text }) => /^--(?:squash|no-commit)$/.test(text));
  return merge !== undefined && (!needsCommit || later.some(({ command }) => command === "commit")) &&
    later.every(({ command }) => /^(?:add|commit|push|status|log|branch|worktree)$/.test(command));
}

/** Judges deleting branches by force. */
export async function judgeBranchDeletion(site: GitSite, names: readonly Word[]): Promise<Finding[]> {
  const { place, context: { facts } } = site;
  const branches = names.filter(({ text }) => !isMergedByLine(site, text));
  if (branches.length === 0) return [];
  const findings = await judgeMove(site, { refs: refsIn("heads", branches) });
  const tips = textsOf(refsIn("heads", branches));
  if (findings.length === 0 || findings.some(({ unsure }) => unsure) || !place || !tips) return findings;
  const goneBefore = earlier(site).flatMap(({ git }) =>
    /^(?:branch|tag)$/.test(git?.command ?? "") ? operandsOf(git!).map((name) => `refs/*/${name}`) : []
  );
  const refs = [...tips, ...goneBefore];
  for (const tip of tips) if (!await facts.isMerged(place, { tips: [tip], refs })) return findings;
  return [];
}

/** `stash@{2}` for each way to name that stash. */
function stashName(text: string = "0"): string {
  return /^\d+$/.test(text) ? `stash@{${text}}` : text.replace(/^(?:refs\/)?stash$/, "stash@{0}");
}

/** Whether a command leaves the stashes, and the changes in the work tree, where they are. */
function keepsChanges({ git }: Pick<Invocation, "git">): boolean {
  return /^(?:add|commit|push|status|diff|log)$/.test(git?.command ?? "");
}

async function isApplied(site: GitSite, stash: string): Promise<boolean> {
  const { place, context: { facts } } = site;
  const [apply, ...later] = neededSince(site, ({ command, args }) => command === "stash" && args[0]?.text === "apply");
  if (apply && stashName(operandsOf(apply)[1]) === stash && later.every((git) => keepsChanges({ git }))) return true;
  return place !== undefined && isUnchangedBefore(site, keepsChanges) && await facts.isApplied(place, stash);
}

export async function judgeStashDrop(site: GitSite, stash: Word | undefined): Promise<Finding[]> {
  const unsure = stash?.known === false || !site.place;
  return !unsure && await isApplied(site, stashName(stash?.text)) ? [] : [{ rule: RULES.stash, unsure }];
}

export async function judgeStashClear(site: GitSite): Promise<Finding[]> {
  const { place, context: { facts } } = site;
  for (let at = 0; place && at <= MOST_STASHES; at++) {
    const stash = stashName(String(at));
    if (at > 0 && await facts.commit(place, stash) === undefined) return [];
    if (!await isApplied(site, stash)) break;
  }
  return [{ rule: RULES.stash, effect: "drop every stash", unsure: !place }];
}
