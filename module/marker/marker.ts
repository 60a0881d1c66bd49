/** The format that this release writes, and the newest that it reads. */
export const MARKER_VERSION = 1;

/** Gates end in one of the first three. `noted` is for state that is no verdict. */
export type Outcome = "passed" | "rejected" | "could-not-run" | "noted";

/** One fact that the engine saw for itself. */
export interface Marker<Data> {
  readonly version: number;
  readonly kind: string;
  /** What the fact is about: a content hash, or the id of a session or work tree. */
  readonly subject: string;
  readonly outcome: Outcome;
  /** Who produced it, such as "claude", "codex", "git" or "cli". */
  readonly by: string;
  /** When, in ISO 8601. */
  readonly at: string;
  readonly data: Data;
}

/** Ties the name of a kind of marker to the type of its data. */
export interface MarkerKind<Data> {
  readonly name: string;
  /** Kept for good. Other markers are pruned after 30 days. */
  readonly permanent?: boolean;
  /** Never set; it only carries the type. */
  readonly data?: Data;
}

export interface Draft<Data> {
  /** Default: "noted". */
  readonly outcome?: Outcome;
  readonly data: Data;
}

/** Throws when `text` is not a whole marker of that kind, in a format that this release knows. */
export function parseMarker<Data>(kind: MarkerKind<Data>, text: string): Marker<Data> {
  const marker: Partial<Marker<Data>> | null = JSON.parse(text);
  if (typeof marker?.version !== "number") throw new Error("it has no version");
  if (marker.version > MARKER_VERSION) throw new Error("a newer Harness wrote it; upgrade this one");
  if (marker.kind !== kind.name || typeof marker.at !== "string" || marker.data === undefined) {
    throw new Error(`it is no ${kind.name} marker`);
  }
  return marker as Marker<Data>;
}

export function ageMs(marker: Marker<unknown>): number {
  return Date.now() - Date.parse(marker.at);
}
