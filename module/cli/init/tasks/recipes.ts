// The recipes of a Makefile or a justfile. Both are read as text, since even `make -n` runs a Makefile's `$(shell)`.
import { shellQuote } from "../../../core/text.ts";
import type { Project } from "../project.ts";
import { takeOption, type Task } from "./task.ts";

export const RECIPE_FILES = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile", "JUSTFILE"],
} as const;

type Program = keyof typeof RECIPE_FILES;

/** Each recipe's name, with the recipes that it needs and its lines. The first is the default. */
type Recipes = Map<string, { readonly needs: string[]; readonly lines: string[] }>;

/** How deep one variable may lead to another, and how long a line may grow by them. */
const MOST_LEVELS = 10;
const MOST_LENGTH = 100_000;

export function recipes([program, ...args]: readonly string[], project: Project): Task[] | undefined {
  if (program !== "make" && program !== "just") return undefined;
  const folder = takeOption(args, /^(?:-C|--directory)$/);
  const { values: [file], rest } = takeOption(folder.rest, /^(?:-f|--file|--justfile)$/);
  const here = project.at(folder.values[0] ?? ".");
  if (!here) return undefined;
  const given = rest.filter((word) => /^\w+=/.test(word));
  const all = recipesOf(program, here, file, given);
  const goals = rest.filter((word) => !/^(?:-|\d+$|\w+=)/.test(word));
  const options = [...file ? ["-f", file] : [], ...given];
  return (goals.length > 0 ? goals : [...all.keys()].slice(0, 1)).filter((name) => all.has(name)).map((name) => {
    const { needs, lines } = all.get(name)!;
    const calls = needs.filter((each) => all.has(each)).map((each) => [program, ...options, each].map(shellQuote));
    // A recipe of just that starts with #! is one script.
    const scripts = lines[0]?.startsWith("#!")
      ? [lines.join("\n")]
      : lines.map((line) => line.replace(/^[@+\s-]+/, ""));
    return { name, project: here, scripts: [...calls.map((words) => words.join(" ")), ...scripts] };
  });
}

/** `given` holds the variables that the command line sets, as NAME=VALUE. */
export function recipesOf(program: Program, project: Project, file?: string, given: readonly string[] = []): Recipes {
  const name = file ?? project.first(...RECIPE_FILES[program]);
  const included = (line: string, paths: string): string =>
    project.text(...paths.replace(/["']/g, "").trim().split(/\s+/)) || line;
  const text = (name ? project.text(name) : "").replace(/^(?:-?include|import\??) +(.+)$/gm, included);
  const lines = text.replace(/\\\n\s*/g, " ").split("\n");
  return program === "make" ? readMakefile([...lines, ...given]) : readJustfile(lines);
}

function readMakefile(lines: readonly string[]): Recipes {
  const variables = new Map([["MAKE", "make"], ["RM", "rm -f"], ["CURDIR", "."]]);
  const rules: { targets: string; needs: string; lines: string[] }[] = [];
  let definition: string | undefined;
  for (const line of lines) {
    const plain = line.replace(/(?<!\\)#.*/, "").trimEnd();
    const assignment = /^ *(?:export |override )*([\w.-]+)\s*([?+!]|:*)=\s*(.*)/.exec(plain);
    const rule = /^([^\s:=][^:=]*?)\s*::?([^=;]*)(?:;(.*))?$/.exec(plain);
    if (definition !== undefined) {
      if (plain.trim() === "endef") definition = undefined;
      else variables.set(definition, `${variables.get(definition) ?? ""}${line.trim().replace(/^@/, "")}\n`);
    } else if (line.startsWith("\t")) rules.at(-1)?.lines.push(line.trim());
    else if (plain.startsWith("define ")) definition = plain.split(/\s+/)[1];
    else if (assignment) {
      const [, name, how, value] = assignment;
      if (how === "+") variables.set(name, `${variables.get(name) ?? ""} ${value}`);
      else if (how !== "?" || !variables.has(name)) variables.set(name, how === "!" ? `$(shell ${value})` : value);
    } else if (rule) rules.push({ targets: rule[1], needs: rule[2], lines: rule[3] ? [rule[3]] : [] });
  }

  // A function other than these stays as it is, and reads as a command whose output is not known.
  function expand(text: string, level: number = 0): string {
    if (level > MOST_LEVELS || text.length > MOST_LENGTH) return "$(unknown)";
    return text.replace(/^@?\$\((?:info|warning) .*\)$/, "").replace(
      /\$\$|\$\(shell |\$\(call ([\w.-]+)[^()]*\)|\$[({]([\w.-]+)[)}]/g,
      (token, called, name) =>
        token === "$$" ? "$" : called ?? name ? expand(variables.get(called ?? name) ?? "", level + 1) : "$(",
    );
  }

  const words = (text: string): string[] => expand(text).split(/\s+/).filter(Boolean);
  const found: Recipes = new Map();
  for (const goal of words(variables.get(".DEFAULT_GOAL") ?? "")) found.set(goal, { needs: [], lines: [] });
  for (const rule of rules) {
    for (const target of words(rule.targets).filter((name) => !/^\.|%/.test(name))) {
      const recipe = found.getOrInsert(target, { needs: [], lines: [] });
      recipe.needs.push(...words(rule.needs));
      recipe.lines.push(...rule.lines.map((line) => expand(line)));
    }
  }
  return found;
}

function readJustfile(lines: readonly string[]): Recipes {
  const variables = new Map<string, string>();
  for (const line of lines) {
    const [, name, , value] = /^(?:export )?([\w-]+)\s*:=\s*(["'])(.*?)\2\s*(?:#.*)?$/.exec(line) ?? [];
    if (name) variables.set(name, value);
  }
  const found: Recipes = new Map();
  let body: string[] = [];
  let known = variables;
  for (const line of lines) {
    const header = /^@?([\w-]+)((?:\s+[*+$]*[\w-]+(?:=(?:"[^"]*"|'[^']*'|[\w-]+))?)*)\s*:(?!=)([^#]*)/.exec(line);
    if (/^\s+\S/.test(line)) {
      body.push(line.trim().replace(/\{\{\s*(.*?)\s*\}\}/g, (_, name) => known.get(name) ?? "$(unknown)"));
    } else if (header) {
      known = new Map(variables);
      const parameters = [...header[2].matchAll(/([*+]?)\$?([\w-]+)(?:=("[^"]*"|'[^']*'|[\w-]+))?/g)];
      for (const [, , name, value = ""] of parameters) {
        known.set(name, variables.get(value) ?? value.replace(/["']/g, ""));
      }
      body = [];
      const needsArguments = parameters.some(([, many, , value]) => many !== "*" && value === undefined);
      if (!needsArguments) found.set(header[1], { needs: header[3].match(/[\w-]+/g) ?? [], lines: body });
    }
  }
  return found;
}
