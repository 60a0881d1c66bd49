// Tells a stop's reason from the user's prompt in Copilot CLI, whose transcript has the answer of every hook.
import type { Decision } from "../../core/decision.ts";
import type { Event } from "../../core/event.ts";
import { type Fields, isFields, tryParse } from "../../core/json.ts";
import type { Context } from "../../gate.ts";
import type { Decide } from "../host.ts";
import { optional } from "../shared/payload.ts";
import { type IsFromHook, looksLikeCommand, tailOf, withoutStopEcho } from "../shared/stop_echo.ts";

const TRIES = 10;
const PAUSE_MS = 100;

const isFromHook: IsFromHook = async ({ text }, { transcript }) => {
  const hooks = await hooksUpTo(text, transcript!);
  // Without the records it may be the user's, but is not sure enough for a yes.
  if (!hooks) return looksLikeCommand(text);
  return hooks.some(({ hookType, output }) => {
    const reason = hookType === "agentStop" && isFields(output) ? optional(output, "reason").trim() : "";
    return reason !== "" && text.includes(reason);
  });
};

/** What is recorded since the last message of the user. Copilot writes late, so this waits until `prompt` is there. */
async function hooksUpTo(prompt: string, transcript: string): Promise<Fields[] | undefined> {
  for (let tries = 0; tries < TRIES; tries++) {
    const all = (await tailOf(transcript)).split("\n").map(tryParse).filter(isFields);
    const latest = all.slice(all.findLastIndex(({ type }) => type === "user.message") + 1)
      .map(({ data }) => data).filter(isFields);
    if (latest.some(({ input }) => isFields(input) && input.prompt === prompt)) return latest;
    await new Promise((done) => setTimeout(done, PAUSE_MS));
  }
}

export function aroundTurn(event: Event, context: Context, decide: Decide): Promise<readonly Decision[]> {
  return withoutStopEcho(event, context, decide, isFromHook);
}
