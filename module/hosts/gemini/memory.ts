// What one hook in Gemini CLI must leave in the store for a later one, or for the `harness` command.
import { combine, type Decision } from "../../core/decision.ts";
import type { Event } from "../../core/event.ts";
import type { Context } from "../../gate.ts";
import { clearAfter, expectAfter, noteAfter } from "../../marker/after.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Store } from "../../marker/store.ts";
import type { Decide } from "../host.ts";

/** Gemini drops context that comes before a call, so it waits for the hook after the call. */
const LATE_CONTEXT: MarkerKind<string> = { name: "context" };
/** The session that last asked to run `harness`. */
const SHELL_SESSION: MarkerKind<string> = { name: "shell-session" };

export async function aroundGates(event: Event, context: Context, decide: Decide): Promise<readonly Decision[]> {
  const { store, handedOver } = context;
  if (event.kind === "session-start" || event.kind === "prompt" || event.kind === "stop") {
    return await (await import("./stops.ts")).aroundTurn(event, context, decide);
  }
  if (event.kind === "command-done" || event.kind === "edit-done") {
    const text = noteAfter(store, event.call, LATE_CONTEXT);
    if (text === undefined) return await decide();
    if (event.kind === "edit-done") clearAfter(store, event.call);
    return [{ kind: "context", text }, ...await decide()];
  }

  const decisions = await decide();
  if (event.kind === "command" && event.command.includes("harness")) {
    store.attempt("note the session", () => store.write(SHELL_SESSION, "gemini", { data: event.session }));
  }
  const all = combine(decisions);
  if (all.kind === "context" && !handedOver && (event.kind === "command" || event.kind === "edit")) {
    store.attempt("keep a message", () => expectAfter(store, event.call, LATE_CONTEXT, all.text));
  }
  return decisions;
}

export function sessionOf(store: Store): string {
  return store.read(SHELL_SESSION, "gemini")?.data ?? "unknown";
}
