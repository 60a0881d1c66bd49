// After a command. Nothing can undo it now, so the gates that left a note only tell the agent.
import type { Decision } from "../core/decision.ts";
import type { EventOf } from "../core/event.ts";
import type { Context } from "../gate.ts";
import type { Repository } from "../git/repository.ts";
import { clearAfter, expectsAfter, noteAfter } from "../marker/after.ts";
import type { MarkerKind } from "../marker/marker.ts";
import { walk } from "./walk.ts";

/** The other clones in which a gate has left a note for this call. */
export const WAITING_REPOSITORIES: MarkerKind<readonly Repository[]> = { name: "repositories" };

export async function onCommandDone(event: EventOf<"command-done">, context: Context): Promise<Decision[]> {
  const { store } = context;
  try {
    if (!expectsAfter(store, event.call)) return [];
    const elsewhere = await context.handOver(noteAfter(store, event.call, WAITING_REPOSITORIES) ?? []);
    return [...elsewhere, ...await walk([[event, context]])];
  } finally {
    clearAfter(store, event.call);
  }
}
