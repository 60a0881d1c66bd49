// What reviewers have said: the answer to each task, the reviews of files, and the findings that the user dismissed.
//
// A review covers changes, each from one version of a file to another. A file is reviewed when a chain of such changes
// leads from the remote's version to the one that is pushed, so a pass never depends on a commit's id.
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import { digest } from "../core/text.ts";
import type { FileChange, Version } from "../git/changes.ts";
import type { Finding, Report } from "./contracts.ts";
import { isAtLeast } from "./findings.ts";

export interface KnownFinding extends Finding {
  readonly id: string;
  /** The last version of the file in which a reviewer saw the finding. Undefined for a file outside the change. */
  readonly version?: Version;
  /** A hash of the file, the category and the line's text. It stays the same when a reviewer rewords the finding. */
  readonly place?: string;
}

export interface Review {
  /** The changes that the reviewer saw. */
  readonly steps: readonly FileChange[];
  /** The new findings, and the earlier ones that are still open. */
  readonly findings: readonly KnownFinding[];
  /** The earlier findings that this review closed. */
  readonly fixed: readonly KnownFinding[];
  /** Orders reviews, as from `Date.now()`. */
  readonly at: number;
}

interface Entry extends Omit<FileChange, "path"> {
  readonly review: string;
  readonly branch: string;
}

export interface ReviewedChange extends Omit<Entry, "review"> {
  readonly review: Review;
}

export interface Dismissal extends KnownFinding {
  readonly reason: string;
}

/** Release 0.1.0 kept only `findings` and `fixed`, which is all that the push review reads. */
const ANSWER: MarkerKind<Report> = { name: "review-answer" };
const DISMISSED: MarkerKind<Dismissal> = { name: "review-dismissed", permanent: true };
const REVIEW: MarkerKind<Review> = { name: "review" };
/** The reviewed changes of one path, oldest first. */
const HISTORY: MarkerKind<readonly Entry[]> = { name: "review-file" };
const MOST_ENTRIES = 500;

export function answerTo(key: string, store: Store): Report | undefined {
  return store.read(ANSWER, key)?.data;
}

/** Gives the answer that counts. That is the first, so that asking again cannot bring a kinder one. */
export function keepAnswer(key: string, report: Report, store: Store): Report {
  return store.update(ANSWER, key, (old) => old ? undefined : { data: report })!.data;
}

export function dismiss(store: Store, finding: KnownFinding, reason: string): void {
  store.write(DISMISSED, finding.id, { data: { ...finding, reason } });
}

export function readDismissals(store: Store): Dismissal[] {
  return store.list(DISMISSED).map(({ data }) => data);
}

/** Leaves out the dismissed findings, also in other words. A graver finding on the same line is a new one, and stays. */
export function withoutDismissed(findings: readonly KnownFinding[], store: Store): KnownFinding[] {
  const dismissals = findings.length > 0 ? readDismissals(store) : [];
  return findings.filter((finding) =>
    !dismissals.some(({ id, place, severity }) =>
      id === finding.id || (place !== undefined && place === finding.place && isAtLeast(severity, finding.severity))
    )
  );
}

export class Ledger {
  readonly #reviews = new Map<string, Review | undefined>();

  constructor(readonly store: Store) {}

  /** The reviewed changes of a file, oldest first. One whose review has been pruned is left out. */
  async historyOf(path: string): Promise<ReviewedChange[]> {
    return (this.store.read(HISTORY, await digest(path))?.data ?? []).flatMap((entry) => {
      const review = this.#reviews.getOrInsertComputed(entry.review, (id) => this.store.read(REVIEW, id)?.data);
      return review ? { ...entry, review } : [];
    });
  }

  /** Records a review, and says whether it was new. The review's own marker is written last, so that a crash leaves none of it in force. */
  async record(id: string, review: Review, branch: string): Promise<boolean> {
    const { store } = this;
    const keys = await Promise.all(review.steps.map(({ path }) => digest(path)));
    return store.locked(() => {
      const isNew = !store.read(REVIEW, id);
      review.steps.forEach(({ before, after }, at) =>
        store.update(HISTORY, keys[at], (old) => {
          const others = (old?.data ?? []).filter((entry) => entry.review !== id).slice(-MOST_ENTRIES);
          return { data: [...others, { before, after, review: id, branch }] };
        })
      );
      store.write(REVIEW, id, { data: review });
      return isNew;
    });
  }

  /** Every finding of every review that is still kept. */
  findings(): KnownFinding[] {
    return this.store.list(REVIEW).flatMap(({ data }) => data.findings);
  }
}

/** Each version that `history` leads to from one of `starts`, with the shortest chain of versions that gets there. */
export function chainsFrom(
  starts: readonly Version[],
  history: readonly Omit<FileChange, "path">[],
): Map<Version, readonly Version[]> {
  const chains = new Map<Version, readonly Version[]>(starts.map((start) => [start, [start]]));
  // A map's iterator also visits what is added on the way, which makes this a breadth-first search.
  for (const [version, chain] of chains) {
    for (const { before, after } of history) {
      if (before === version && !chains.has(after)) chains.set(after, [...chain, after]);
    }
  }
  return chains;
}
