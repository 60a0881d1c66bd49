// Commands of git that overwrite or delete files in the work tree.

import { isCache } from "../../../core/disposable.ts";
import { resolve } from "../../../core/paths.ts";
import { count, excerpt, listSome } from "../../../core/text.ts";
import type { Options } from "../../../shell/options.ts";
import type { Word } from "../../../shell/types.ts";
import { literal, unknown } from "../../../shell/word.ts";
import type { Finding, Findings } from "../types.ts";
import { zoneOf } from "../zones.ts";
import {
  cannotRuleOut,
  CHANGED_BEFORE,
  doubtAbout,
  HEAD,
  isHardReset,
  judgeDiscard,
  judgeMove,
  judgeReplace,
  restoresFiles,
  textsOf,
} from "./loss.ts";
import { RULES } from "./rules.ts";
import { type GitSite, isUnchangedBefore, setting, type Subcommand, worktreesAdded } from "./site.ts";

const PATHS =
  "pathspec-from-file= pathspec-file-nul p|patch U|unified= inter-hunk-context= q|quiet recurse-submodules=?";

function pathsOf(options: Options, from: number): readonly Word[] {
  return options.has("pathspec-from-file") ? [unknown("--pathspec-from-file")] : options.operands.slice(from);
}

async function reset(site: GitSite, options: Options): Promise<Finding[]> {
  const mode = options.given.findLast(({ name }) => /^(?:hard|merge|keep|soft|mixed)$/.test(name))?.name;
  if (mode === undefined || mode === "soft" || mode === "mixed") return [];
  const [to] = options.operands;
  const changes = mode === "keep" ? [] : await judgeDiscard(site, { rule: RULES.reset, source: to });
  return to && to.text !== "HEAD" ? [...changes, ...await judgeMove(site, { refs: [HEAD], to })] : changes;
}

function resetBranch(site: GitSite, branch: Word | undefined, start: Word | undefined): Findings {
  return branch ? judgeReplace(site, "heads", branch, start) : [];
}

/** Whether a lone operand of `git checkout` names files rather than a branch. */
async function namesFiles(word: Word, { place, context: { facts } }: GitSite): Promise<boolean> {
  if (!word.known) return word.listedBy?.git?.command === "diff" || word.listedBy?.git?.command === "ls-files";
  // No ref has such a name.
  if (/^[./]|^:(?!\/.)|[*?]|\/$/.test(word.text)) return true;
  return place !== undefined && await facts.tracks(place, [word.text]) &&
    await facts.refName(place, word.text) === undefined;
}

/** An agent's shell has no terminal, so an interactive command does nothing unless the line feeds it answers. */
function isAnswered({ stdin, redirects }: GitSite): boolean {
  return stdin !== undefined || redirects.some(({ mode, target }) => mode === "read" && target.text !== "/dev/null");
}

async function checkout(site: GitSite, options: Options): Promise<Finding[]> {
  const { operands, dashDash } = options;
  const [first] = operands;
  const rule = RULES.checkout;
  if (options.has("patch") && !isAnswered(site)) return [];
  let revisions = dashDash ?? Math.min(operands.length, 1);
  if (dashDash === undefined && first && !options.has("b", "B", "orphan", "track", "detach")) {
    const isRevision = operands.length > 1 && first.known && site.place &&
      await site.context.facts.refName(site.place, first.text) !== undefined;
    if (!isRevision && (options.has("ours", "theirs") || await namesFiles(first, site))) revisions = 0;
  }
  const paths = pathsOf(options, revisions);
  const source = revisions > 0 ? first : undefined;
  if (paths.length > 0) {
    if (options.has("ours", "theirs", "merge") && await areConflicts(paths, site)) return [];
    return judgeDiscard(site, { rule, paths, source, keepsStaged: !source });
  }
  const changes = options.has("force", "patch") ? await judgeDiscard(site, { rule, source }) : [];
  return [...changes, ...await resetBranch(site, options.value("B"), source)];
}

