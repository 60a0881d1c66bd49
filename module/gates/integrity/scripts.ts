// Reads the named scripts in a file: npm scripts, Deno tasks, make and just recipes, and rake tasks.
import { basename } from "../../core/paths.ts";
import { readEntries } from "./entries.ts";

export interface Script {
  readonly line: number;
  /** Shell text. What the script needs first stands as calls of its runner. */
  readonly text: string;
  /** Set when each line of `text` must succeed by itself. Otherwise only the last counts, unless it says `set -e`. */
  readonly byLine?: boolean;
}

/** The scripts by name. The one that runs when no name is given is also under "". */
export function readScripts(path: string, text: string): Map<string, Script> {
  const name = basename(path);
  if (/\.jsonc?$/.test(name)) return jsonScripts(path, text);
  return /^Rakefile/.test(name) ? rakeTasks(text) : recipes(text, /justfile$/i.test(name) ? "just" : "make");
}

function jsonScripts(path: string, text: string): Map<string, Script> {
  const scripts = new Map<string, Script>();
  for (const { key, value, line } of readEntries(path, text)) {
    const [, name, part] = /^(?:scripts|tasks)\.(.+?)(?:\.(command|dependencies|description))?$/.exec(key) ?? [];
    if (!name || part === "description") continue;
    const parts = [scripts.get(name)?.text, part === "dependencies" ? `deno task ${value}` : value];
    scripts.set(name, { line, text: parts.filter(Boolean).join(" && ") });
  }
  return scripts;
}

function recipes(source: string, runner: "make" | "just"): Map<string, Script> {
  const text = source.replace(/\\\n\s*/g, (gap) => " ".repeat(gap.length));
  const variables = new Map([["MAKE", "make"]]);
  for (const [, name, sign, value] of text.matchAll(/^(?:export )?([\w-]+) *([:?+]*)= *(.*)/gm)) {
    variables.set(name, `${sign === "+" ? `${variables.get(name) ?? ""} ` : ""}${value.replace(/^"(.*)"$/, "$1")}`);
  }
  const expand = (part: string, depth = 3): string =>
    depth === 0
      ? part
      : part.replace(/(?<!\$)\$[({]([\w-]+)[)}]|\{\{ ?([\w-]+) ?\}\}/g, (_, a, b) =>
        expand(variables.get(a ?? b) ?? "", depth - 1).slice(0, 2000));
  const ignoresErrors = /^\.IGNORE:|^MAKEFLAGS.*(?: -i|--ignore-errors)/m.test(text);

  const scripts = new Map<string, Script>();
  const rule =
    /^@?([\w./-][^:=#\n]*)::?(?!=)([^;#\n]*)(?:;(.*)|#.*)?((?:\n(?:[\t ].*|#.*|(?:ifn?(?:eq|def)|else|endif).*)?(?=\n|$))*)/gm;
  for (const { 1: names, 2: needs, 3: inline = "", 4: body, index } of text.matchAll(rule)) {
    const commands = [inline, ...body.split("\n").filter((line) => /^\s/.test(line))].map((line) => {
      const [, prefix, command] = /^\s*([@+-]*)(.*)/.exec(expand(line))!;
      const shell = command.replace(/\$\((?:info|warning) .*\)/, "").replaceAll("$(shell ", "$(").replaceAll("$$", "$");
      return shell && (prefix.includes("-") || ignoresErrors) ? `${shell} || true` : shell;
    });
    const first = needs.includes("=") ? [] : [...new Set(expand(needs).match(/[\w./-]+/g))];
    const lines = [...first.map((need) => `${runner} ${need}`), ...commands].filter(Boolean);
    const line = source.slice(0, index).split("\n").length;
    for (const name of names.trim().split(/\s+/).slice(0, runner === "just" ? 1 : undefined)) {
      const script = { line, text: [scripts.get(name)?.text ?? [], lines].flat().join("\n"), byLine: true };
      scripts.set(name, script);
      if (!scripts.has("") && !name.startsWith(".")) scripts.set("", script);
    }
  }
  return scripts;
}

const RAKE_TOOLS: Readonly<Record<string, readonly [tool: string, name: string]>> = {
  Rake: ["minitest", "test"],
  Minitest: ["minitest", "test"],
  RSpec: ["rspec", "spec"],
  RuboCop: ["rubocop", "rubocop"],
};

function rakeTasks(text: string): Map<string, Script> {
  const scripts = new Map<string, Script>();
  const task = /^( *)(?:task[ (]|(Rake|Minitest|RSpec|RuboCop)::[\w:]*Task\.\w+)(.*)((?:\n(?:\1 .*)?(?=\n|$))*)/gm;
  for (const { 2: library, 3: head, 4: block, index } of text.matchAll(task)) {
    const body = block.replace(/^\s*#.*/gm, "");
    const [given, ...needs] = head.replace(/ (?:do\b|\{|#).*|%[wi]/g, "").match(/\w+(?::\w+)*/g) ?? [];
    const [tool, usual] = RAKE_TOOLS[library] ?? [];
    const globs = body.match(/(?<=(?:test_files|pattern|test_globs) *=).*/)?.[0].match(/"[^"]+"|'[^']+'/g) ?? [];
    const commands = tool
      ? [[tool, ...globs].join(" ")]
      : [...body.matchAll(/^\s*sh[ (]+(["'])(.*)\1/gm)].map((match) => match[2]);
    const lines = [...needs.map((need) => `rake ${need}`), ...commands];
    const name = given ?? usual;
    const line = text.slice(0, index).split("\n").length;
    const key = name === "default" ? "" : name;
    scripts.set(key, { line, text: [scripts.get(key)?.text ?? [], lines].flat().join("\n"), byLine: true });
  }
  return scripts;
}
