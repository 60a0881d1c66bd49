// Reading a model's report. `jsonObjectIn(report, "findings")` finds the object, bare or in a fence, with prose around it.

import { type Fields, isFields, tryParse } from "../core/json.ts";

/** What a parser makes of a report. `problem` is a clause that can be sent back to the model. */
export type Parsed<Value> =
  | { readonly kind: "valid"; readonly value: Value }
  | { readonly kind: "malformed"; readonly problem: string };

/** Far above what a model can write in one reply. */
export const MAX_REPORT_LENGTH = 1024 * 1024;
/** How much text is read after openings that lead nowhere, since each can cost a pass over all of it. */
const MOST_WASTED = 2 * MAX_REPORT_LENGTH;

export function malformed(problem: string): Parsed<never> {
  return { kind: "malformed", problem };
}

/**
 * The JSON object of `report` that has `key`. Two that differ are no verdict: either could be a quotation, and choosing
 * one would let the text under review supply its own.
 */
export function jsonObjectIn(report: string, key: string): Parsed<Fields> {
  if (report.trim() === "") return malformed("it is empty");
  if (report.length > MAX_REPORT_LENGTH) return malformed(`it is longer than ${MAX_REPORT_LENGTH} characters`);
  const found = new Map<string, Fields>();
  const opening = /\{\s*"/g;
  let wasted = 0;
  for (let match = opening.exec(report); match; match = opening.exec(report)) {
    const text = report.slice(match.index, closingOf(report, match.index));
    const object = tryParse(text);
    if (isFields(object)) {
      opening.lastIndex = match.index + text.length;
      if (key in object) found.set(JSON.stringify(object), object);
    } else if (text.slice(match[0].length).startsWith(`${key}"`) || (wasted += text.length) > MOST_WASTED) {
      return malformed("its JSON is broken or cut off");
    }
  }
  const [value, rival] = found.values();
  if (rival) return malformed(`it holds more than one JSON object with "${key}"`);
  return value ? { kind: "valid", value } : malformed(`it holds no valid JSON object with "${key}"`);
}

/** The index after the brace that closes the one at `start`. */
function closingOf(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (quoted && character === "\\") at++;
    else if (character === '"') quoted = !quoted;
    else if (!quoted && character === "{") depth++;
    else if (!quoted && character === "}" && --depth === 0) return at + 1;
  }
  return text.length;
}
