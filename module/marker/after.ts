// Notes from PreToolUse to PostToolUse. While a clone has none, the PostToolUse hook for commands exits in the shell.
import { ageMs, type MarkerKind } from "./marker.ts";
import type { Store } from "./store.ts";
import { watchedCall } from "./watched_calls.ts";

/** A call that the user declined never ends, so its note is dropped after this long. */
const STALE_MS = 6 * 60 * 60 * 1000;

/** What to look at once a tool call has ended, by the name of the gate that asked. */
type Notes = Readonly<Record<string, unknown>> & { readonly staleMs?: number };
const AFTER: MarkerKind<Notes> = { name: "after" };

/** Leaves `note` for the hook that runs when the tool call with this id has ended. A note that little hangs on may go stale sooner. */
export function expectAfter<Note>(
  store: Store,
  call: string,
  kind: MarkerKind<Note>,
  note: Note,
  staleMs: number = STALE_MS,
): void {
  store.update(AFTER, call, (old) => ({
    data: { ...old?.data, [kind.name]: note, staleMs: Math.max(staleMs, old?.data.staleMs ?? 0) },
  }));
}

export function noteAfter<Note>(store: Store, call: string, kind: MarkerKind<Note>): Note | undefined {
  return store.read(AFTER, call)?.data[kind.name] as Note | undefined;
}

export function expectsAfter(store: Store, call: string): boolean {
  return store.has(AFTER, call) || watchedCall(store, call) !== undefined;
}

/** Whether any call has a note. */
export function anyAfter(store: Store): boolean {
  return store.list(AFTER).length > 0;
}

/** Drops this call's notes, and any that have gone stale. */
export function clearAfter(store: Store, call: string): void {
  for (const marker of store.list(AFTER)) {
    if (marker.subject === call || ageMs(marker) > (marker.data.staleMs ?? STALE_MS)) {
      store.remove(AFTER, marker.subject);
    }
  }
}
