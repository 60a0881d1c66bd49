// The builtins that set variables, arguments and aliases.

import { each, parseOptions } from "../options.ts";
import type { Call } from "../program.ts";
import { ARGUMENTS, bind, lookUp, type Step } from "../state.ts";
import { records } from "../text.ts";
import { placeholder, spend, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { assign, EXPORT_ALL, exportName, type ShellCommand } from "./simple.ts";

function unexport(step: Step, name: string): void {
  step.state = { ...step.state, exported: step.state.exported.difference(new Set([name])) };
}

function declare({ program, args, step }: Call, { arrays }: ShellCommand): void {
  const options = parseOptions(args, "", { stopAtOperand: true });
  const local = /^(?:local|declare|typeset)$/.test(program) && !options.has("g") ? step.frame.locals : undefined;
  for (const { text } of options.operands) {
    const [, name, value] = /^([\w:.-]+)(?:=(.*))?$/s.exec(text) ?? [];
    if (!name) continue;
    local?.add(name);
    if (value === undefined) {
      if (local && !options.has("f", "p")) bind(step, name, []);
    } else if (program !== "export" && options.has("n", "i")) bind(step, name, undefined);
    else assign(step, name, arrays?.get(name) ?? [toWord(value)]);
    if (program === "export" && options.has("n")) unexport(step, name);
    else if (program === "export" || options.has("x")) exportName(step, options.has("f") ? `${name}()` : name);
  }
}

function unset({ args, step }: Call): void {
  const options = parseOptions(args, "");
  for (const { text } of options.operands) {
    if (!options.has("v")) bind(step, `${text}()`, undefined);
    if (options.has("f") || text.includes("[")) continue;
    bind(step, text, []);
    unexport(step, text);
  }
}

function set({ args, step }: Call): void {
  let at = 0;
  for (; /^[-+]\w/.test(args[at]?.text ?? ""); at++) {
    const flags = args[at].text;
    const long = flags.endsWith("o") ? args[++at]?.text : undefined;
    if (flags.includes("a") || long === "allexport") (flags[0] === "-" ? exportName : unexport)(step, EXPORT_ALL);
  }
  if (at < args.length) bind(step, ARGUMENTS, args.slice(args[at].text === "--" ? at + 1 : at));
}

function shift({ args, step }: Call): void {
  const count = Number(args[0]?.text ?? 1);
  bind(step, ARGUMENTS, Number.isNaN(count) ? undefined : lookUp(step, ARGUMENTS)?.words.slice(count));
}

function read({ args, step }: Call, { assigned }: ShellCommand): void {
  const options = parseOptions(args, "a= d= i= n= N= p= t= u=");
  const { stdin, trace } = step.frame;
  const names = options.operands.length > 0 ? options.operands.map((word) => word.text) : ["REPLY"];
  const array = options.value("a")?.text;
  if (!stdin || options.has("u", "n", "N")) {
    for (const name of array ? [array] : names) bind(step, name, undefined);
    return;
  }
  let [rest] = stdin.split(options.has("d") ? options.value("d")?.text[0] ?? "\0" : "\n", 1);
  if (options.has("d")) rest = rest.replace(/\n$/, "");
  const separators = (assigned.get("IFS") ?? lookUp(step, "IFS")?.words[0])?.text ?? " \t\n";
  spend(trace, separators.length * 10 + rest.length);
  const separator = new RegExp(`[${RegExp.escape(separators)}]+`);
  if (separators.includes(" ")) rest = rest.trim();
  if (array) return assign(step, array, rest.split(separator).map((text) => toWord(text)));
  // Unknown text may hold any number of fields.
  const open = !toWord(rest).known;
  for (const [at, name] of names.entries()) {
    const match = at < names.length - 1 ? separator.exec(rest) : null;
    assign(step, name, [toWord(rest.slice(0, match?.index) || (open ? placeholder(trace, `$${name}`) : ""))]);
    rest = match ? rest.slice(match.index + match[0].length) : "";
  }
}

function mapfile({ args, step }: Call): void {
  const name = parseOptions(args, "d= n= O= s= u= C= c=").operands[0]?.text ?? "MAPFILE";
  const { stdin } = step.frame;
  bind(step, name, stdin ? records(stdin, /[\n\0]/).map((text) => toWord(text)) : undefined);
}

function forget(names: (args: readonly Word[]) => readonly string[]): (call: Call) => void {
  return ({ args, step }) => names(args).forEach((name) => bind(step, name, undefined));
}

function alias({ args, step }: Call): void {
  for (const { text } of args) {
    const at = text.indexOf("=");
    if (at > 0) bind(step, `alias ${text.slice(0, at)}`, [toWord(text.slice(at + 1))]);
  }
}

async function printfInto(call: Call): Promise<void> {
  const { printf } = await import("../output.ts");
  if (call.args[1]) assign(call.step, call.args[1].text, [toWord(printf(call.args.slice(2), call))]);
}

export const SETTERS: Readonly<Record<string, (call: Call, command: ShellCommand) => void | Promise<void>>> = {
  ...each("export declare typeset local readonly", declare),
  unset,
  set,
  shift,
  read,
  ...each("mapfile readarray", mapfile),
  getopts: forget((args) => [args[1]?.text ?? "", "OPTARG"]),
  let: forget((args) => args.map((word) => /\w+/.exec(word.text)?.[0] ?? "")),
  alias,
  unalias: forget((args) => args.map((word) => `alias ${word.text}`)),
  printf: printfInto,
};
