// What one analysis has found so far, and how much work it may still do.
//
// While a line is analysed, each part of a value that only running it would reveal is a placeholder inside the text.
// It survives joining, splitting, quoting and parsing again, so `sh -c "rm -r '$x'"` still has an unknown target.
// `withSource` turns it back into source text for the result.

import type { Invocation, ShellContext, Word } from "./types.ts";

/** The longest command, in characters. */
export const MAX_LENGTH = 2_000_000;
/** How deep groups, substitutions, functions and wrappers may nest. */
export const MAX_DEPTH = 100;
/** How many commands a line may come to once its loops and functions are unrolled. */
const MAX_COMMANDS = 100_000;
/** How many characters all expansions together may produce or scan. */
const MAX_EXPANSION = 30_000_000;
/** How many values a variable keeps where branches meet. Past that, it may be anything. */
export const MAX_ALTERNATIVES = 16;

/** The share of `MAX_COMMANDS` and `MAX_EXPANSION` that a line's stored scripts get, all together and on top of its own. */
const SCRIPTS_SHARE = 1 / 20;

export const FORKS_ITSELF = "a function that forks itself without end";

export class OverLimit extends Error {}

export function tooDeep(): OverLimit {
  return new OverLimit(`more than ${MAX_DEPTH} levels of nesting`);
}

export interface Trace {
  readonly context: ShellContext;
  /** The whole line. */
  readonly command: string;
  readonly invocations: Invocation[];
  readonly placeholders: { readonly source: string; readonly listedBy?: Invocation }[];
  /** Each text that the line has written to a path, oldest first. */
  readonly files: Map<string, string[]>;
  /** Aliases that the line sets with `git config`. */
  readonly gitAliases: Map<string, string>;
  /** Aliases that the line sets with `gh alias`. */
  readonly ghAliases: Map<string, string>;
  commands: number;
  expansion: number;
  /** What the line's stored scripts have used up, and the files that were read for them. */
  readonly scripts: { commands: number; expansion: number; readonly texts: Map<string, string | undefined> };
  /** Set while a stored script is analysed. `running` identifies it and the scripts that led to it. */
  readonly script?: { readonly name: string; readonly running: readonly string[] };
}

// Unicode sets these code points aside for a program's internal use.
const PLACEHOLDER_START = "\uFDD0";
const PLACEHOLDERS = /\uFDD0(\d*)\uFDD1?/g;

export function countCommand(trace: Trace): void {
  const count = trace.script ? ++trace.scripts.commands / SCRIPTS_SHARE : ++trace.commands;
  if (count > MAX_COMMANDS) throw new OverLimit(`more than ${MAX_COMMANDS} commands`);
}

export function spend(trace: Trace, characters: number): void {
  const spent = trace.script ? (trace.scripts.expansion += characters) / SCRIPTS_SHARE : trace.expansion += characters;
  if (spent > MAX_EXPANSION) throw new OverLimit(`more than ${MAX_EXPANSION} characters of expansion`);
}

/** Makes a placeholder for text that cannot be known. `source` is what a person would recognise it by. */
export function placeholder(trace: Trace, source: string, listedBy?: Invocation): string {
  return `${PLACEHOLDER_START}${trace.placeholders.push({ source: sourceOf(trace, source), listedBy }) - 1}\uFDD1`;
}

export function isKnown(text: string): boolean {
  return !text.includes(PLACEHOLDER_START);
}

/** The placeholder that is the whole of `text`, if it is one. */
export function solePlaceholder(trace: Trace, text: string): Trace["placeholders"][number] | undefined {
  return trace.placeholders[Number(/^\uFDD0(\d+)\uFDD1$/.exec(text)?.[1])];
}

/** A word of text that may hold placeholders. */
export function toWord(text: string, glob: boolean = false): Word {
  const at = text.indexOf(PLACEHOLDER_START);
  const word = at < 0 ? { text, known: true } : { text, known: false, prefix: text.slice(0, at) };
  return glob ? { ...word, glob } : word;
}

function sourceOf(trace: Trace, text: string): string {
  return text.replace(PLACEHOLDERS, (_, index) => {
    const source = trace.placeholders[Number(index)]?.source ?? "";
    spend(trace, source.length);
    return source;
  });
}

/** Replaces a word's placeholders by their source text, for the result. */
export function withSource(trace: Trace, word: Word): Word {
  spend(trace, word.text.length + 10);
  if (word.known) return word;
  // Text ahead of a listed path, or a step up after it, makes a path that the listing says nothing about.
  const [, index, rest] = /^(?:\.\/)?\uFDD0(\d+)\uFDD1(.*)$/s.exec(word.text) ?? [];
  const listedBy = index && isKnown(rest) && !rest.includes("..")
    ? trace.placeholders[Number(index)]?.listedBy
    : undefined;
  const outputs = [...word.text.matchAll(PLACEHOLDERS)].flatMap(([, at]) => {
    const { source, listedBy } = trace.placeholders[Number(at)] ?? {};
    return listedBy ? { source, listedBy } : [];
  });
  const text = sourceOf(trace, word.text);
  return { ...word, text, ...(listedBy && { listedBy }), ...(outputs.length > 0 && { outputs }) };
}

/** Runs another pass over code already analysed, and keeps only the invocations not already found since `start`. */
export async function withoutRepeats<T>(trace: Trace, start: number, pass: () => Promise<T>): Promise<T> {
  function key(invocation: Invocation): string {
    const { program, args, cwd, env, redirects, stdin, via } = invocation;
    const text = JSON.stringify(
      [program, args, cwd, [...env], redirects, stdin, via],
      (name, value) =>
        name === "listedBy" ? [value.program, value.cwd, value.args.map((arg: Word) => arg.text)] : value,
    );
    spend(trace, text.length);
    return text;
  }
  const end = trace.invocations.length;
  const result = await pass();
  if (end === start) return result;
  const seen = new Set(trace.invocations.slice(start, end).map(key));
  for (const added of trace.invocations.splice(end)) if (!seen.has(key(added))) trace.invocations.push(added);
  return result;
}
