// Commands of git that drop refs, stashes, or the means to recover them.

import type { Options } from "../../../shell/options.ts";
import type { Word } from "../../../shell/types.ts";
import { literal } from "../../../shell/word.ts";
import type { Finding, Findings } from "../types.ts";
import { judgeBranchDeletion, judgeStashClear, judgeStashDrop } from "./kept.ts";
import { judgeMove, judgeReplace, refsIn } from "./loss.ts";
import { RULES } from "./rules.ts";
import type { GitSite, Subcommand } from "./site.ts";

/** Branches that `git branch --merged` lists hold no commit of their own. */
function isMerged({ listedBy }: Word): boolean {
  return listedBy?.git?.args.some(({ text }) => text.startsWith("--merged")) ?? false;
}

function branch(site: GitSite, options: Options): Findings {
  const { operands } = options;
  const forced = options.has("force");
  if (options.has("remotes") || operands.length === 0) return [];
  if (options.has("D", "delete")) {
    const doomed = forced || options.has("D") ? operands.filter((name) => !isMerged(name)) : [];
    return doomed.length > 0 ? judgeBranchDeletion(site, doomed) : [];
  }
  if (options.has("M", "C") || (forced && options.has("move", "copy"))) {
    return judgeReplace(site, "heads", operands[operands.length - 1], operands.length > 1 ? operands[0] : undefined);
  }
  return forced ? judgeReplace(site, "heads", operands[0], operands[1]) : [];
}

function tag(site: GitSite, options: Options): Findings {
  const { operands } = options;
  if (operands.length === 0) return [];
  if (options.has("delete")) return judgeMove(site, { refs: refsIn("tags", operands) });
  return options.has("force") ? judgeReplace(site, "tags", operands[0], operands[1]) : [];
}

function updateRef(site: GitSite, options: Options): Findings {
  const [ref, to] = options.operands;
  if (options.has("stdin")) {
    return !site.stdin?.known || /^(?:delete|update) /m.test(site.stdin.text) ? [{ rule: RULES.commits }] : [];
  }
  if (!ref) return [];
  if (ref.text === "refs/stash") return [{ rule: RULES.stash }];
  return judgeMove(site, options.has("d") ? { refs: [ref] } : { refs: [ref], to, creates: true });
}

function stash(site: GitSite, options: Options): Findings {
  const [verb, which] = options.operands;
  if (options.has("message")) return [];
  if (verb?.text === "clear") return judgeStashClear(site);
  return verb?.text === "drop" ? judgeStashDrop(site, which) : [];
}

const AT_ONCE = /^(?:now|all|0|\d+[. ]?(?:second|minute|hour)s?(?:[. ]ago)?)$/;

function reflog(_: GitSite, options: Options): Finding[] {
  const destroys = /^(?:expire|delete|drop)$/.test(options.operands[0]?.text ?? "") && !options.has("dry-run");
  return destroys ? [{ rule: RULES.recovery }] : [];
}

function gc({ git }: GitSite, options: Options): Finding[] {
  const keys = ["gc.pruneexpire", "gc.reflogexpire", "gc.reflogexpireunreachable"];
  const ages = [options.value("prune")?.text, ...keys.map((key) => git.config.get(key))];
  return ages.some((age) => AT_ONCE.test(age ?? "")) ? [{ rule: RULES.recovery }] : [];
}

function prune(_: GitSite, options: Options): Finding[] {
  return options.has("dry-run") ? [] : [{ rule: RULES.recovery }];
}

function rewrite(_: GitSite, options: Options): Finding[] {
  return options.has("dry-run", "analyze", "version") ? [] : [{ rule: RULES.rewrite }];
}

function lfs(_: GitSite, options: Options): Finding[] {
  const [verb, direction] = options.operands.map(({ text }) => text);
  return verb === "migrate" && direction !== "info" && options.has("everything") ? [{ rule: RULES.rewrite }] : [];
}

/** A forced fetch into a local branch replaces it with commits that cannot be seen yet. */
function fetch(site: GitSite, options: Options): Findings {
  const branches = options.operands.slice(1).flatMap(({ text }) => {
    const name = /^[^:]*:(?:refs\/heads\/)?(?!refs\/)([^*]+)$/.exec(text)?.[1];
    return name && (text.startsWith("+") || options.has("force")) ? literal(name) : [];
  });
  return branches.length > 0 && !options.has("dry-run")
    ? judgeMove(site, { refs: refsIn("heads", branches), creates: true })
    : [];
}

export const HISTORY: Readonly<Record<string, Subcommand>> = {
  branch: {
    spec: "d|delete D m|move M c|copy C f|force r|remotes u|set-upstream-to= t|track=? format= sort= points-at=",
    judge: branch,
  },
  tag: { spec: "d|delete f|force m|message= F|file= u|local-user= n=? format= sort=", judge: tag },
  "update-ref": { spec: "d m= stdin", judge: updateRef },
  stash: { spec: "m|message=", judge: stash },
  reflog: { spec: "n|dry-run expire= expire-unreachable=", judge: reflog },
  gc: { spec: "prune=?", judge: gc },
  prune: { spec: "n|dry-run expire=", judge: prune },
  fetch: { spec: "f|force dry-run depth= j|jobs= refmap=", judge: fetch },
  lfs: { spec: "everything", judge: lfs },
  "filter-branch": { spec: "", judge: rewrite },
  "filter-repo": { spec: "dry-run analyze version", judge: rewrite },
};
