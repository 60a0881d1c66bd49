// Finds the JSON object in a model's reply, whether it stands bare, in a code fence or among prose.
import { type Fields, isFields, tryParse } from "../core/json.ts";

/** How many characters may be read after a brace that starts no JSON, since each such brace can cost a full pass. */
const MOST_WASTED = 2 * 1024 * 1024;

/**
 * The JSON object of `report` that has `key`, or a clause that says why there is none. Two different objects are an
 * error: either could be a quotation, and choosing one would let the text under review supply its own verdict.
 */
export function jsonObjectIn(report: string, key: string): Fields | string {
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
      return "its JSON is broken or cut off";
    }
  }
  const [value, rival] = found.values();
  if (rival) return `it holds more than one JSON object with "${key}"`;
  return value ?? `it holds no valid JSON object with "${key}"`;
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
