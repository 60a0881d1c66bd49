// Programs that run a command for each item of a list.

import { readFile } from "../files.ts";
import { each, parseOptions } from "../options.ts";
import type { Call, Launch } from "../program.ts";
import { joinText, quoteWords, records, splitQuoted, unescape } from "../text.ts";
import { placeholder, solePlaceholder, spend, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import type { Launchers } from "./wrappers.ts";

/** An item with a wildcard counts as a glob that the shell expanded, as in `echo *.log | xargs rm`. */
function item(text: string): Word {
  return toWord(text, /[*?]/.test(text));
}

function inputOf(call: Call, file: Word | undefined): string {
  return readFile(call.step, file ?? toWord("-")) ??
    placeholder(call.trace, file ? `$(cat ${file.text})` : "$(cat)");
}

function fill(call: Call, words: readonly Word[], mark: string | RegExp, value: Word): Word[] {
  return words.map((word) => {
    const parts = word.text.split(mark);
    spend(call.trace, word.text.length + parts.length * value.text.length + 10);
    return parts.length === 1 ? word : toWord(parts.join(value.text), word.glob || value.glob);
  });
}

function xargs(call: Call): Launch[] {
  const spec =
    "a|arg-file= d|delimiter= E= e|eof=? I= i|replace=? J= L= l|max-lines=? n|max-args= P|max-procs= R= S= " +
    "s|max-chars= process-slot-var= 0|null";
  const options = parseOptions(call.args, spec, { stopAtOperand: true });
  const words = options.operands;
  if (words.length === 0 || options.has("help", "version")) return [];
  const input = inputOf(call, options.value("a"));
  const mark = (options.value("I") ?? options.value("J") ?? options.value("i"))?.text ?? (options.has("i") ? "{}" : "");
  const delimiter = options.has("0") ? "\0" : unescape(options.value("d")?.text ?? "");
  const texts = delimiter
    ? records(input.replace(/\n$/, ""), delimiter)
    : mark
    ? records(input).map((line) => joinText(splitQuoted(line)))
    : splitQuoted(input).map((word) => word.text);
  const items = texts.map(item);
  if (mark) return items.map((value) => ({ kind: "command", words: fill(call, words, mark, value), stdin: "" }));
  const size = Math.max(1, Number(options.value("n")?.text) || items.length);
  return Array.from({ length: Math.ceil(items.length / size) || 1 }, (_, at) => {
    spend(call.trace, words.length * 10);
    return { kind: "command", words: [...words, ...items.slice(at * size, (at + 1) * size)], stdin: "" };
  });
}

/** zsh's `zargs -- ITEMS -- COMMAND`. */
function zargs({ args }: Call): Launch[] {
  const end = args.findLastIndex(({ text }) => text === "--");
  const items = args.slice(0, Math.max(end, 0)).filter(({ text }) => !text.startsWith("-"));
  return end > 0 ? [{ kind: "command", words: [...args.slice(end + 1), ...items] }] : [];
}

/** `{}`, and the forms that take a part of the path or pick a source. */
const ITEM_MARK = /\{\d*(?:\.|\/|\/\/|\/\.)?\}/;

/** Each combination of one item from every source: words after `:::`, a file's lines after `::::`, or the input. */
function jobsOf(call: Call, operands: readonly Word[], file: Word | undefined): Word[][] {
  const linesOf = (from: Word | undefined): Word[] => records(inputOf(call, from), /[\n\0]/).map(item);
  const sources: Word[][] = operands.length === 0 ? [linesOf(file)] : [];
  let literal = false;
  for (const word of operands) {
    if (word.text.startsWith(":::")) {
      literal = !word.text.startsWith("::::");
      if (literal) sources.push([]);
    } else if (literal) sources[sources.length - 1].push(word);
    else sources.push(linesOf(word));
  }
  return sources.reduce((jobs: Word[][], source) => {
    spend(call.trace, jobs.length * source.length * sources.length * 100);
    return jobs.flatMap((job) => source.map((value) => [...job, value]));
  }, [[]]);
}

function parallel(call: Call): Launch[] {
  const spec =
    "j|jobs|P|max-procs= n|max-args= N= L= I= a|arg-file= S|sshlogin= d|delimiter= C|colsep= joblog= results= " +
    "timeout= delay= retries= halt= workdir|wd= tmpdir= env= load= memfree= tagstring= block= q|quote dry-run|dryrun";
  const options = parseOptions(call.args, spec, { stopAtOperand: true, exact: true });
  if (options.has("dry-run", "help", "version")) return [];
  const cut = options.operands.findIndex((word) => /^::::?\+?$/.test(word.text));
  const words = cut < 0 ? options.operands : options.operands.slice(0, cut);
  const mark = options.value("I")?.text || ITEM_MARK;
  const placed = words.some((word) => word.text.split(mark).length > 1);
  const setting = {
    stdin: "",
    chdir: options.value("workdir"),
    remote: options.has("S") ? "host" as const : undefined,
  };
  return jobsOf(call, cut < 0 ? [] : options.operands.slice(cut), options.value("a")).flatMap((job): Launch[] => {
    if (words.length === 0) return [{ kind: "script", source: joinText(job), ...setting }];
    function filled(show: (values: readonly Word[]) => string): Word[] {
      let numbered = words;
      for (const [at, value] of job.entries()) numbered = fill(call, numbered, `{${at + 1}}`, toWord(show([value])));
      return fill(call, numbered, mark, toWord(show(job)));
    }
    const rest = placed ? [] : job;
    const source = `${joinText(filled(quoteWords))} ${quoteWords(rest)}`;
    const script: Launch = { kind: "script", source, ...setting };
    const command: Launch = { kind: "command", words: [...filled(joinText), ...rest], ...setting };
    // Without -q the shell splits a quoted argument again, though its author meant it to stay whole.
    if (options.has("q")) return [command];
    return words.slice(1).some((word) => word.text.includes(" ")) ? [script, command] : [script];
  });
}

/** The tests and actions of `find` whose argument could be mistaken for an action. */
const TAKES_PATTERN = /^-(?:i?name|i?path|i?regex|i?lname|i?wholename|printf)$/;

function find(call: Call): Launch[] {
  const { args, invocation, trace } = call;
  const launches: Launch[] = [];
  for (let at = 0; at < args.length; at++) {
    const action = args[at].text;
    if (TAKES_PATTERN.test(action)) at++;
    if (!/^-(?:exec|ok)(?:dir)?$/.test(action)) continue;
    const start = at + 1;
    while (++at < args.length && args[at].text !== ";" && !(args[at].text === "+" && args[at - 1].text.includes("{}")));
    const words = fill(call, args.slice(start, at), "{}", toWord(placeholder(trace, "{}", invocation)));
    // A command that names only the found path does the same from any directory.
    const moves = action.endsWith("dir") &&
      words.slice(1).some((word) => word.text[0] !== "-" && !solePlaceholder(trace, word.text));
    launches.push({
      kind: "command",
      words,
      doesOwnWork: true,
      chdir: moves ? toWord(placeholder(trace, "$PWD")) : undefined,
    });
  }
  return launches;
}

function fd(call: Call): Launch[] {
  const { args, invocation, trace } = call;
  const at = args.findIndex((word) => /^(?:-[HIusigFalLp1]*[xX]|--exec(?:-batch)?(?:=.*)?)$/.test(word.text));
  if (at < 0) return [];
  const end = args.findIndex((word, index) => index > at && word.text === ";");
  const attached = args[at].text.split("=").slice(1, 2).map((text) => toWord(text));
  const words = [...attached, ...args.slice(at + 1, end < 0 ? undefined : end)];
  if (!words.some((word) => ITEM_MARK.test(word.text))) words.push(toWord("{}"));
  const path = toWord(placeholder(trace, "{}", invocation));
  return [{ kind: "command", words: fill(call, words, ITEM_MARK, path), doesOwnWork: true }];
}

export const LAUNCHERS: Launchers = { xargs, zargs, parallel, find, ...each("fd fdfind", fd) };
