// A review that is due, as prompts. Each part's answer is kept under its prompt's hash, so that none is asked twice.
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Store } from "../../marker/store.ts";
import { digest } from "../../core/text.ts";
import { ABSENT, type FileChange, type Version } from "../../git/changes.ts";
import { diffText, DiffTooLarge, type Patch, patchesOf, splitDiff } from "../../review/diff.ts";
import { isDismissed, readDismissals } from "../../review/dismissals.ts";
import { blocks, type FindingsReport } from "../../review/findings.ts";
import { type KnownFinding, Ledger } from "../../review/ledger.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { reviewPrompt } from "./prompt.ts";
import { reviewPolicy } from "./settings.ts";
import type { Coverage } from "./coverage.ts";

export interface Part {
  readonly key: string;
  readonly prompt: string;
  /** The ids of the earlier findings that it is asked about. */
  readonly asks: readonly string[];
}

/** All that is needed to record the review once every part has its answer. It is plain JSON. */
export interface Job {
  readonly branch: string;
  readonly steps: readonly FileChange[];
  /** Every file of the change, due or not, as it leaves. */
  readonly versions: readonly (readonly [path: string, version: Version])[];
  readonly earlier: readonly KnownFinding[];
  readonly keys: readonly string[];
  /** As from `Date.now()`. */
  readonly started: number;
}

export interface Plan {
  readonly kind: "plan";
  readonly job: Job;
  readonly parts: readonly Part[];
}

const ANSWER: MarkerKind<FindingsReport> = { name: "review-answer" };

export async function planReview(coverage: Coverage, context: RepositoryContext): Promise<Plan | CouldNotRun> {
  const { subject, files, listed, due, blocking, advice } = coverage;
  let pieces: Patch[];
  try {
    pieces = splitDiff(await patchesOf(due, context));
  } catch (error) {
    if (!(error instanceof DiffTooLarge)) throw error;
    return couldNotRun(error.message, "Send fewer commits at a time, or ask the user to add to `review.exclude`.");
  }
  const isDue = (file: string): boolean => due.some(({ path }) => path === file);
  const dismissals = readDismissals(context.store);
  const moved = movedFindings(coverage, context).filter((finding) => !isDismissed(finding, dismissals));
  const earlier = [...blocking, ...advice.filter(({ file }) => isDue(file)), ...moved];
  const parts = await Promise.all(pieces.map(async (piece) => {
    // What mends a finding in a file that has not changed may be in any part.
    const asked = earlier.filter(({ file }) => piece.paths.includes(file) || !isDue(file));
    const prompt = reviewPrompt({
      diff: diffText({ patches: [piece], listed }),
      partial: pieces.length > 1 || due.length < files.length,
      earlier: asked,
      dismissed: dismissals.filter(({ file }) => piece.paths.includes(file)),
    });
    return { key: await digest(prompt), prompt, asks: asked.map(({ id }) => id) };
  }));
  const versions = files.map(({ path, after }) => [path, after] as const);
  const keys = parts.map(({ key }) => key);
  return {
    kind: "plan",
    parts,
    job: { branch: subject.branch, steps: due, versions, earlier, keys, started: Date.now() },
  };
}

/** What blocked a file that now comes under another name, or renaming it would bring a reviewer who knows nothing. */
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

export function answerTo(key: string, store: Store): FindingsReport | undefined {
  return store.read(ANSWER, key)?.data;
}

/** The first answer stands, so that asking again cannot bring a kinder one. */
export function keepAnswer(key: string, answer: FindingsReport, store: Store): void {
  store.update(ANSWER, key, (old) => old ? undefined : { data: answer });
}
