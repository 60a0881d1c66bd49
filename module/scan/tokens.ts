// Finds the credentials of formats.ts. One pass looks for keywords; a format is compiled only when its keyword occurs.
import { type Format, FORMATS } from "./formats.ts";
import { forEachRun } from "./runs.ts";
import type { Span } from "./span.ts";
import { isMadeUp, wordiness } from "./values.ts";

const BY_KEYWORD = new Map<string, Format[]>();
for (const format of FORMATS) {
  for (const keyword of format[1].split(" ")) BY_KEYWORD.getOrInsert(keyword, []).push(format);
}
/** The longest keyword wins. An escape such as `\n` or `%20` ends the word before it. */
const KEYWORD = new RegExp(
  [...BY_KEYWORD.keys()].sort((a, b) => b.length - a.length).map((each) => each.replace(/[.$]/g, "\\$&")).join("|"),
  "g",
);
const INSIDE_WORD = /(?<=[A-Za-z0-9][-+]?)(?<!\\[nrt]|%[0-9A-F]{2}|\[[\d;]{1,9}m)/y;
/** In encoded data, such as an inline image, any keyword turns up by chance. */
const INSIDE_DATA = /(?<=[A-Za-z0-9+/]{60}[/_])/y;

const compiled = new Map<Format, RegExp>();

function patternOf(format: Format): RegExp {
  return compiled.getOrInsertComputed(format, ([, keywords, after, before]) => {
    const lead = before ? `(?<=(${before}).{${keywords.split(" ")[0].length}})` : "()";
    return new RegExp(`${lead}(?:${after})(?![A-Za-z0-9])`, "y");
  });
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Keys that are meant for the browser, and tokens that grant nothing any more. */
function isHarmlessJwt(token: string): boolean {
  try {
    const claims = JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
    // A real token says whom it is for or when it was made.
    const isToy = JSON.stringify(claims).length < 20 && !/sub|id|user/i.test(Object.keys(claims).join()) &&
      !claims.role;
    return isToy || claims.role === "anon" || claims.iss === "supabase-demo" || claims.name === "John Doe" ||
      claims.exp * 1000 < Date.now();
  } catch {
    return false;
  }
}

/** Every credential in a known format. Those that are made up or harmless have the kind "". */
export function findTokens(text: string): Span[] {
  const spans: Span[] = [];
  forEachRun(text, (start, end) => {
    const run = text.slice(start, end);
    for (let at = 0, hit; (hit = matchAt(KEYWORD, run, at));) {
      const span = tokenAt(text, start + hit.index, hit[0]);
      if (span) spans.push(span);
      at = span ? span.end - start : hit.index + hit[0].length;
    }
  });
  return spans;
}

function tokenAt(text: string, at: number, keyword: string): Span | undefined {
  for (const format of BY_KEYWORD.get(keyword)!) {
    const [kind, , , before] = format;
    if (before === undefined && matchAt(INSIDE_WORD, text, at)) continue;
    const match = matchAt(patternOf(format), text, at + keyword.length);
    if (!match || matchAt(INSIDE_DATA, text, at)) continue;
    const [body, lead] = match;
    const [start, end] = [at - lead.length, match.index + body.length];
    const harmless = kind === "JSON Web Token" && isHarmlessJwt(text.slice(start, end)) || isMadeUp(lead + body) ||
      wordiness(lead + body) > 0.7;
    return { kind: harmless ? "" : kind, start, end };
  }
  return undefined;
}
