// The user's ways past a refusal: once for one call, or for good for a secret finding that is none.
import { ageMs, type MarkerKind } from "./marker.ts";
import type { Store } from "./store.ts";

export const OVERRIDE_MINUTES = 15;
const CODE_LENGTH = 8;

export type Offer =
  /** `key` is the hash of the refused call, and `rules` what it was refused for. */
  | { readonly kind: "call"; readonly key: string; readonly rules: readonly string[]; readonly summary: string }
  | { readonly kind: "finding"; readonly fingerprints: readonly string[]; readonly summary: string };

const OFFER: MarkerKind<Offer> = { name: "offer" };
const GRANT: MarkerKind<readonly string[]> = { name: "grant" };
const ACCEPTED: MarkerKind<{ readonly summary: string }> = { name: "accepted-secret", permanent: true };

/** Gives the code by which the user can let the call with the hash `key` past these rules. */
export function offerOverride(store: Store, key: string, rules: readonly string[], summary: string): string {
  return offer(store, key, { kind: "call", key, rules, summary });
}

/**
 * Gives the code by which the user can accept these findings for good. `key` is a hash of the fingerprints, and
 * `summary` names the findings without their values.
 */
export function offerAcceptance(store: Store, key: string, fingerprints: readonly string[], summary: string): string {
  return offer(store, key, { kind: "finding", fingerprints, summary });
}

function offer(store: Store, key: string, data: Offer): string {
  const code = key.slice(0, CODE_LENGTH);
  store.write(OFFER, code, { data });
  return code;
}

/** Takes up the offer with this code, if the store has one. */
export function takeOffer(store: Store, code: string): Offer | undefined {
  const found = store.read(OFFER, code)?.data;
  if (!found) return undefined;
  if (found.kind === "call") store.write(GRANT, found.key, { data: found.rules });
  else for (const each of found.fingerprints) store.write(ACCEPTED, each, { data: { summary: found.summary } });
  store.remove(OFFER, code);
  return found;
}

/** The rules that the user has lately waived for this call. */
export function waivedRules(store: Store, key: string): readonly string[] {
  const grant = store.read(GRANT, key);
  return grant && ageMs(grant) < OVERRIDE_MINUTES * 60_000 ? grant.data : [];
}

/** Uses the override up. False when another call got there first. */
export function spendOverride(store: Store, key: string): boolean {
  return store.remove(GRANT, key);
}

export function acceptedFingerprints(store: Store): Set<string> {
  return new Set(store.list(ACCEPTED).map((marker) => marker.subject));
}
