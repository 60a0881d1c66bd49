import { makeOffer } from "./approvals.ts";
import type { Store } from "./store.ts";

export { acceptedFingerprints } from "./approvals.ts";

export function offerAcceptance(store: Store, key: string, fingerprints: readonly string[], summary: string): string {
  return makeOffer(store, key, { kind: "finding", fingerprints, summary });
}
