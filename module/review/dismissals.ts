// Findings that the user has set aside, for good.
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import { isAtLeast } from "./findings.ts";
import type { KnownFinding } from "./ledger.ts";

export interface Dismissal extends KnownFinding {
  readonly reason: string;
}

const DISMISSED: MarkerKind<Dismissal> = { name: "review-dismissed", permanent: true };

export function dismiss(store: Store, finding: KnownFinding, reason: string): void {
  store.write(DISMISSED, finding.id, { data: { ...finding, reason } });
}

export function readDismissals(store: Store): Dismissal[] {
  return store.list(DISMISSED).map(({ data }) => data);
}

/** A later reviewer may put it in other words. A graver finding on the same line is another finding. */
export function isDismissed(finding: KnownFinding, dismissals: readonly Dismissal[]): boolean {
  return dismissals.some(({ id, place, severity }) =>
    id === finding.id || (place !== undefined && place === finding.place && isAtLeast(severity, finding.severity))
  );
}
