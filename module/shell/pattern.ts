// Command patterns, for programs whose options are too many to list.
//
//   kubectl|oc delete ns|namespace* --all|-A --grace-period=0 !--dry-run
//
// The first word is the program, and other plain words are its operands, in order from the first. `...` skips any
// operands. An option must be given somewhere, and one marked `!` must not be. `|` separates alternatives, and `*` is a
// wildcard. An operand that follows an option may be its value, so it can be skipped as well.

import type { Word } from "./types.ts";
import { matchesWildcard } from "./wildcard.ts";

interface Operand {
  readonly text: string;
  readonly mayBeValue: boolean;
}

interface GivenOption {
  /** With its dashes. */
  readonly name: string;
  /** The attached value, or else the next word. */
  readonly value: string | undefined;
}

/** Operands and options, as far as they can be told apart without knowing the program's options. */
export interface Arguments {
  readonly operands: readonly Operand[];
  readonly options: readonly GivenOption[];
}

/** Options that take no value in any program that we know. */
const FLAG = /^--?(?:y|g|yes|global|silent|quiet|verbose|debug|force|recursive|json|no-[\w-]+)$/;
/** Words that are far more often a subcommand than an option's value. */
const VERB = /^(?:run|exec|get|describe|list|ls|logs|show|view|help|create|plan|search)$/;

export function splitArguments(args: readonly Word[]): Arguments {
  const operands: Operand[] = [];
  const options: GivenOption[] = [];
  let ended = false;
  let mayBeValue = false;
  for (const [index, { text }] of args.entries()) {
    if (ended || !/^-./.test(text)) {
      operands.push({ text: text.toLowerCase(), mayBeValue: mayBeValue && !VERB.test(text) });
      mayBeValue = false;
      continue;
    }
    ended = text === "--";
    const equals = text.indexOf("=");
    const name = equals < 0 ? text : text.slice(0, equals);
    const value = equals < 0 ? args[index + 1]?.text : text.slice(equals + 1);
    options.push({ name: name.length > 2 ? name.toLowerCase() : name, value });
    if (/^-\w./.test(name)) {
      // `-af` may be a cluster, and `-XDELETE` an option with its value.
      const letters = /^-[a-zA-Z]{2,5}$/.test(text) ? text.slice(2) : "";
      options.push({ name: text.slice(0, 2), value: text.slice(2) });
      for (const letter of letters) options.push({ name: `-${letter}`, value });
    }
    mayBeValue = equals < 0 && !ended && !FLAG.test(text);
  }
  return { operands, options };
}

function isOneOf(alternatives: string, text: string): boolean {
  return alternatives.toLowerCase().split("|").some((pattern) => matchesWildcard(pattern, text));
}

/** Whether one of the options in `wanted`, such as "-f|--force" or "-X|--method=delete", is given. */
export function hasOption({ options }: Arguments, wanted: string): boolean {
  const [, names, values] = /^([^=]*)(?:=(.*))?$/s.exec(wanted) ?? [];
  const accepted = names.split("|").map((name) => name.length > 2 ? name.toLowerCase() : name);
  return options.some(({ name, value }) => {
    if (!accepted.some((pattern) => matchesWildcard(pattern, name))) return false;
    return values === undefined ? value !== "false" : value !== undefined && isOneOf(values, value.toLowerCase());
  });
}

/** Whether the operands start with `wanted`. */
export function hasOperands({ operands }: Arguments, wanted: readonly string[]): boolean {
  // reachable[i]: the words so far can be matched with the first i operands.
  let reachable = [true];
  let gap = false;
  for (const word of wanted) {
    if (word === "...") {
      gap = true;
      continue;
    }
    const next = [false];
    let open = false;
    for (const [index, operand] of operands.entries()) {
      open ||= reachable[index] ?? false;
      next.push(open && isOneOf(word, operand.text));
      open &&= gap || operand.mayBeValue;
    }
    reachable = next;
    gap = false;
  }
  return reachable.includes(true);
}

export function matchesPattern(program: string, split: Arguments, pattern: string): boolean {
  const [programs, ...words] = pattern.split(" ");
  if (!isOneOf(programs, program)) return false;
  return hasOperands(split, words.filter((word) => !/^!?-/.test(word))) &&
    words.every((word) =>
      word.startsWith("-") ? hasOption(split, word) : !word.startsWith("!-") || !hasOption(split, word.slice(1))
    );
}
