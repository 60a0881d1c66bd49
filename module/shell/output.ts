// Works out what a program prints, where its arguments and input decide that.

import { basename, dirname, resolve } from "../core/paths.ts";
import { readFile, versionsOf, writeFile } from "./files.ts";
import { each, parseOptions } from "./options.ts";
import { type Call, unknownOutput } from "./program.ts";
import { lookUp, pathOf } from "./state.ts";
import { fromBase64, joinText, records, unescape } from "./text.ts";
import { isKnown, spend, toWord } from "./trace.ts";
import type { Word } from "./types.ts";

type Printer = (call: Call) => string | undefined | Promise<string | undefined>;

function line(text: string | undefined): string | undefined {
  return text === undefined ? undefined : `${text}\n`;
}

function echo({ args, step }: Call): string {
  const count = args.findIndex((word) => !/^-[neE]+$/.test(word.text));
  const flags = joinText(count < 0 ? args : args.slice(0, count));
  const text = count < 0 ? "" : joinText(args.slice(count));
  // Without -e, bash leaves escapes alone while zsh and dash decode them. Only new lines can change what runs.
  const decodes = flags.includes("e") ||
    !flags.includes("E") && text.includes("\\n") && step.choose("<echo>", [false, true]);
  return (decodes ? unescape(text) : text) + (flags.includes("n") ? "" : "\n");
}