/** Taking one side of a conflict loses nothing: both sides are committed. */
async function areConflicts(paths: readonly Word[], { place, context }: GitSite): Promise<boolean> {
  const pathspecs = textsOf(paths);
  const changes = place && pathspecs && await context.facts.changes(place, pathspecs);
  return !!changes?.some(({ conflicted }) => conflicted) &&
    changes.every(({ conflicted, unstaged }) => conflicted || !unstaged);
}

async function switchBranch(site: GitSite, options: Options): Promise<Finding[]> {
  const [source] = options.operands;
  const changes = options.has("force", "discard-changes")
    ? await judgeDiscard(site, { rule: RULES.checkout, source })
    : [];
  return [...changes, ...await resetBranch(site, options.value("C"), source)];
}

async function restore(site: GitSite, options: Options): Promise<Finding[]> {
  const paths = pathsOf(options, 0);
  if (options.has("staged") && !options.has("worktree")) return [];
  if (options.has("patch") ? !isAnswered(site) : paths.length === 0) return [];
  if (options.has("ours", "theirs", "merge") && await areConflicts(paths, site)) return [];
  const source = options.value("source");
  return judgeDiscard(site, { rule: RULES.restore, paths, source, keepsStaged: !options.has("staged") });
}

/** `git diff | git apply -R` undoes the work tree's changes. */
async function apply(site: GitSite, options: Options): Promise<Finding[]> {
  const diff = site.stdin?.listedBy?.git;
  if (diff?.command !== "diff" || !options.has("reverse") || options.has("cached", "check", "stat")) return [];
  const named = diff.args.filter(({ text }) => !text.startsWith("-"));
  const commits = await Promise.all(named.map(async (word) => !await namesFiles(word, site)));
  // Between two commits, the diff holds nothing that is uncommitted.
  if (commits.filter(Boolean).length > 1 || named.some(({ text }) => /\w\.\.+\w/.test(text))) return [];
  return judgeDiscard(site, { rule: RULES.restore, paths: named.filter((_, at) => !commits[at]) });
}

async function clean(site: GitSite, options: Options): Promise<Finding[]> {
  const { place, context: { facts } } = site;
  const rule = RULES.clean;
  if (options.has("dry-run") || options.has("interactive") && !isAnswered(site)) return [];
  const needsNoForce = async (): Promise<boolean> =>
    /^(?:false|no|off|0)$/i.test((await setting(site, "clean.requireforce")).at(-1) ?? "");
  if (!options.has("force", "interactive") && !await needsNoForce()) return [];
  const excludes = options.values("exclude");
  const doubt = doubtAbout(
    site,
    [...options.operands, ...excludes],
    (before) => isHardReset(before) || restoresFiles(before),
  );
  const paths = textsOf(options.operands);
  if (!place || !paths) return cannotRuleOut(rule, doubt ?? "");
  // Ignored files such as `.env` exist nowhere else, so they pass only where the command names them.
  const flags = options.given.flatMap(({ name }) =>
    /^[dfxX]$/.test(name) && (paths.length === 0 || !/x/i.test(name)) ? `-${name}` : []
  );
  flags.push(...excludes.map(({ text }) => `--exclude=${text}`));
  const removed = await facts.cleanable(place, [...flags, "--", ...paths]);
  if (!removed) return cannotRuleOut(rule, "it finds no such work tree or path");
  const lost = options.has("X") && paths.length > 0
    ? []
    : removed.filter((path) => paths.length === 0 || !isCache(path));
  if (lost.length === 0) return doubt ? cannotRuleOut(rule, doubt) : [];
  return [{ rule, effect: `delete ${count(lost.length, "untracked path")}: ${excerpt(listSome(lost, 3), 200)}` }];
}

function rm(site: GitSite, options: Options): Findings {
  if (!options.has("force") || options.has("cached", "dry-run")) return [];
  return judgeDiscard(site, { rule: RULES.rm, paths: pathsOf(options, 0) });
}

