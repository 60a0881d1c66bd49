// Turns a review that is due into tasks, one for each part of its diff.
import type { RepositoryContext } from "../../gate.ts";
import { digest } from "../../core/text.ts";
import { ABSENT, type FileChange, type Version } from "../../git/changes.ts";
import { diffText, DiffTooLarge, type Patch, patchesOf, splitDiff } from "../../review/diff.ts";
import { blocks } from "../../review/findings.ts";
import { type KnownFinding, Ledger, readDismissals, withoutDismissed } from "../../review/ledger.ts";
import type { Task } from "../../review/reviewer.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { forkPoint, readBranches, targetOf } from "../../github/branches.ts";
import { projectRules } from "../../review/rules.ts";
import { intentOf } from "./intent.ts";
import { reviewPrompt } from "./prompt.ts";
import { REVIEWER_AGENT, reviewPolicy } from "./settings.ts";
import type { Coverage } from "./coverage.ts";

/** All that is needed to record the review once every part has its answer. It is plain JSON. */
export interface PendingReview {
  readonly branch: string;
  readonly due: readonly FileChange[];
  /** Every file of the change, due or not, as it leaves. */
  readonly versions: readonly (readonly [path: string, version: Version])[];
  readonly earlier: readonly KnownFinding[];
  /** The keys of its tasks. */
  readonly keys: readonly string[];
  /** As from `Date.now()`. */
  readonly started: number;
}

export interface Plan {
  readonly kind: "plan";
  readonly pending: PendingReview;
  readonly tasks: readonly Task[];
}

export async function planReview(coverage: Coverage, context: RepositoryContext): Promise<Plan | CouldNotRun> {
  const started = Date.now();
  const { target, files, listed, due, blocking, advice } = coverage;
  let pieces: Patch[];
  try {
    pieces = splitDiff(await patchesOf(due, context));
  } catch (error) {
    if (!(error instanceof DiffTooLarge)) throw error;
    return couldNotRun(error.message, "Send fewer commits at a time, or ask the user to add to `review.exclude`.");
  }
  const isDue = (file: string): boolean => due.some(({ path }) => path === file);
  const dismissals = readDismissals(context.store);
  const moved = withoutDismissed(movedFindings(coverage, context), context.store);
  const policy = reviewPolicy(context);
  const { reviewer, model, effort, timeout, exclude } = policy;
  const { root } = context.repository;
  const branches = await readBranches(root);
  // A rule that an earlier push of the branch rewrote is still the branch's own work.
  const [fork, intent] = await Promise.all([
    target.bases && forkPoint(root, targetOf(branches, target.branch), target.tip),
    intentOf(target, branches, context),
  ]);
  const base = fork && fork !== target.tip ? fork : target.base;
  const earlier = [...blocking, ...advice.filter(({ file }) => isDue(file)), ...moved];
  const tasks = await Promise.all(pieces.map(async (piece): Promise<Task> => {
    // The fix for a finding in an unchanged file may be in any part.
    const asked = earlier.filter(({ file }) => piece.paths.includes(file) || !isDue(file));
    const material = {
      diff: diffText([piece], listed),
      partial: pieces.length > 1 || due.length < files.length,
      rules: await projectRules({ ...policy, base, paths: piece.paths }, context),
      earlier: asked,
      dismissed: dismissals.filter(({ file }) => piece.paths.includes(file)),
    };
    return {
      // The key leaves out the intent, so that new words for the same content buy no new review.
      key: await digest(reviewPrompt(material)),
      prompt: reviewPrompt({ ...material, intent }),
      contract: "findings",
      earlierIds: asked.map(({ id }) => id),
      agent: REVIEWER_AGENT,
      reviewer,
      model,
      effort,
      code: { tree: target.tip, without: exclude, changed: files.map(({ path }) => path) },
      timeoutMs: timeout * 1000,
    };
  }));
  const versions = files.map(({ path, after }) => [path, after] as const);
  const keys = tasks.map(({ key }) => key);
  return { kind: "plan", tasks, pending: { branch: target.branch, due, versions, earlier, keys, started } };
}

/** The blocking findings of files that have been renamed. Without them, a rename would shed a finding. */
function movedFindings({ due, blocking }: Coverage, context: RepositoryContext): KnownFinding[] {
  const added = new Map(due.filter(({ before }) => before === ABSENT).map(({ path, after }) => [after, path]));
  const moved = new Map<string, KnownFinding>();
  for (const finding of added.size > 0 ? new Ledger(context.store).findings() : []) {
    const file = finding.version && added.get(finding.version);
    if (!file || file === finding.file || blocking.some(({ id }) => id === finding.id)) continue;
    if (blocks(finding, reviewPolicy(context).block_at)) moved.set(finding.id, { ...finding, file });
  }
  return [...moved.values()];
}
