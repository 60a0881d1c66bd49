// The language of cmd.exe.

import { spend } from "../trace.ts";
import type { Redirect } from "../types.ts";
import { changeDirectory, nativeWord, redirectTo, remove, type Session, start, variable } from "./session.ts";

const TOKEN = /\d?>&\d|\d?>>?|<|[&|\n()]+|(?:"[^"\n]*"?|\^[^]|[^\s"&|<>()^])+/g;

/** Strips a leading `if` condition, `call`, `do`, `else` or `start` from a command. */
function withoutPrefix(words: readonly string[]): readonly string[] {
  const [first, ...rest] = words;
  if (/^@?(?:call|do|else)$/i.test(first)) return rest;
  if (/^@?start$/i.test(first)) return rest.slice(Math.max(0, rest.findIndex((word) => /^[^/]/.test(word))));
  if (!/^@?if$/i.test(first)) return words;
  const at = rest.findIndex((word) => !/^(?:\/i|not)$/i.test(word));
  return rest.slice(at + (/^(?:exist|defined|errorlevel)$/i.test(rest[at]) ? 2 : /.==./.test(rest[at]) ? 1 : 3));
}

export function runCmdWords(session: Session, all: readonly string[], redirects: readonly Redirect[] = []): void {
  const [first = "", ...rest] = withoutPrefix(withoutPrefix(all));
  // Switches need no spaces between them, nor one after the name: `rd/s/q`.
  const [, name = first, attached = ""] = /^@?(\w+)((?:\/\w)*)$/.exec(first) ?? [];
  const isSwitch = (word: string): boolean => /^(?:\/\/?[a-z?](?::\S*)?)+$/i.test(word);
  const switches = (attached + rest.filter(isSwitch).join("")).toLowerCase();
  const operands = rest.filter((word) => !isSwitch(word));
  if (/^(?:rd|rmdir|del|erase)$/i.test(name)) {
    const recursive = switches.includes("/s");
    if (!switches.includes("/?") && (recursive || /^[de]/i.test(name))) remove(session, operands, recursive);
  } else if (/^(?:cd|chdir|pushd|popd)$/i.test(name)) changeDirectory(session, operands.join(" ") || undefined);
  else if (/^set$/i.test(name)) {
    const [, key, value] = /^([^=]+)=(.*)$/.exec(operands.join(" ")) ?? [];
    if (key) session.variables.set(key.toLowerCase(), value);
  } else if (!/^(?:rem|::.*)$/i.test(name)) {
    start(session, [...name ? [name] : [], ...rest].map((word) => nativeWord(session, word)), redirects);
  }
}

export function runCmd(session: Session, source: string): void {
  let words: string[] = [];
  let redirects: Redirect[] = [];
  let operator: string | undefined;
  for (const token of [...source.match(TOKEN) ?? [], "\n"]) {
    if (/^[&|\n()]/.test(token)) {
      runCmdWords(session, words, redirects);
      [words, redirects] = [[], []];
    } else if (/^\d?[<>]/.test(token)) operator = token.includes("&") ? undefined : token;
    else {
      const text = token.replace(/"([^"]*)"?|\^([^])/g, (_, quoted, escaped) => quoted ?? escaped)
        .replace(/%([\w()]+)%|%%?~?\w\b/g, (all, name = all) => variable(session, name, all));
      spend(session.call.trace, text.length);
      if (operator) redirects.push(...redirectTo(session, operator, text));
      else words.push(text);
      operator = undefined;
    }
  }
}
