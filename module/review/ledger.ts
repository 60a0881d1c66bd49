// What has been reviewed. A review is a set of steps, each from one version of a file to another, with its findings.
// A change is reviewed when steps lead from what the other side has to what leaves, so no commit id is ever part of it.
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import { digest } from "../core/text.ts";
import type { FileChange, Version } from "../git/changes.ts";
import type { Finding } from "./findings.ts";

export interface KnownFinding extends Finding {
  readonly id: string;
  /** The version of its file that it was last seen in. Undefined for a file outside the change. */
  readonly version?: Version;
  /** Stands for its file, its category and the text of its line, which a rewording leaves the same. */
  readonly place?: string;
}

export interface Review {
  readonly steps: readonly FileChange[];
  /** The new findings, and the earlier ones that it kept open. */
  readonly findings: readonly KnownFinding[];
  /** The earlier ones that it closed. */
  readonly fixed: readonly KnownFinding[];
  /** Orders reviews, as from `Date.now()`. */
  readonly at: number;
}

interface Entry extends Omit<FileChange, "path"> {
  readonly review: string;
  readonly branch: string;
}

export interface Step extends Omit<Entry, "review"> {
  readonly review: Review;
}

const REVIEW: MarkerKind<Review> = { name: "review" };
/** The steps of one path, oldest first. */
const HISTORY: MarkerKind<readonly Entry[]> = { name: "review-file" };
const MOST_STEPS = 500;

export class Ledger {
  readonly #reviews = new Map<string, Review | undefined>();

  constructor(readonly store: Store) {}

  /** Oldest first. A step whose review is gone counts for nothing. */
  async stepsOf(path: string): Promise<Step[]> {
    return (this.store.read(HISTORY, await digest(path))?.data ?? []).flatMap((entry) => {
      const review = this.#reviews.getOrInsertComputed(entry.review, (id) => this.store.read(REVIEW, id)?.data);
      return review ? { ...entry, review } : [];
    });
  }

  /** Whether the review was new. Its own marker comes last, so that a crash leaves none of it in force. */
  async record(id: string, review: Review, branch: string): Promise<boolean> {
    const { store } = this;
    const keys = await Promise.all(review.steps.map(({ path }) => digest(path)));
    return store.locked(() => {
      const isNew = !store.read(REVIEW, id);
      review.steps.forEach(({ before, after }, at) =>
        store.update(HISTORY, keys[at], (old) => {
          const others = (old?.data ?? []).filter((entry) => entry.review !== id).slice(-MOST_STEPS);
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

/** Each version that `steps` lead to from one of `starts`, with the shortest trail of versions to it. */
export function trailsFrom(
  starts: readonly Version[],
  steps: readonly Pick<Step, "before" | "after">[],
): Map<Version, readonly Version[]> {
  const trails = new Map<Version, readonly Version[]>(starts.map((start) => [start, [start]]));
  // A map's iterator also visits what is added on the way, which makes this a search by breadth.
  for (const [version, trail] of trails) {
    for (const { before, after } of steps) {
      if (before === version && !trails.has(after)) trails.set(after, [...trail, after]);
    }
  }
  return trails;
}
