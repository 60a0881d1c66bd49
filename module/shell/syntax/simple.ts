// A simple command: assignments, words and redirects, and whether it names a function, an alias or a builtin.

import type { Assignment, Command as CommandNode } from "unbash";
import { type Command, record, runProgram } from "../program.ts";
import { bind, type Flow, lookUp, type Step } from "../state.ts";
import { placeholder, spend, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { expandValue, expandWord, expandWords } from "./expand.ts";
import { expandRedirects, withRedirects } from "./redirects.ts";

/** In `State.exported`, marks that `set -a` is in force. */
export const EXPORT_ALL = "<all>";

const BUILTINS =
  /^(?:cd|chdir|pushd|popd|export|declare|typeset|local|readonly|unset|set|shift|read|mapfile|readarray|getopts|let|alias|unalias|trap|eval|source|\.|command|builtin|exit|return|break|continue)$/;

export function exportName(step: Step, name: string): void {
  if (step.state.exported.has(name)) return;
  spend(step.frame.trace, step.state.exported.size * 2);
  step.state = { ...step.state, exported: new Set(step.state.exported).add(name) };
}

export function assign(step: Step, name: string, words: readonly Word[]): void {
  bind(step, name, words);
  // These come from the environment, so they are exported already.
  if (step.state.exported.has(EXPORT_ALL) || /^(?:HOME|PATH|TMPDIR)$/.test(name)) exportName(step, name);
}

/** The elements that the variable holds after an assignment. */
async function assignedWords(node: Assignment, step: Step): Promise<readonly Word[]> {
  const old = node.append || node.index ? lookUp(step, node.name)?.words : [];
  spend(step.frame.trace, old?.length ?? 0);
  if (node.value.type === "ArrayValue") {
    const elements = await expandWords(node.value.elements, step);
    return [
      ...old ?? [],
      ...elements.map((word) => /^\[\w+\]=/.test(word.text) ? toWord(word.text.replace(/^.*?=/, "")) : word),
    ];
  }
  const value = await expandValue(node.value, step);
  const index = node.index ? Number((await expandValue(node.index, step)).text) : 0;
  const words = [...old ?? []];
  const at = Number.isInteger(index) && index >= 0 && index < words.length ? index : words.length;
  const start = old ? words[at]?.text ?? "" : placeholder(step.frame.trace, `$${node.name}`);
  words[at] = node.append ? toWord(start + value.text) : value;
  return words;
}

function environment(step: Step): Map<string, Word> {
  const env = new Map<string, Word>();
  spend(step.frame.trace, step.state.exported.size * 20);
  for (const name of step.state.exported) {
    // A variable that only some branches set counts as set, since that is the case which a rule must see.
    const values = step.state.bindings.get(name)?.flatMap((binding) => binding?.words[0] ?? []) ?? [];
    if (values.length > 0) env.set(name, step.choose(`<env> ${name}`, values));
  }
  return env;
}

/** A command in the shell itself. `arrays` holds the values of `declare name=(…)`. */
export interface ShellCommand extends Command {
  readonly arrays?: ReadonlyMap<string, readonly Word[]>;
  /** The assignments ahead of its name. */
  readonly assigned: ReadonlyMap<string, Word>;
}

/** Runs a builtin or a program, as `command` does. */
export async function runUnshadowed(command: ShellCommand, step: Step): Promise<Flow> {
  const [name, first] = command.words.map((word) => word.text);
  const changesShell = BUILTINS.test(name) || name === "printf" && first === "-v";
  return changesShell ? (await import("./builtins.ts")).runBuiltin(command, step) : runProgram(command, step);
}

/** Records the redirects of a group, a loop or a function call, as an invocation of "{". */
export function recordGroup(redirects: Command["redirects"], step: Step): void {
  if (redirects?.length) record({ words: [toWord("{")], env: new Map(), redirects }, step).invocation.wrapper = true;
}

async function dispatch(command: ShellCommand, step: Step, spelt: string | undefined): Promise<Flow> {
  const name = command.words[0]?.text;
  const alias = spelt === name ? lookUp(step, `alias ${name}`)?.words[0] : undefined;
  // Whether a shell expands an alias depends on its options and on where the line breaks fall.
  if (alias && step.choose("<alias>", [true, false])) {
    return (await import("./functions.ts")).runAlias(alias.text, command, step);
  }
  const body = lookUp(step, `${name}()`)?.body;
  return body ? (await import("./functions.ts")).runFunction(body, command, step) : runUnshadowed(command, step);
}

export async function runSimple(node: CommandNode, step: Step): Promise<Flow> {
  const groups = node.name ? [await expandWord(node.name, step)] : [];
  const arrays = new Map<string, readonly Word[]>();
  for (const arg of node.args) {
    if (arg.type === "Word") groups.push(await expandWord(arg, step));
    else {
      const words = await assignedWords(arg, step);
      arrays.set(arg.name, words);
      groups.push([toWord(`${arg.name}=${words[0]?.text ?? ""}`)]);
    }
  }
  const words = groups.flat();
  const redirects = await expandRedirects(node.redirects, step);
  const before = step.state;
  const assigned = new Map<string, Word>();
  for (const item of node.prefix) {
    if (item.type !== "Assignment") continue;
    const values = await assignedWords(item, step);
    assign(step, item.name, values);
    if (values.length > 0) assigned.set(item.name, values[0]);
  }
  if (words.length > 0) step.state = before;
  else if (redirects.files.length === 0) return { ok: step.state, rareFailure: step.state };
  // Zsh's `< file` and bash's `$(< file)` print the file.
  if (words.length === 0 && step.frame.captured && redirects.files.every(({ mode }) => mode === "read")) {
    words.push(toWord("cat"), ...redirects.files.map(({ target }) => target));
  }
  const env = new Map([...environment(step), ...assigned]);
  const command = { words, env, redirects: redirects.files, arrays, assigned };
  return withRedirects(redirects, step, (inner) => dispatch(command, inner, node.name?.text));
}
