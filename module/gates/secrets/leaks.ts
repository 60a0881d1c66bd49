// Findings with the place that a person would look for them, and a fingerprint in place of the value.
import type { Context } from "../../gate.ts";
import { acceptedFingerprints } from "../../marker/approvals.ts";
import { digest } from "../../core/text.ts";
import { type ScanOptions, scanText } from "../../scan/scan.ts";

export interface Leak {
  /** A file's path, or words such as "the commit message". */
  readonly place: string;
  readonly line: number;
  readonly kind: string;
  /** The commit that brings it, when it is in one. */
  readonly commit?: string;
  /** A hash of the value, so it stays the same when the line or the file moves. */
  readonly fingerprint: string;
}

/** A leak that still has its value, which must never leave this gate. */
export interface Secret extends Omit<Leak, "fingerprint"> {
  readonly value: string;
}

export function secretsIn(
  text: string,
  place: string,
  { commit, ...options }: ScanOptions & Pick<Secret, "commit">,
): Secret[] {
  return scanText(text, options).map(({ kind, line, start, end }) => ({
    place,
    line,
    kind,
    commit,
    value: text.slice(start, end),
  }));
}

/** The secrets that the user has not accepted. Of those with one value in one place, the last stands for all. */
export async function toLeaks(secrets: readonly Secret[], context: Pick<Context, "store">): Promise<Leak[]> {
  if (secrets.length === 0) return [];
  const accepted = acceptedFingerprints(context.store);
  const distinct = new Map(secrets.map((each) => [`${each.place}\0${each.value}`, each]));
  const leaks = await Promise.all(
    [...distinct.values()].map(async ({ value, ...leak }) => ({ ...leak, fingerprint: await digest("secret", value) })),
  );
  return leaks.filter(({ fingerprint }) => !accepted.has(fingerprint));
}
