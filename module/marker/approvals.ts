// The user's yes to a call that a gate objected to. It passes through up to three markers:
//
//   offer     what was refused or asked, under the code that the user can type
//   grant     the approval, from `harness override`, run or typed as a prompt, until the call is tried again
//   running   the approval of the call that the session is running now, for git's hooks to read
import type { Objection } from "../core/decision.ts";
import type { LogEntry } from "./log.ts";
import { ageMs, type MarkerKind } from "./marker.ts";
import type { Store } from "./store.ts";

export const APPROVAL_MINUTES = 15;
const CODE_LENGTH = 8;
/** An older refusal keeps its code, and is no longer listed as waiting. */
const LISTED_MS = 60 * 60_000;
const MOST_LISTED = 10;

/** What the gates objected to. */
export interface Refusal {
  readonly rules: readonly string[];
  /** The trees that the call would commit or push; undefined when it has none, or only running it would tell. */
  readonly content?: readonly string[];
  /** What was refused, in a form that does not depend on how the call was spelt. */
  readonly targets?: readonly string[];
}

/** A yes. Its marker says who recorded it and when, and it lasts `APPROVAL_MINUTES` from then. */
export interface Approval extends Refusal {
  readonly how: "override" | "prompt" | "question";
}

export type Offer =
  & (
    /** `key` is the hash of the call. `byUser` marks a prompt, and `asked` a call that the host put to the user. */
    | Refusal & { readonly kind: "call"; readonly key: string; readonly byUser?: boolean; readonly asked?: boolean }
    | { readonly kind: "finding"; readonly fingerprints: readonly string[] }
  )
  & {
    readonly summary: string;
    /** The sessions that were refused; "" stands for a person's own command. */
    readonly sessions?: readonly string[];
  };

/** An approval, with the hash of the call that it was given for. */
export type Grant = Approval & { readonly key: string };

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

/** What an objection is about. A gate on content names none itself: its finding on those trees is the target. */
export function targetsOf({ rule, reason, content, targets }: Objection): readonly string[] | undefined {
  return targets ?? (content?.length ? [JSON.stringify([rule, reason, ...new Set(content)])] : undefined);
}

/** The grants that together cover an objection to the call with the hash `key`; none if they do not. */
export function grantsCovering(grants: readonly Grant[], objection: Objection, key: string | undefined): Grant[] {
  const exact = grants.find((grant) => grant.key === key && covers(grant, objection));
  if (exact || objection.final) return exact ? [exact] : [];
  const found = (targetsOf(objection) ?? []).map((target) => grants.find((grant) => grant.targets?.includes(target)));
  return found.every((grant) => grant !== undefined) ? found : [];
}

/** Stores an offer, and gives its code. `key` is a hash of the call or of the findings. */
export function makeOffer(store: Store, key: string, offer: Offer): string {
  const code = key.slice(0, CODE_LENGTH);
  store.update(OFFER, code, (old) => {
    const sessions = [...new Set([...old?.data.sessions ?? [], ...offer.sessions ?? []])];
    return { data: { ...offer, sessions } };
  });
  return code;
}

/** The latest refusals that the user can still override, newest first. With a `session`, only those that it may. */
export function openOffers(store: Store, session?: string): (Offer & { readonly code: string })[] {
  return store.list(OFFER).filter((marker) => ageMs(marker) < LISTED_MS).sort((a, b) => b.at.localeCompare(a.at))
    .map(({ subject, data }) => ({ ...data, code: subject }))
    .filter((offer) => !(offer.kind === "call" && offer.asked) && isFor(offer, session)).slice(0, MOST_LISTED);
}

/** One line for each offer, with the command that accepts it. */
export function describeOffers(offers: ReturnType<typeof openOffers>): string {
  return offers.map((offer) =>
    `  harness override ${offer.code}  ${offer.summary} (${offer.kind === "call" ? offer.rules.join(", ") : "secrets"})`
  ).join("\n");
}

export function describeAccepted({ kind, summary }: Offer): string {
  return kind === "call"
    ? `Allowed once, within ${APPROVAL_MINUTES} minutes: ${summary}`
    : `Accepted for good in this clone, as no secret: ${summary}`;
}

export function logEntryFor(offer: Offer): LogEntry {
  return offer.kind === "call"
    ? { gate: "override", outcome: "granted", name: offer.rules.join(", "), detail: offer.summary }
    : { gate: "secrets", outcome: "accepted", detail: offer.summary };
}

function isFor({ sessions = [] }: Offer, session: string | undefined): boolean {
  return session === undefined || sessions.length === 0 || sessions.includes(session) || sessions.includes("");
}

/** Whether the call with the hash `key` was lately refused or asked about, and the user has not overridden that. */
export function hasOpenOffer(store: Store, key: string): boolean {
  return recent(store, OFFER, key.slice(0, CODE_LENGTH)) !== undefined;
}

/**
 * Records the user's yes to the offer with this code, if the store has one. A prompt speaks only for its own `session`.
 * A secret finding is accepted for good.
 */
export function acceptOffer(
  store: Store,
  code: string,
  { how, session }: { readonly how: Approval["how"]; readonly session?: string } = { how: "override" },
): Offer | undefined {
  const offer = store.read(OFFER, code)?.data;
  if (!offer || !isFor(offer, session)) return undefined;
  if (offer.kind === "call") {
    const { rules, content, targets } = offer;
    store.write(GRANT, offer.key, { data: { rules, content, targets, how } });
  } else for (const each of offer.fingerprints) store.write(ACCEPTED, each, { data: { summary: offer.summary } });
  store.remove(OFFER, code);
  return offer;
}

/** The approval that waits for the call with the hash `key`. */
export function approvalFor(store: Store, key: string): Approval | undefined {
  const grant = recent(store, GRANT, key);
  return Array.isArray(grant) ? { rules: grant, how: "override" } : grant;
}

/** Every approval that waits for its call. */
export function openGrants(store: Store): Grant[] {
  return store.list(GRANT).flatMap(({ subject: key }) => {
    const approval = approvalFor(store, key);
    return approval ? { ...approval, key } : [];
  });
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
