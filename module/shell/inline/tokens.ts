// Just enough of each language's lexical rules to tell code from strings, comments and regular expressions.

import { unescape } from "../text.ts";

export type Language = "python" | "javascript" | "perl" | "ruby" | "php" | "awk" | "lua" | "r";

export interface Token {
  /** "words" is a list such as `qw(a b)`; "command" is text in backticks, which a shell runs. */
  readonly kind: "name" | "string" | "words" | "command" | "glob" | "mark";
  readonly text: string;
  /** Matches the code within a string, in its one group. */
  readonly embeds?: RegExp;
  /** Whether the token starts a line, without indentation. */
  readonly leads?: boolean;
}

/** For the languages whose comments do not just start with `#`. */
const COMMENTS: Readonly<Partial<Record<Language, RegExp>>> = {
  javascript: /\/\/.*|\/\*[^]*?(?:\*\/|$)/y,
  php: /(?:#|\/\/).*|\/\*[^]*?(?:\*\/|$)/y,
  lua: /--.*/y,
};

const SIGILS = /(?<!\\)(\$\w+(?:\{\w+\}|\[\w+\])?)/g;
const EMBEDS: Readonly<Partial<Record<Language, RegExp>>> = {
  python: /(?<!\{)\{([^{}]+)\}/g,
  javascript: /(?<!\\)\$\{([^{}]*)\}/g,
  ruby: /(?<!\\)#\{([^{}]*)\}/g,
  perl: SIGILS,
  php: SIGILS,
};

const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}", "<": ">" };
/** A name may hold placeholders for values that the shell fills in. */
const NAME = /[$@]?[\w$\uFDD0\uFDD1]+/y;
const MARK = /\?\.|::|->|=>|[=!<>+*/-]==?|=~|&&|\|\||\.\.\.|[^]/y;
const SPACE = /(?:[ \t\r]|\\\n)+/y;

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0];
}

/** Where the text that `open` began at `start` ends. Brackets nest. */
function closeOf(source: string, start: number, open: string): number {
  const close = CLOSERS[open] ?? open;
  for (let [at, depth] = [start, 0]; at < source.length; at++) {
    if (source[at] === "\\") at++;
    else if (source.startsWith(close, at) && depth-- === 0) return at;
    else if (source[at] === open && open !== close) depth++;
  }
  return source.length;
}

export function decodeString(text: string): string {
  return text.replace(/\\(?:(["'`$@/{])|x\w\w|u\w{4}|[0-7]{1,3}|.)/gs, (all, plain) => plain ?? unescape(all));
}

interface Quote {
  /** The text that opens it, whose end is the delimiter. */
  readonly lead: string;
  readonly open: string;
  readonly kind: Token["kind"];
  readonly embeds?: boolean;
  /** A substitution has a second part. */
  readonly twice?: boolean;
}

function quoteAt(source: string, at: number, language: Language, previous: Token | undefined): Quote | undefined {
  const char = source[at];
  const expectsValue = !previous || previous.kind === "mark" && !/[)\]}]/.test(previous.text) ||
    previous.kind === "name" && /^(?:return|if|unless|and|or|not|split|grep|when|while)$/.test(previous.text);
  if (language === "python") {
    const lead = matchAt(/[rbfu]{0,2}(?:"""|'''|"|')/iy, source, at);
    return lead ? { lead, open: lead.replace(/\w/g, ""), kind: "string", embeds: /f/i.test(lead) } : undefined;
  }
  if (char === '"' || char === "'" && language !== "awk") {
    return { lead: char, open: char, kind: "string", embeds: char === '"' && language !== "javascript" };
  }
  if (char === "`") {
    return { lead: char, open: char, kind: language === "javascript" ? "string" : "command", embeds: true };
  }
  if (char === "/" && expectsValue && language !== "php") return { lead: char, open: char, kind: "string" };
  if (language === "perl" && matchAt(/<[^\s<>*?]*[*?][^\s<>]*>/y, source, at)) {
    return { lead: char, open: char, kind: "glob" };
  }
  const lead = language === "perl" && previous?.text !== "->"
    ? matchAt(/(?:q[qwxr]?|m|s|tr|y)(?:[/|!#~{([<'"@:^%]| [({[/])/y, source, at)
    : language === "ruby"
    ? matchAt(expectsValue ? /%[qQwWxri]?[^\w\s=]/y : /%[qQwWxr][({[]/y, source, at)
    : undefined;
  if (!lead) return undefined;
  const kind = /x/.test(lead) ? "command" : /w/i.test(lead) ? "words" : "string";
  return { lead, open: lead.slice(-1), kind, embeds: /qq|x|Q/.test(lead), twice: /^(?:s|tr|y)/.test(lead) };
}

export function tokenise(source: string, language: Language): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length;) {
    const skipped = matchAt(SPACE, source, at) ??
      (source[at - 1] === "$" ? undefined : matchAt(COMMENTS[language] ?? /#.*/y, source, at));
    const quote = skipped ? undefined : quoteAt(source, at, language, tokens.at(-1));
    if (skipped) at += skipped.length;
    else if (quote) {
      const start = at + quote.lead.length;
      let end = closeOf(source, start, quote.open);
      const text = source.slice(start, end);
      const embeds = quote.embeds ? EMBEDS[language] : undefined;
      const raw = /^[bf]?r/i.test(quote.lead);
      tokens.push({ kind: quote.kind, text: raw ? text.replaceAll("\\", "\\\\") : text, embeds });
      if (quote.twice) {
        end = quote.open in CLOSERS ? closeOf(source, end + 2, source[end + 1]) : closeOf(source, end + 1, quote.open);
      }
      at = end + quote.open.length;
    } else {
      const name = matchAt(NAME, source, at);
      const text = name ?? matchAt(MARK, source, at) ?? source[at];
      tokens.push({ kind: name ? "name" : "mark", text, leads: source[at - 1] === "\n" });
      at += text.length;
    }
  }
  return tokens;
}