async function mv(site: GitSite, options: Options): Promise<Finding[]> {
  const destination = options.operands[1];
  if (!options.has("force") || options.has("dry-run") || options.operands.length !== 2 || !site.place) return [];
  const replacesFile = await site.context.facts.kind(resolve(site.place.dir, destination.text)) === "file";
  return replacesFile ? judgeDiscard(site, { rule: RULES.rm, paths: [destination] }) : [];
}

function readTree(site: GitSite, options: Options): Findings {
  const discards = options.has("u") && options.has("reset") && !options.has("dry-run");
  return discards ? judgeDiscard(site, { rule: RULES.reset, source: options.operands[0] }) : [];
}

function checkoutIndex(site: GitSite, options: Options): Findings {
  if (!options.has("force") || options.has("prefix", "temp")) return [];
  return judgeDiscard(site, { rule: RULES.checkout, paths: options.operands, keepsStaged: true });
}

async function worktree(site: GitSite, options: Options): Promise<Finding[]> {
  const [verb, path, start] = options.operands;
  const { place, context: { facts } } = site;
  if (verb?.text === "add") return resetBranch(site, options.value("B"), start);
  if (verb?.text !== "remove" || !options.has("force") || !path) return [];
  const rule = RULES.worktree;
  const roots = place && path.known ? await facts.worktrees(place) : [];
  const spelt = place && resolve(place.dir, path.text);
  const root = roots.find((root) => root === spelt) ?? roots.find((root) => root.endsWith(`/${path.text}`));
  const isAddedByLine = worktreesAdded(site).some(({ args }) => args.some(({ text }) => text === path.text));
  if (!root) return isAddedByLine ? [] : cannotRuleOut(rule, "it knows no such work tree");
  if (zoneOf(root, site.context) === "temp") return [];
  const lost = (await facts.changes({ dir: root }))?.filter(({ path, gone }) => !gone && !isCache(path)) ?? [];
  if (lost.length > 0) return [{ rule, effect: `discard uncommitted changes in ${count(lost.length, "file")}` }];
  const isSettled = isUnchangedBefore(site, ({ git }) => git?.command === "worktree" || git?.dir === place?.dir);
  return isSettled ? [] : cannotRuleOut(rule, CHANGED_BEFORE);
}

async function submodule(site: GitSite, options: Options): Promise<Finding[]> {
  const [verb, ...named] = options.operands;
  const rule = RULES.worktree;
  if (!options.has("force") || (verb?.text !== "deinit" && verb?.text !== "update")) return [];
  const all = site.place && named.length === 0 ? await site.context.facts.submodules(site.place) : [];
  const paths = [...named, ...all.map((path) => literal(`:(top,literal)${path}`))];
  return paths.length > 0 ? judgeDiscard(site, { rule, paths }) : cannotRuleOut(rule, "it knows no submodule");
}

export const DISCARDS: Readonly<Record<string, Subcommand>> = {
  reset: { spec: `hard soft mixed merge keep ${PATHS}`, judge: reset },
  checkout: {
    spec:
      `b= B= orphan= t|track=? d|detach f|force m|merge conflict= 2|ours 3|theirs overlay overwrite-ignore ${PATHS}`,
    judge: checkout,
  },
  switch: {
    spec: "c|create= C|force-create= orphan= f|force discard-changes d|detach t|track=? conflict=",
    judge: switchBranch,
  },
  restore: { spec: `s|source= S|staged W|worktree 2|ours 3|theirs m|merge conflict= ${PATHS}`, judge: restore },
  clean: { spec: "f|force n|dry-run i|interactive e|exclude= q|quiet d x X", judge: clean },
  apply: { spec: "R|reverse cached check stat", judge: apply },
  rm: { spec: `f|force n|dry-run cached r ${PATHS}`, judge: rm },
  mv: { spec: "f|force n|dry-run", judge: mv },
  "read-tree": { spec: "u reset n|dry-run prefix= index-output=", judge: readTree },
  "checkout-index": { spec: "f|force a|all prefix= temp stage=", judge: checkoutIndex },
  worktree: { spec: "f|force b= B= reason= expire=", judge: worktree },
  submodule: { spec: "f|force all j|jobs= depth= reference=", judge: submodule },
};
