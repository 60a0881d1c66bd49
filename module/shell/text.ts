// The small text formats that shells and their tools share.

import { shellQuote } from "../core/text.ts";
import { toWord } from "./trace.ts";
import type { Word } from "./types.ts";

/** The letters that may follow a backslash, and in the same order the characters that they stand for. */
const [LETTERS, ESCAPED] = ["abefnrtv\\", "\x07\b\x1b\f\n\r\t\v\\"];

/** Decodes backslash escapes as `printf` does. */
export function unescape(text: string): string {
  return text.replace(
    /\\(?:x(\p{AHex}{1,2})|u(\p{AHex}{4})|(0?[0-7]{1,3})|(.))/gsu,
    (all, hex, wide, octal, letter) => {
      if (letter) return ESCAPED[LETTERS.indexOf(letter)] ?? all;
      return String.fromCharCode(octal ? parseInt(octal, 8) : parseInt(hex ?? wide, 16));
    },
  );
}

/** Splits on white space outside quotes and expands nothing, as `xargs` and git's aliases do. */
export function splitQuoted(text: string): Word[] {
  return (text.match(/(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|\S)+/gs) ?? []).map((word) =>
    toWord(word.replace(
      /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/gs,
      (_, double, single, escaped) => double?.replace(/\\(.)/gs, "$1") ?? single ?? escaped,
    ))
  );
}

/** Shell source that expands to these words. */
export function quoteWords(words: readonly Word[]): string {
  return words.map(({ text, glob }) => glob ? text.replace(/[^\w*?[\]/.\uFDD0\uFDD1-]/g, "\\$&") : shellQuote(text))
    .join(" ");
}

/** The words with spaces between them and no quoting, as `eval` and `ssh` join them. */
export function joinText(words: readonly Word[]): string {
  return words.map((word) => word.text).join(" ");
}

/** The records of `text`, without the empty one after a final separator. */
export function records(text: string, separator: string | RegExp = "\n"): string[] {
  const all = text.split(separator);
  return all.at(-1) === "" ? all.slice(0, -1) : all;
}

/** Decodes base64, or gives undefined for anything else. */
export function fromBase64(text: string, encoding: string = "utf-8"): string | undefined {
  try {
    return new TextDecoder(encoding).decode(Uint8Array.fromBase64(text));
  } catch {
    return undefined;
  }
}
