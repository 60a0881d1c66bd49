// Tells a stop's reason from the user's prompt in Gemini CLI, which logs what is typed in its terminal before it acts.
import type { Decision } from "../../core/decision.ts";
import type { Event } from "../../core/event.ts";
import { resolve } from "../../core/paths.ts";
import type { Context } from "../../gate.ts";
import type { Decide } from "../host.ts";
import { type IsFromHook, looksLikeCommand, tailOf, withoutStopEcho } from "../shared/stop_echo.ts";

/** No person answers sooner after the agent has stopped. */
const QUICK_MS = 3000;

const isFromHook: IsFromHook = async ({ text, session }, { at, transcript }) => {
  const log = await tailOf(resolve(transcript!, "../../logs.json"));
  if (log.matchAll(/^\s*"timestamp": "(.+)"$/gm).some(([, time]) => Date.parse(time) >= at)) return false;
  // With -p or in an editor nothing is logged. A late prompt may then be the user's, but is not sure enough for a yes.
  return log.includes(`"${session}"`) || Date.now() - at < QUICK_MS || looksLikeCommand(text);
};

export function aroundTurn(event: Event, context: Context, decide: Decide): Promise<readonly Decision[]> {
  return withoutStopEcho(event, context, decide, isFromHook);
}
