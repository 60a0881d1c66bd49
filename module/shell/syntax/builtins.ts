// The builtins that change the shell's directory, leave it, or run code in it.

import { readFile } from "../files.ts";
import { type Call, record, runProgram, runStoredScripts } from "../program.ts";
import {
  ARGUMENTS,
  bind,
  CWD,
  cwdOf,
  deeper,
  DIRECTORIES,
  type Flow,
  lookUp,
  pathOf,
  type State,
  type Step,
} from "../state.ts";
import { placeholder, spend, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { runUnshadowed, type ShellCommand } from "./simple.ts";
import { runSource } from "./walk.ts";

/** After this many invocations, a `cd` is assumed to find its directory. */
const MAX_LOOK_BACK = 20;

function withoutFlags(args: readonly Word[]): readonly Word[] {
  const at = args.findIndex((word) => !/^-[a-zA-Z@]+$/.test(word.text));
  return at < 0 ? [] : args.slice(args[at].text === "--" ? at + 1 : at);
}

function changeDirectory({ program, args, step, trace }: Call): void {
  const here = lookUp(step, CWD)?.words[0] ?? toWord(placeholder(trace, "$PWD"));
  let target: Word | undefined = withoutFlags(args)[0];
  if (program === "pushd" || program === "popd") {
    const stack = lookUp(step, DIRECTORIES)?.words ?? [];
    const rotates = args.some((word) => /^[-+](?:\d+|n)$/.test(word.text));
    const rest = program === "pushd" && target ? stack : stack.slice(1);
    bind(step, DIRECTORIES, rotates ? [] : program === "pushd" ? [here, ...rest] : rest);
    target = rotates ? undefined : target ?? stack[0];
  } else if (!target) target = lookUp(step, "HOME")?.words[0] ?? toWord(trace.context.home);
  if (target?.text === "-") target = lookUp(step, "OLDPWD")?.words[0];

  // A pattern stays in the path, which then stands for each directory that it matches.
  const path = target &&
    (pathOf(here.known ? here.text : undefined, { ...target, glob: false }) ?? scratchPath(target));
  const glob = (here.glob || target?.glob) && /[*?[]/.test(path ?? "");
  spend(trace, here.text.length * 4);
  bind(step, "OLDPWD", [here]);
  bind(step, "PWD", undefined);
  bind(step, CWD, path === undefined ? undefined : [toWord(path, glob)]);
}

/** `/tmp/run-$$` is somewhere in /tmp, whatever its exact name. */
function scratchPath(target: Word): string | undefined {
  const scratch = /^\/tmp\/[^/]/.test(target.prefix ?? "") && !target.text.includes("..");
  return scratch ? pathOf("/", toWord(`${target.prefix}XXXXXX`)) : undefined;
}

/** A `cd` that nothing tests, with a command after it that destroys what is in the current directory. */
const UNCHECKED_CD = /\b(?:cd|pushd) [^;&|\n]{1,500}[;\n]/;
const DESTROYS = /\b(?:rm|git (?:clean|reset|checkout|restore)|delete)\b/;

/** Whether the directory just entered is absent, so that `cd build; rm -rf *` would empty the old one. */
async function mayMissDirectory(step: Step): Promise<boolean> {
  const { trace, remote } = step.frame;
  const { command, invocations, context: { isDirectory } } = trace;
  const path = cwdOf(step);
  if (!isDirectory || !path || remote || trace.script || invocations.length > MAX_LOOK_BACK) return false;
  const at = command.search(UNCHECKED_CD);
  if (at < 0 || !DESTROYS.test(command.slice(at)) || /\b(?:set|\w*sh) -\w*e|errexit/.test(command)) return false;
  // Almost any program may have made the directory.
  return invocations.every(({ program }) => /^(?:cd|pushd|echo|ls|pwd|export|set)$/.test(program)) &&
    !await isDirectory(path);
}

/** Follows `source` into a stored script. Only another script takes on its variables and functions, from the text given. */
async function sourceStored(call: Call, file: Word, args: readonly Word[]): Promise<string | undefined> {
  const { script, context } = call.trace;
  if (!context.readScript || !script && !/\.(?:ba|z)?sh$/.test(file.text)) return undefined;
  const launches = await (await import("../scripts/stored.ts")).shellScript(call, file, args);
  if (script) return launches.find((launch) => launch.kind === "script")?.source;
  await runStoredScripts(call, () => Promise.resolve(launches));
}

async function runCode(call: Call, command: ShellCommand): Promise<Flow> {
  const { step, program } = call;
  const [first, ...rest] = call.args[0]?.text === "--" ? call.args.slice(1) : call.args;
  const source = first &&
    (program === "eval"
      ? [first, ...rest].map((word) => word.text).join(" ")
      : readFile(step, first) ?? await sourceStored(call, first, rest));
  if (source === undefined) return { ok: step.state, rareFailure: step.state };
  call.invocation.wrapper = true;
  const frame = deeper(step.frame, { via: [...step.frame.via, program] });
  const args = program !== "eval" && rest.length > 0 ? rest : undefined;
  const { inScope } = await import("./functions.ts");
  const assigned = program === "eval" ? command.assigned : new Map(command.assigned).set("BASH_SOURCE", first);
  return inScope({ assigned, args }, step, (state) => runSource(source, frame, state));
}

function leave(collected: State[] | undefined, state: State): Flow {
  collected?.push(state);
  return collected ? {} : { ok: state };
}

export async function runBuiltin(command: ShellCommand, step: Step): Promise<Flow> {
  const [{ text: name }, ...args] = command.words;
  const passesOn = name === "command" || name === "builtin";
  if (passesOn && (/^-\w*[vV]/.test(args[0]?.text ?? "-v"))) return runProgram(command, step);
  const { frame, state: before } = step;
  const call = record(command, step);
  if (passesOn) {
    call.invocation.wrapper = true;
    const inner = { ...step, frame: deeper(frame, { via: [...frame.via, name] }) };
    return runUnshadowed({ ...command, words: withoutFlags(args), redirects: [] }, inner);
  }
  if (name === "eval" || name === "source" || name === ".") return runCode(call, command);
  if (name === "exit") return leave(frame.exits, before);
  if (name === "return") return leave(frame.returns, before);
  if (name === "break" || name === "continue") return leave(frame.breaks, before);
  if (name === "trap") {
    const [action, signal] = withoutFlags(args);
    if (signal && action.text !== "-") frame.traps.add(action.text);
  } else if (/^(?:cd|chdir|pushd|popd)$/.test(name)) {
    changeDirectory(call);
    if (await mayMissDirectory(step)) return { ok: step.state, failed: before };
  } else await (await import("./variables.ts")).SETTERS[name](call, command);
  const lacksOptions = name === "getopts" && frame.trace.script &&
    lookUp(step, ARGUMENTS)?.words.every(({ known, text }) => known && !text.startsWith("-"));
  if (lacksOptions) return { failed: before };
  return { ok: step.state, rareFailure: before };
}
