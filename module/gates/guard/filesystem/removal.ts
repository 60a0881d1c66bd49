// Works out what is lost when a path is deleted, whichever program deletes it.

import { isCache, isOutput } from "../../../core/disposable.ts";
import { basename, dirname, isWithin, relative, usualTempRoot } from "../../../core/paths.ts";
import { count, excerpt, listSome } from "../../../core/text.ts";
import { type Target, targetOf } from "../../../shell/target.ts";
import type { Word } from "../../../shell/types.ts";
import { earlier } from "../earlier.ts";
import type { Call, Finding, GuardContext } from "../types.ts";
import { tempRoot, zoneOf } from "../zones.ts";
import { judgeIrreplaceable } from "./irreplaceable.ts";
import { isSystemTree } from "./known_paths.ts";
import { judgeNested } from "./nested.ts";
import { RULES } from "./rules.ts";
import { isEverything, isMadeByLine, movedInByLine, reach, realTarget, removes, type Selection } from "./target.ts";

export interface Removal extends Selection {
  /** Set when `selects` takes only what has the name of a cache or of build output. */
  readonly onlyOutput?: boolean;
  /** Set when too many files are named for each to have been looked at. */
  readonly many?: boolean;
}

/** What a repository cannot do without, below its git dir. */
const HISTORY = ["HEAD", "objects/pack/pack-0.pack", "objects/0a/0", "refs/heads/main", "logs/HEAD", "packed-refs"];
const IN_HISTORY = /^(?:objects|refs|logs|modules|lfs)(?:\/|$)|^(?:HEAD|packed-refs)$/;
/** What an interrupted git leaves behind, and what is routinely cleared by hand. */
const LEFTOVER = /\.lock$|\/tmp_[^/]*$|^refs\/(?:original|remotes)\b|^lfs\/(?:tmp|incomplete)\b/;

export function shown({ base, glob }: Target): string {
  return excerpt([base === "/" && glob.length > 0 ? "" : base, ...glob].join("/"), 120);
}

function takesAll(target: Target, { recursive, selects }: Removal): boolean {
  return recursive && !selects && (target.glob.length === 0 || isEverything(target));
}

function outside(target: Target, removal: Removal, home: string): Finding {
  const rule = takesAll(target, removal) && isSystemTree(target.base, home) ? RULES.system : RULES.outside;
  const where = rule === RULES.system ? "with everything in it" : "which is outside the project";
  return { rule, effect: `delete ${removal.selects ? "files in " : ""}${shown(target)}, ${where}` };
}

/** Judges what deleting `target` would destroy in a git dir. */
export function gitDirLoss(target: Target, removal: Removal, { commonDir, project }: GuardContext): Finding[] {
  const gitDir = commonDir && isWithin(commonDir, target.base)
    ? commonDir
    : /^.*?\/\.git(?=\/|$)/.exec(target.base)?.[0] ?? commonDir;
  if (!gitDir) return [];
  const inner = isWithin(gitDir, target.base) ? relative(gitDir, [target.base, ...target.glob].join("/")) : "";
  if (LEFTOVER.test(inner)) return [];
  const isOwn = gitDir === commonDir || gitDir === `${project}/.git`;
  const takesHistory = HISTORY.some((file) => removes(target, `${gitDir}/${file}`, removal));
  if (takesHistory || IN_HISTORY.test(inner) && !removal.selects) {
    const effect = `destroy the history in ${excerpt(gitDir, 120)}`;
    return [{ rule: isOwn ? RULES.gitDir : RULES.repository, effect }];
  }
  if (!/^(?:index|config|worktrees(?:\/[^/]+)?)$/.test(inner)) return [];
  return [{ rule: RULES.repository, effect: `destroy the repository's ${basename(inner)}` }];
}

/** The uncommitted files that the removal takes from the work tree at `root`, or undefined when git cannot tell. */
async function workIn(
  root: string,
  target: Target,
  removal: Removal,
  { facts }: GuardContext,
): Promise<string[] | undefined> {
  const [changes, config] = await Promise.all([facts.changes({ dir: root }), facts.config({ dir: root })]);
  // Where the file system ignores case, `rm -r SRC` takes `src`.
  const fold = config.get("core.ignorecase")?.at(-1) === "true" ? (text: string) => text.toLowerCase() : String;
  const folded = { ...target, base: fold(target.base) };
  return changes?.filter(({ path, gone, untracked }) =>
    !gone && !(untracked && isCache(path)) &&
    (removes(target, `${root}/${path}`, removal) || removes(folded, fold(`${root}/${path}`), removal))
  )
    .map(({ path }) => path);
}

async function lossInProject(target: Target, removal: Removal, call: Call): Promise<Finding[]> {
  const work = await lossOfWork(target, removal, call.context);
  if (work.some(({ rule }) => rule.verdict === "deny")) return work;
  return [...work, ...await judgeIrreplaceable(target, { ...removal, verb: "delete" }, call)];
}

