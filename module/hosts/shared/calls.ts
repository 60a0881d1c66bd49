// Ids for tool calls, in a host that gives them none.
import type { Event } from "../../core/event.ts";

/** Gives a command or an edit an id that follows from the call, so that the hooks before and after it agree. */
export function withCallId(event: Event): Event {
  const what = "command" in event ? event.command : "paths" in event ? event.paths.join("\0") : undefined;
  return what === undefined ? event : { ...event, call: hash(`${event.session}\0${event.cwd}\0${what}`) };
}

/** A subagent's launch gets a random id, which travels in its prompt. */
export function promptWithCall(prompt: string, call: string): string {
  return `${prompt}\n(Harness call ${call})`;
}

export function callInPrompt(prompt: string): string | undefined {
  return /\n\(Harness call ([\da-f-]{36})\)\s*$/.exec(prompt)?.[1];
}

/** FNV-1a, with two starting values. A cryptographic hash would add milliseconds to every call. */
function hash(text: string): string {
  return [0x811c9dc5, 0x2545f491].map((sum) => {
    for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
    return (sum >>> 0).toString(16);
  }).join("-");
}
