import { MAX_DEPTH, OverLimit, tooDeep } from "../trace.ts";

/** The most words that the braces in one word may expand to. */
const MAX_WORDS = 20_000;
/** A longer sequence keeps this many of its numbers, the last among them. The others would be judged the same. */
const MAX_SEQUENCE = 1000;

function sequence(inner: string): string[] | undefined {
  const [, from, to, by = "1"] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?(\d+))?$/i.exec(inner) ?? [];
  const letters = /[a-z]/i.test(from);
  if (from === undefined || letters !== /[a-z]/i.test(to)) return undefined;
  const [first, last] = [from, to].map((end) => letters ? end.charCodeAt(0) : Number(end));
  const stride = (Number(by) || 1) * (last < first ? -1 : 1);
  const count = Math.floor((last - first) / stride) + 1;
  const width = [from, to].some((end) => /^-?0\d/.test(end)) ? Math.max(from.length, to.length) : 0;
  return Array.from({ length: Math.min(count, MAX_SEQUENCE) }, (_, at) => {
    const value = first + stride * (at === MAX_SEQUENCE - 1 ? count - 1 : at);
    return letters ? String.fromCharCode(value) : String(value).padStart(width, "0");
  });
}

/** The outermost, leftmost pair of braces that expands. */
function firstGroup(text: string): { start: number; end: number; items: string[] } | undefined {
  const open: number[][] = [];
  let found: { start: number; end: number; items: string[] } | undefined;
  for (let at = 0; at < text.length && !(found && open.length === 0); at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === "{") open.push([at]);
    else if (text[at] === ",") open.at(-1)?.push(at);
    else if (text[at] === "}" && open.length > 0) {
      const cuts = [...open.pop()!, at];
      if (found && found.start < cuts[0]) continue;
      const parts = cuts.slice(1).map((cut, index) => text.slice(cuts[index] + 1, cut));
      const items = parts.length > 1 ? parts : sequence(parts[0]);
      if (items) found = { start: cuts[0], end: at + 1, items };
    }
  }
  return found;
}

/** Brace expansion of unquoted text. `spend` is told the size of each step. */
export function expandBraces(text: string, spend: (characters: number) => void, depth: number = 0): string[] {
  spend(text.length);
  const group = firstGroup(text);
  if (!group) return [text];
  if (depth >= MAX_DEPTH) throw tooDeep();
  const tails = expandBraces(text.slice(group.end), spend, depth + 1);
  const words: string[] = [];
  for (const item of group.items) {
    for (const middle of expandBraces(item, spend, depth + 1)) {
      if (words.length + tails.length > MAX_WORDS) throw new OverLimit(`more than ${MAX_WORDS} words from braces`);
      spend((group.start + middle.length + tails[0].length) * tails.length);
      for (const tail of tails) words.push(text.slice(0, group.start) + middle + tail);
    }
  }
  return words;
}
