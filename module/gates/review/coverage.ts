// Works out which files of a target no reviewer has seen, and which findings are open. It changes nothing.
import type { RepositoryContext } from "../../gate.ts";
import { type FileChange, fileChanges, type Version } from "../../git/changes.ts";
import { hookChanges } from "../../git/hook_rewrites.ts";
import { type Listed, sortByContent, sortByName } from "../../review/classify.ts";
import { blocks, SEVERITIES } from "../../review/findings.ts";
import {
  chainsFrom,
  type KnownFinding,
  Ledger,
  type Review,
  type ReviewedChange,
  withoutDismissed,
} from "../../review/ledger.ts";
import { isProse } from "./prose.ts";
import { reviewPolicy } from "./settings.ts";
import type { ReviewTarget } from "./target.ts";

export interface TrackedFile extends FileChange {
  readonly history: readonly ReviewedChange[];
  /** The versions that reviews lead through, from the remote's. The file is reviewed when the last is `after`. */
  readonly chain: readonly Version[];
}

export interface Coverage {
  readonly target: ReviewTarget;
  /** The files of the change, without those that are only listed. */
  readonly files: readonly TrackedFile[];
  readonly listed: readonly Listed[];
  /** What a reviewer must still see, each from the last version that one saw. Empty when no review is due. */
  readonly due: readonly FileChange[];
  readonly blocking: readonly KnownFinding[];
  readonly advice: readonly KnownFinding[];
}

export async function coverageOf(target: ReviewTarget, context: RepositoryContext): Promise<Coverage> {
  const { policy, repository: { root }, store } = context;
  const ledger = new Ledger(store);
  const named = sortByName(await fileChanges(root, target.base, target.tip), reviewPolicy(context).exclude);
  const reformatted = hookChanges(context.repository);
  let files = await Promise.all(named.sent.map((change) => track(change, ledger, reformatted)));
  if (!files.every((file) => isReviewed(file) || (isProse(file, policy) && file.history.length === 0))) {
    files = await (await import("./chains.ts")).extendChains(files, target, context);
  }

  const level = reviewPolicy(context).block_at;
  const findings = withoutDismissed(openFindings(files), store)
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const blocking = findings.filter((finding) => finding.version !== undefined && blocks(finding, level));
  const advice = findings.filter((finding) => !blocking.includes(finding));

  const unseen = files.flatMap(({ path, chain, after }) => {
    // A finding that was pushed past the gate may since have been fixed, in a change whose reviewer was not asked about it.
    const stale = blocking.find((finding) => finding.file === path && finding.version !== after);
    const before = chain.at(-1) === after ? stale?.version : chain.at(-1);
    return before ? { path, before, after } : [];
  });
  const needsReview = (change: FileChange): boolean =>
    !isProse(change, policy) || blocking.some(({ file }) => file === change.path);
  const { sent, listed } = await sortByContent(unseen.some(needsReview) ? unseen : [], target.base, context);
  return {
    target,
    files: files.filter(({ path }) => !listed.some((each) => each.path === path)),
    listed: [...named.listed, ...listed],
    due: sent.some(needsReview) ? sent : [],
    blocking,
    advice,
  };
}

export function hasPassed({ due, blocking }: Coverage): boolean {
  return due.length === 0 && blocking.length === 0;
}

export function isReviewed({ chain, after }: TrackedFile): boolean {
  return chain.at(-1) === after;
}

/** A review also holds for what the project's pre-commit hook then made of the file. */
async function track(change: FileChange, ledger: Ledger, reformatted: readonly FileChange[]): Promise<TrackedFile> {
  const history = (await ledger.historyOf(change.path)).flatMap((reviewed) => [
    reviewed,
    ...reformatted.filter(({ path, before }) => path === change.path && before === reviewed.after)
      .map(({ before, after }) => ({ ...reviewed, before, after })),
  ]);
  return { ...change, history, chain: chainsFrom([change.before], history).get(change.after) ?? [change.before] };
}

/** Replays the reviews on the files' chains in order. A finding or its fix counts only while its version is on a chain. */
function openFindings(files: readonly TrackedFile[]): KnownFinding[] {
  const chains = new Map(files.map(({ path, chain }) => [path, chain]));
  const passes = (path: string, ...versions: Version[]): boolean =>
    versions.every((version) => chains.get(path)?.includes(version));
  const isOnChain = ({ path, before, after }: FileChange): boolean => passes(path, before, after);
  const reviews = new Set<Review>(
    files.flatMap(({ path, history }) =>
      history.filter((change) => isOnChain({ ...change, path })).map(({ review }) => review)
    ),
  );
  const open = new Map<string, KnownFinding>();
  for (const { steps, findings, fixed } of [...reviews].sort((a, b) => a.at - b.at)) {
    for (const { id, file } of fixed) {
      // A fix that is not in the finding's own file may be anywhere in what that review saw.
      const own = steps.filter(({ path }) => path === file);
      if ((own.length > 0 ? own : steps).every(isOnChain)) open.delete(id);
    }
    for (const finding of findings) {
      if (finding.version === undefined || passes(finding.file, finding.version)) open.set(finding.id, finding);
    }
  }
  return [...open.values()];
}
