// The user's yes to a call that a gate objected to. It passes through up to three markers:
//
//   offer     what was refused or asked, under the code that the user can type
//   grant     the approval, from `harness override` until the call is tried again
//   running   the approval of the call that the session is running now, for git's hooks to read
import type { Objection } from "../core/decision.ts";
import { ageMs, type MarkerKind } from "./marker.ts";
import type { Store } from "./store.ts";

export const APPROVAL_MINUTES = 15;
const CODE_LENGTH = 8;

/** What the gates objected to. */
export interface Refusal {
  readonly rules: readonly string[];
  /** The trees that the call would commit or push; undefined when it has none, or only running it would tell. */
  readonly content?: readonly string[];
}

/** A yes. Its marker says who recorded it and when, and it lasts `APPROVAL_MINUTES` from then. */
export interface Approval extends Refusal {
  readonly how: "override" | "question";
}

export type Offer =
  /** `key` is the hash of the call, which names its targets. */
  | Refusal & { readonly kind: "call"; readonly key: string; readonly summary: string }
  | { readonly kind: "finding"; readonly fingerprints: readonly string[]; readonly summary: string };

const OFFER: MarkerKind<Offer> = { name: "offer" };
/** Version 0.1.0 stored only the rules. */
const GRANT: MarkerKind<Approval | string[]> = { name: "grant" };
const RUNNING: MarkerKind<Approval & { readonly call: string }> = { name: "running" };
const ACCEPTED: MarkerKind<{ readonly summary: string }> = { name: "accepted-secret", permanent: true };

/** Whether the user said yes to this objection. No yes covers a final one. */
export function covers(approval: Refusal | undefined, { rule, final, content }: Objection): boolean {
  if (!approval || final || !approval.rules.includes(rule)) return false;
  return !approval.content || !content || content.every((tree) => approval.content!.includes(tree));
}

/** Stores an offer, and gives its code. `key` is a hash of the call or of the findings. */
export function makeOffer(store: Store, key: string, offer: Offer): string {
  const code = key.slice(0, CODE_LENGTH);
  store.write(OFFER, code, { data: offer });
  return code;
}

/** Whether the call with the hash `key` was lately refused or asked about, and the user has not overridden that. */
export function hasOpenOffer(store: Store, key: string): boolean {
  return recent(store, OFFER, key.slice(0, CODE_LENGTH)) !== undefined;
}

/** Records the user's yes to the offer with this code, if the store has one. A secret finding is accepted for good. */
export function acceptOffer(store: Store, code: string): Offer | undefined {
  const offer = store.read(OFFER, code)?.data;
  if (!offer) return undefined;
  if (offer.kind === "call") {
    store.write(GRANT, offer.key, { data: { rules: offer.rules, content: offer.content, how: "override" } });
  } else for (const each of offer.fingerprints) store.write(ACCEPTED, each, { data: { summary: offer.summary } });
  store.remove(OFFER, code);
  return offer;
}

/** The approval that waits for the call with the hash `key`. */
export function approvalFor(store: Store, key: string): Approval | undefined {
  const grant = recent(store, GRANT, key);
  return Array.isArray(grant) ? { rules: grant, how: "override" } : grant;
}

/** Uses an approval up. False when another call got there first. */
export function spendApproval(store: Store, key: string): boolean {
  return store.remove(GRANT, key);
}

/**
 * Notes what holds while `call` runs. A host reports no answer to a question, so a question is noted when it is asked:
 * the call runs only after a yes, and after a no the session's next call ends the note before anything can use it.
 */
export function beginApprovedCall(store: Store, { session, call }: Caller, approval: Approval): void {
  store.write(RUNNING, session, { data: { ...approval, call } });
}

/** Drops the note of an earlier call. Call this for each command of the session, before it is judged. */
export function endApprovedCall(store: Store, { session, call }: Caller): void {
  const running = store.read(RUNNING, session)?.data;
  if (running && (call === "" || running.call !== call)) store.remove(RUNNING, session);
}

/** The approval of the call that the session is running. */
export function runningApproval(store: Store, session: string): Approval | undefined {
  return session === "" ? undefined : recent(store, RUNNING, session);
}

export function acceptedFingerprints(store: Store): Set<string> {
  return new Set(store.list(ACCEPTED).map((marker) => marker.subject));
}

interface Caller {
  readonly session: string;
  readonly call: string;
}

function recent<Data>(store: Store, kind: MarkerKind<Data>, subject: string): Data | undefined {
  const marker = store.read(kind, subject);
  return marker && ageMs(marker) < APPROVAL_MINUTES * 60_000 ? marker.data : undefined;
}
