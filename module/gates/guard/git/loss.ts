// Judges whether a git command loses uncommitted changes or commits. It passes only when git shows that it does not.

import { count, excerpt } from "../../../core/text.ts";
import type { Change } from "../../../git/facts/types.ts";
import type { Invocation, Word } from "../../../shell/types.ts";
import { joinWords, literal } from "../../../shell/word.ts";
import { earlier } from "../earlier.ts";
import type { Finding, Rule } from "../types.ts";
import { RULES } from "./rules.ts";
import { type GitSite, isUnchangedBefore, switchedTo } from "./site.ts";

export interface Discard {
  readonly rule: Rule;
  /** Default: the whole work tree. */
  readonly paths?: readonly Word[];
  /** The revision whose files are written, which may land on untracked ones. */
  readonly source?: Word;
  /** Set when the files come from the index, so that what is staged survives. */
  readonly keepsStaged?: boolean;
}

export const HEAD = literal("HEAD");
export const CHANGED_BEFORE = "an earlier command on the line may change what it finds";
const RUN_ALONE = "Run it as a command of its own, so that git can be asked.";

export function textsOf(words: readonly Word[]): string[] | undefined {
  return words.every(({ known }) => known) ? words.map(({ text }) => text) : undefined;
}

/** The reason, if any, why asking git now would not show what the call loses. */
export function doubtAbout(
  site: GitSite,
  words: readonly Word[],
  harmless?: (before: Invocation) => boolean,
): string | undefined {
  if (!site.place) return site.remote ? "it runs elsewhere" : "its work tree cannot be inspected beforehand";
  if (!textsOf(words)) return "an argument is only known at run time";
  return isUnchangedBefore(site, harmless) ? undefined : CHANGED_BEFORE;
}

export function cannotRuleOut(rule: Rule, doubt: string): Finding[] {
  const next = doubt === CHANGED_BEFORE ? RUN_ALONE : "Check the names with git first, and write them out.";
  return [{ rule, effect: `perhaps ${rule.summary}: git cannot rule that out, as ${doubt}`, next, unsure: true }];
}

export function isHardReset({ git }: Invocation): boolean {
  return git?.command === "reset" && git.args.some(({ text }) => text === "--hard");
}

/** Whether the command only puts files back as the index or HEAD has them, and leaves none untracked. */
export function restoresFiles({ git }: Invocation): boolean {
  if (git?.command === "restore") return !git.args.some(({ text }) => /^(?:-\w*[sS]|--s[ot])/.test(text));
  return git?.command === "checkout" && /^(?:HEAD|--|\.)$/.test(git.args[0]?.text);
}

/** Whether a work tree that was clean is still clean after this command. */
function keepsClean(before: Invocation): boolean {
  const { git } = before;
  if (!git) return before.program === "rm" && before.redirects.length === 0;
  if (restoresFiles(before)) return true;
  if (git.command === "checkout" || git.command === "switch") return git.args.length === 1;
  return isHardReset(before) || unstages(before) || /^(?:clean|branch|tag)$/.test(git.command);
}

/** Whether the command puts files in the index back to HEAD, so that only the work tree has what was staged. */
function unstages({ git }: Invocation): boolean {
  if (git?.command === "restore") {
    const has = (option: RegExp): boolean => git.args.some(({ text }) => option.test(text));
    return has(/^(?:-\w*S|--st)/) && !has(/^(?:-\w*s|--so)/);
  }
  const first = git?.args.find(({ text }) => !/^(?:-q|--quiet|--mixed)$/.test(text))?.text ?? "HEAD";
  return git?.command === "reset" && /^(?:HEAD|--|\.)$/.test(first);
}