export function printf(args: readonly Word[], call: Call): string {
  const [format = "", ...values] = args.slice(args[0]?.text === "--" ? 1 : 0).map((word) => word.text);
  let [text, used] = ["", 0];
  do {
    const before = used;
    spend(call.trace, format.length * 4);
    text += format.replace(/%([-+ #0]*)(\d{0,3})(?:\.(\d+))?([a-zA-Z%])|[^%]+/g, (all, flags, width, most, type) => {
      if (!type) return unescape(all);
      if (type === "%") return "%";
      const value = values[used++] ?? (type === "d" ? "0" : "");
      if (type === "q") return value.replace(/[^\w/.\uFDD0\uFDD1-]/g, "\\$&");
      if (!isKnown(value)) return value;
      const shown = type === "b" ? unescape(value) : value.slice(0, type === "c" ? 1 : type === "s" ? most : undefined);
      return flags.includes("-") ? shown.padEnd(width) : shown.padStart(width, flags.includes("0") ? "0" : " ");
    });
    if (used === before) break;
  } while (used < values.length);
  return text;
}

function input(call: Call, operands: readonly Word[]): string | undefined {
  const texts = (operands.length > 0 ? operands : [toWord("-")]).map((word) => readFile(call.step, word));
  if (texts.every((text) => text === undefined)) return undefined;
  return texts.map((text) => text ?? unknownOutput(call)).join("");
}

/** For a program that applies `change` to its input, when `flag` is given or there is none. */
function transform(spec: string, flag: string | undefined, change: (text: string) => string | undefined): Printer {
  return (call) => {
    const options = parseOptions(call.args, spec);
    const text = input(call, options.operands);
    return text !== undefined && isKnown(text) && (!flag || options.has(flag)) ? change(text) : undefined;
  };
}

/** For a program that prints some of its input's lines. All lines are assumed to pass, so none is overlooked. */
function selection(spec: string, changesLines: string, patterns: number = 0): Printer {
  return (call) => {
    const options = parseOptions(call.args, spec);
    if (options.has(...changesLines.split(" "))) return undefined;
    const text = input(call, options.operands.slice(options.has("e") ? 0 : patterns));
    // Which of several lines pass is not known, so the result must not look exact, as a commit message would.
    return text !== undefined && isKnown(text) && records(text).length > 1 ? text + unknownOutput(call) : text;
  };
}

function tee(call: Call): string | undefined {
  const options = parseOptions(call.args, "a|append");
  const { stdin } = call.step.frame;
  const mode = options.has("a") ? "append" : "truncate";
  if (stdin) { for (const target of options.operands) writeFile(call.step, { mode, target }, stdin); }
  return stdin;
}

function copy({ args, step }: Call): string {
  const [source, target] = parseOptions(args, "").operands;
  for (const text of target ? versionsOf(step, source) : []) writeFile(step, { mode: "truncate", target }, text);
  return "";
}

function mktemp({ args, env, step, trace }: Call): string {
  const options = parseOptions(args, "p= tmpdir=? suffix= t d|directory");
  const template = options.operands[0]?.text;
  const tmpdir = (env.get("TMPDIR") ?? lookUp(step, "TMPDIR")?.words[0])?.text || trace.context.tmpdir || "/tmp";
  const dir = (options.value("p") ?? options.value("tmpdir"))?.text ??
    (template === undefined || options.has("t", "tmpdir") ? tmpdir : undefined);
  const suffix = options.value("suffix")?.text ?? "";
  const name = `${(template ?? "tmp.").replace(/X{3,99}$/, "")}XXXXXX${
    trace.commands + trace.scripts.commands
  }${suffix}`;
  return `${dir === undefined ? "" : `${dir.replace(/\/$/, "")}/`}${name}\n`;
}

async function git({ invocation: { git }, step: { frame } }: Call): Promise<string | undefined> {
  if (git?.command !== "rev-parse" || git.dir === undefined || git.gitDir || frame.remote) return undefined;
  if (joinText(git.args) !== "--show-toplevel") return undefined;
  return line(git.workTree ?? await frame.trace.context.repositoryRoot?.(git.dir));
}

function which({ args }: Call): string | undefined {
  const { operands: [name, more] } = parseOptions(args, "");
  return name?.known && !more ? line(resolve("/usr/bin", name.text)) : undefined;
}

/** For a program that prints a path made from its first operand. */
function ofPath(change: (path: string, call: Call, suffix: string) => string | undefined): Printer {
  return (call) => {
    const { operands: [path, suffix] } = parseOptions(call.args, "");
    return path?.known && !path.glob
      ? line(change(path.text.replace(/(?<=[^/])\/+$/, ""), call, suffix?.text ?? ""))
      : undefined;
  };
}

function translate({ args, step: { frame: { stdin } } }: Call): string | undefined {
  const [from, to] = args.map((word) => unescape(word.text));
  if (stdin === undefined || args.length !== 2) return undefined;
  if (from === "-d") return /^[\r\n]+$/.test(to) ? stdin.replace(new RegExp(`[${to}]`, "g"), "") : undefined;
  if (!isKnown(stdin) && !/^[\s\0]$/.test(from)) return undefined;
  const [source, target] = [from, to].map((set) =>
    set.replace(/(\w)-(\w)/g, (_, a, b) => {
      const [first, last] = [a.charCodeAt(0), b.charCodeAt(0)];
      return String.fromCharCode(...Array.from({ length: last - first + 1 }, (_, at) => first + at));
    })
  );
  if (/^-.|\[:/.test(from) || !target || source.length > 256) return undefined;
  return stdin.replace(/./gs, (char) => source.includes(char) ? target[source.indexOf(char)] ?? target.at(-1) : char);
}

function seq({ args }: Call): string | undefined {
  if (args.length < 1 || args.length > 2 || !args.every((word) => /^\d{1,3}$/.test(word.text))) return undefined;
  const [first, last] = (args.length === 1 ? [toWord("1"), ...args] : args).map((word) => Number(word.text));
  return Array.from({ length: last - first + 1 }, (_, at) => `${first + at}\n`).join("");
}

const absolute = ofPath((path, { cwd }) => pathOf(cwd, toWord(path)));

const PRINTERS: Readonly<Record<string, Printer>> = {
  echo,
  print: ({ args }) => {
    const options = parseOptions(args, "l N", { stopAtOperand: true });
    return `${
      options.operands.map(({ text }) => text).join(options.has("N") ? "\0" : options.has("l") ? "\n" : " ")
    }\n`;
  },
  printf: (call) => printf(call.args, call),
  cat: (call) => input(call, parseOptions(call.args, "").operands),
  tee,
  ...each("cp mv", copy),
  mktemp,
  git,
  ...each("which whence type command", which),
  pwd: ({ cwd }) => line(cwd),
  dirname: ofPath((path) => path.includes("/") ? dirname(path) : "."),
  basename: ofPath((path, _, suffix) =>
    basename(suffix && path.endsWith(suffix) ? path.slice(0, -suffix.length) : path)
  ),
  realpath: absolute,
  readlink: (call) => /^-[fem]$/.test(call.args[0]?.text) ? absolute(call) : undefined,
  base64: transform("d|D|decode", "d", fromBase64),
  xxd: transform("r p", "r", (text) => unescape(text.replace(/\s/g, "").replace(/../g, "\\x$&"))),
  rev: transform("", undefined, (text) => text.replace(/.+/g, (row) => [...row].reverse().join(""))),
  tr: translate,
  sed: async (call) => (await import("./rewrite.ts")).sed(call),
  awk: async (call) => (await import("./rewrite.ts")).awk(call),
  seq,
  ...each("grep egrep", selection("e|regexp= m|max-count= A= B= C= o|only-matching c|count", "o c l L n r R f q H", 1)),
  ...each("head tail", selection("n|lines= c|bytes=", "c")),
  sort: selection("k|key= t|field-separator= o|output=", "o"),
  uniq: selection("c|count", "c"),
  tac: selection("", "s"),
};

/** What the call prints, or undefined when only running it would tell. */
export function outputOf(call: Call): ReturnType<Printer> {
  return Object.hasOwn(PRINTERS, call.program) ? PRINTERS[call.program](call) : undefined;
}
