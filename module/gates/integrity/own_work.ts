// The findings that the agent's own commits bring, and that the user has not accepted.
import { shellQuote } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing, PlannedCommit, RefUpdate } from "../../git/outgoing.ts";
import { git } from "../../git/run.ts";
import { failedFiles } from "../../marker/failed_files.ts";
import { withoutAccepted } from "./accepted.ts";
import { changeBetween, type Finding } from "./change.ts";
import { findWeakenings } from "./find.ts";

/** With more new commits than this, a push is judged only as a whole. */
const MOST_COMMITS = 200;

export interface Found {
  readonly findings: readonly Finding[];
  /** The files that were beyond the limits. */
  readonly unread: readonly string[];
}

export async function findInOutgoing(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Found> {
  const { repository: { root }, policy, store } = context;
  const checks = {
    commands: policy.checks.map(({ run, dir }) => dir ? `cd ${shellQuote(dir)}\n${run}` : run),
    hasFailed: failedFiles(store),
  };
  const unread = new Set<string>();

  async function between(from: string | undefined, to: string): Promise<Finding[]> {
    const change = await changeBetween(root, from, to);
    const findings = await findWeakenings(change, checks);
    change.unread.forEach((path) => unread.add(path));
    return findings;
  }

  /** What a merge takes over from one of its parents is that parent's doing. */
  async function inCommit(tree: string, [first, ...others]: readonly (string | undefined)[]): Promise<Finding[]> {
    let findings = await between(first, tree);
    for (const parent of others) findings = findings.length > 0 ? alsoIn(findings, await between(parent, tree)) : [];
    return await withoutAccepted(findings, store);
  }

  async function inPlanned({ likelyTree, parent, merged = [], rewritten }: PlannedCommit): Promise<Finding[]> {
    return (await inCommit(likelyTree, [parent, ...merged])).filter(({ path }) => !rewritten?.includes(path));
  }

  /** What one of the new commits did, and no later one undid. */
  async function inUpdate({ tip, base, bases = base ? [base] : [] }: RefUpdate): Promise<Finding[]> {
    const input = [tip, ...bases.map((each) => `^${each}`), ""].join("\n");
    const list = ["rev-list", "--parents", "--ignore-missing", "--stdin", "--not", "--remotes", "FETCH_HEAD"];
    const overall = (await Promise.all((base ? bases : [undefined]).map((each) => between(each, tip)))).flat();
    if (base && overall.length === 0) return [];
    const commits = (await git(root, list, { input })).split("\n").filter(Boolean).map((line) => line.split(" "));
    if (commits.length > MOST_COMMITS) return await withoutAccepted(overall, store);
    const own: Finding[] = [];
    for (const [commit, ...parents] of commits) {
      const findings = await inCommit(commit, parents);
      // A remote that has nothing shows no loss, so what is left of this commit's work is judged from its parent.
      own.push(...base || findings.length === 0 ? findings : alsoIn(await between(parents[0], tip), findings));
    }
    if (!base) return own;
    // Two commits may change one thing in turn, so that the whole is worded like neither.
    const lasting = alsoIn(overall, own);
    const others = (await withoutAccepted(overall, store)).filter((each) => !lasting.includes(each));
    const reworded = bases.length > 1
      ? []
      : others.filter(({ rule, path }) =>
        own.some((each) => each.rule === rule && each.path === path && alsoIn([each], overall).length === 0)
      );
    return [...lasting, ...reworded];
  }

  const findings: Finding[] = [];
  for (const each of outgoing) {
    if (each.kind === "commit") findings.push(...await inPlanned(each));
    else for (const update of each.updates ?? []) findings.push(...await inUpdate(update));
  }
  return { findings: [...new Map(findings.map((each) => [JSON.stringify(each), each])).values()], unread: [...unread] };
}

function alsoIn(findings: readonly Finding[], others: readonly Finding[]): Finding[] {
  const known = new Set(others.map(({ what }) => what));
  return findings.filter(({ what }) => known.has(what));
}