/** Judges overwriting files in the work tree. */
export async function judgeDiscard(site: GitSite, discard: Discard): Promise<Finding[]> {
  const { rule, paths = [], source } = discard;
  const keepsStaged = discard.keepsStaged && !earlier(site).some(unstages);
  const { place, context: { facts } } = site;
  const pathspecs = textsOf(paths);
  const doubt = doubtAbout(site, [...paths, ...(source ? [source] : [])], keepsClean);
  if (!place || !pathspecs) return cannotRuleOut(rule, doubt ?? "");
  const changes = await facts.changes(place, pathspecs);
  if (!changes) return cannotRuleOut(rule, "it finds no such work tree or path");

  const incoming = source?.known && changes.some(({ untracked }) => untracked)
    ? new Set(await facts.files(place, source.text))
    : undefined;
  function isLost({ path, untracked, staged, unstaged }: Change): boolean {
    return untracked ? incoming?.has(path) ?? false : unstaged || (staged && !keepsStaged);
  }
  const lost = changes.filter(isLost);
  if (lost.length > 0) {
    const where = lost.length === 1 ? excerpt(lost[0].path, 120) : count(lost.length, "file");
    const next = doubt === CHANGED_BEFORE ? `${rule.next} ${RUN_ALONE}` : undefined;
    const root = (await facts.repository(place.dir))?.root;
    const target = doubt ? undefined : JSON.stringify([root, lost.map(({ path }) => path)]);
    return [{ rule, effect: `discard uncommitted changes in ${where}`, next, target }];
  }
  if (doubt) return cannotRuleOut(rule, doubt);
  if (pathspecs.length === 0 || changes.length > 0 || await facts.tracks(place, pathspecs)) return [];
  const held = source && await facts.files(place, source.text);
  const isNew = pathspecs.every((path) => held?.some((file) => `/${file}/`.includes(`/${path.replace(/\/$/, "")}/`)));
  return isNew ? [] : cannotRuleOut(rule, "it does not know every path");
}

/** Whether this earlier command leaves it safe to ask git now which commits a later one would abandon. */
function keepsCommits(before: Invocation): boolean {
  const { git } = before;
  if (!git) return before.program === "rm" || before.program === "gh";
  if (/^(?:checkout|switch)$/.test(git.command)) {
    return !git.args.some(({ text }) => /^(?:-[BC]|--force-create)/.test(text));
  }
  if (git.command === "push") return !git.args.some(({ text }) => /^(?:-d|--delete|:.+)$/.test(text));
  return /^(?:pull|worktree|stash|add|clean|restore|remote)$/.test(git.command) || deletedBy(before).length > 0;
}

/** The refs that a `git branch -d` or `git tag -d` deletes. */
function deletedBy({ git }: Invocation): string[] {
  const folder = git?.command === "branch" ? "heads" : git?.command === "tag" ? "tags" : undefined;
  if (!folder || !git?.args.some(({ text }) => /^(?:-[dD]|--delete)$/.test(text))) return [];
  return git.args.filter(({ text }) => !text.startsWith("-")).map(({ text, known }) =>
    `refs/${folder}/${known ? text : "*"}`
  );
}

export interface Move {
  /** Revisions that name the refs that go or move. */
  readonly refs: readonly Word[];
  /** Where they move to. */
  readonly to?: Word;
  /** Set when the command creates a ref that does not exist, so that an unknown name is no surprise. */
  readonly creates?: boolean;
}

/** Judges deleting or moving refs. */
export async function judgeMove(site: GitSite, { refs, to, creates }: Move): Promise<Finding[]> {
  const { place, context: { facts } } = site;
  const rule = RULES.commits;
  // After a switch, HEAD is the branch switched to, and git cannot yet resolve a revision that starts from it.
  const switched = switchedTo(site);
  const tips = textsOf(refs.map((ref) => ref.text === "HEAD" && switched ? switched : ref));
  const isStale = switched && to && /^(?:HEAD|@)/.test(to.text);
  const doubt = doubtAbout(site, [...refs, ...(to ? [to] : [])], isStale ? undefined : keepsCommits);
  if (!place || !tips) return cannotRuleOut(rule, doubt ?? "");
  const names = await Promise.all(tips.map((tip) => facts.refName(place, tip)));
  if (names.includes(undefined)) return creates ? [] : cannotRuleOut(rule, "it does not know every name");
  if (doubt) return cannotRuleOut(rule, doubt);
  const going = [...names.flatMap((name) => name || []), ...earlier(site).flatMap(deletedBy)];
  const lost = await facts.abandoned(place, { tips, refs: going, kept: to && [to.text] });
  if (lost === undefined) return cannotRuleOut(rule, "it does not know the revision");
  return lost === 0 ? [] : [{ rule, effect: `leave ${count(lost, "commit")} on no branch or tag` }];
}

/** The full names of branches or tags. */
export function refsIn(folder: "heads" | "tags", names: readonly Word[]): Word[] {
  return names.map((name) => joinWords([literal(`refs/${folder}/`), name]));
}

/** Judges pointing a branch or a tag, which need not exist yet, at the revision `to`. */
export function judgeReplace(site: GitSite, folder: "heads" | "tags", name: Word, to: Word = HEAD): Promise<Finding[]> {
  return judgeMove(site, { refs: refsIn(folder, [name]), to, creates: true });
}