async function lossOfWork(target: Target, removal: Removal, context: GuardContext): Promise<Finding[]> {
  const { facts, project, commonDir } = context;
  if (target.base === project && takesAll(target, removal)) return [{ rule: RULES.project }];
  // The git dir of a nested repository is judged below, by what it has not pushed.
  const isNestedGitDir = basename(target.base) === ".git" && target.base !== commonDir &&
    dirname(target.base) !== project;
  const history = isNestedGitDir ? [] : gitDirLoss(target, removal, context);
  if (history.length > 0) return history;
  const isNamed = target.glob.length === 0 && !removal.many;
  if (isNamed && (!removal.recursive || await facts.kind(target.base) === "file")) return [];

  // A symlink that is not followed belongs to the repository that holds it, not to the one that it leads to.
  const inner = removal.recursive || target.glob.length > 0 ? await facts.repository(target.base) : undefined;
  const repository = inner && isWithin(inner.root, target.base) ? inner : await facts.repository(dirname(target.base));
  if (!repository) {
    const path = relative(project, [target.base, ...target.glob].join("/"));
    if (isOutput(path) || removal.onlyOutput || await facts.kind(target.base) === "missing") return [];
    return [{ rule: RULES.work, effect: `delete ${shown(target)}, which no repository holds a copy of` }];
  }

  const place = { dir: repository.root };
  const others = removal.recursive ? (await facts.worktrees(place)).filter((root) => reach(target, root)) : [];
  const roots = [...new Set([repository.root, ...others.filter((root) => isWithin(target.base, root))])];
  const found = await Promise.all(roots.map((root) => workIn(root, target, removal, context)));
  if (found[0] === undefined && !isWithin(repository.gitDir, target.base)) return [{ rule: RULES.work }];
  const work = found.flatMap((paths) => paths ?? []);
  if (work.length > 0) {
    const effect = `delete uncommitted work in ${count(work.length, "file")}: ${excerpt(listSome(work, 3), 200)}`;
    return [{ rule: RULES.work, effect }];
  }
  const takesRepository = repository.commonDir !== commonDir &&
    removes(target, `${repository.commonDir}/HEAD`, removal);
  if (!takesRepository || await facts.unpushed(place) === 0) {
    return await judgeNested(repository.root, target, removal, context);
  }
  const effect = `delete the repository ${shown(target)}, whose commits are not all pushed`;
  return [{ rule: RULES.repository, effect }];
}

/** Whether a target in a temporary directory takes the directory itself, or a project or home that lies in it. */
function takesMoreThanScratch(target: Target, removal: Removal, context: GuardContext): boolean {
  const { project, home, commonDir } = context;
  const isRoot = target.base === tempRoot(target.base, context) && target.glob.length === 0 && !target.follows;
  if (isRoot && !removal.selects) return true;
  return [home, ...(commonDir ? [project] : [])].some((root) => {
    if (!isWithin(target.base, root)) return false;
    return removal.selects ? removes(target, `${root}/.git/HEAD`, removal) : removal.recursive && reach(target, root);
  });
}

async function lossOf(spelt: Target, removal: Removal, call: Call): Promise<Finding[]> {
  const { context } = call;
  const { home, project, commonDir, facts } = context;
  if (takesAll(spelt, removal) && isSystemTree(spelt.base, home)) return [outside(spelt, removal, home)];
  const target = await realTarget(spelt, context);
  const zone = zoneOf(target.base, context);
  if (zone === "temp") {
    if (!takesMoreThanScratch(target, removal, context)) return [];
    const effect = `delete ${shown(target)}, which holds more than this session's scratch files`;
    return [{ rule: RULES.outside, effect }];
  }
  if (await isMadeByLine(target.base, call)) return [];
  if (zone === "project") return lossInProject(target, removal, call);
  if (removes(target, project, removal) && !removal.selects) return [{ rule: RULES.project }];

  const repository = await facts.repository(target.base);
  if (repository && isWithin(repository.root, target.base) && !isWithin(repository.root, home)) {
    if (repository.commonDir === commonDir) return lossInProject(target, removal, call);
    const path = relative(repository.root, target.base);
    if (isOutput(path) && await facts.ignores({ dir: repository.root }, `${path}/`)) return [];
  }
  return [outside(target, removal, home)];
}

/** Package caches, which images and servers clear as a matter of course. */
const REMOTE_CACHE = /^\/var\/(?:cache|lib\/apt\/lists)(?:\/|$)/;

/** Whether the call runs in a container that the line starts from an image, with nothing of the machine's mounted. */
function isInFreshContainer(call: Call): boolean {
  const starter = earlier(call).findLast(({ remote }) => !remote);
  const words = starter?.args.map(({ text }) => text) ?? [];
  return /^(?:docker|podman|nerdctl)$/.test(starter?.program ?? "") && words[0] === "run" &&
    !words.some((word) => /^(?:-[dit]*v|--(?:volume|mount|privileged|device))/.test(word));
}

function remoteLoss(word: Word, removal: Removal, call: Call): Finding[] {
  const { cwd, remote } = call;
  const target = targetOf(word, cwd);
  const isInTemp = target && usualTempRoot(target.base) && usualTempRoot(shown(target)) !== shown(target);
  if (isInTemp || target && REMOTE_CACHE.test(target.base)) return [];
  if (word.known && !/^[/~]|\.\./.test(word.text) && isOutput(word.text)) return [];
  const rule = target && takesAll(target, removal) && isSystemTree(target.base, "/root") ? RULES.system : RULES.outside;
  if (rule === RULES.outside && isInFreshContainer(call)) return [];
  const effect = `delete ${excerpt(word.text, 120)} ${remote === "host" ? "on another machine" : "in a container"}`;
  return [{ rule, effect }];
}

/** Judges deleting the files that `word` names. */
export async function judgeRemoval(word: Word, removal: Removal, call: Call): Promise<Finding[]> {
  if (word.text === "" || call.script && !word.known) return [];
  if (word.onlyFiles) removal = { ...removal, recursive: false };
  if (call.remote) return remoteLoss(word, removal, call);
  const target = targetOf(word, call.cwd);
  if (!target) {
    const effect = `delete ${excerpt(word.text, 60)}, which is only known at run time`;
    return [{ rule: RULES.unresolved, effect, unsure: true }];
  }
  const targets = new Map([target, ...movedInByLine(target, call)].map((each) => [JSON.stringify(each), each]));
  const losses = await Promise.all([...targets.values()].map((each) => lossOf(each, removal, call)));
  return losses.flat();
}
