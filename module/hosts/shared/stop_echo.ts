// Some hosts send the reason of a blocked stop through the prompt hook, just as if the user had typed it. The reason
// may be Harness's own, or that of somebody else's hook.
import { type Decision, describe, isObjection } from "../../core/decision.ts";
import type { Event, EventOf } from "../../core/event.ts";
import { shellQuote } from "../../core/text.ts";
import type { Context } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Decide } from "../host.ts";

export interface LastStop {
  /** When its hook began, as from `Date.now()`. */
  readonly at: number;
  readonly transcript?: string;
  /** How Harness's own reason begins, if it blocked the stop. */
  readonly reason?: string;
}

/** Whether the host's own records show that the prompt after a stop came from a hook. */
export type IsFromHook = (prompt: EventOf<"prompt">, stop: LastStop) => Promise<boolean>;

/** Kept until the session's next prompt or start. */
const LAST_STOP: MarkerKind<LastStop> = { name: "last-stop" };
const TAIL_BYTES = 256 * 1024;
const TAIL_MS = 10_000;

/** Keeps a stop's reason from the gates. A user who quotes it later is heard, since only the very next prompt can be it. */
export async function withoutStopEcho(
  event: Event,
  { store, handedOver }: Context,
  decide: Decide,
  isFromHook: IsFromHook,
): Promise<readonly Decision[]> {
  if (handedOver) return await decide();
  if (event.kind === "stop") {
    const note = (reason?: string): unknown =>
      store.attempt("note a stop", () => store.write(LAST_STOP, event.session, { data: { at, transcript, reason } }));
    const [at, { transcript }] = [Date.now(), event];
    note();
    const decisions = await decide();
    const objection = decisions.find(isObjection);
    // A skill's name is respelt for the host, so the text ends before one.
    if (objection) note(describe(objection).split(/\n|`?\/?harness:\S/)[0]);
    return decisions;
  }
  const stop = store.read(LAST_STOP, event.session)?.data;
  if (!stop) return await decide();
  store.attempt("forget a stop", () => store.remove(LAST_STOP, event.session));
  // The host may join the reasons of several hooks.
  const isEcho = event.kind === "prompt" &&
    (stop.reason && event.text.includes(stop.reason) || stop.transcript && await isFromHook(event, stop));
  if (!isEcho) return await decide();
  const notice = "harness: a stop hook may have sent this command, so it was not carried out. Run it in a terminal.";
  return looksLikeCommand(event.text) ? [{ kind: "none", notice }] : [];
}

/** Whether the prompt could be a `harness` command, which counts as the user's yes. */
export function looksLikeCommand(text: string): boolean {
  return /^\W*harness /.test(text);
}

/** The end of one of the host's files, which lie outside the hook's grant. It is "" when there is none. */
export async function tailOf(path: string): Promise<string> {
  const { runProjectCommand } = await import("../../process/alias.ts");
  const command = `tail -c ${TAIL_BYTES} ${shellQuote(path)} 2>/dev/null`;
  return (await runProjectCommand("/", command, { deadline: Date.now() + TAIL_MS })).output;
}
