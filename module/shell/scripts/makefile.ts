// Reads the plain parts of a Makefile: variables, conditionals, includes and rules with named targets.

import { placeholder, spend, type Trace } from "../trace.ts";

export interface Rule {
  readonly prerequisites: string[];
  /** Not yet expanded. */
  recipe: string[];
}

/** Gives the text of an included file. */
type Include = (name: string) => Promise<string | undefined>;

const MAX_NESTING = 20;
const ASSIGNMENT = /^(?:(?:export|override)\s+)*([\w.-]+)\s*(:{0,3}|[?+!])=\s*(.*)$/s;

/** The index of the bracket that closes the one at `start`, or the end of the text. */
function closing(text: string, start: number): number {
  const [open, close] = text[start] === "(" ? "()" : "{}";
  let at = start;
  for (let depth = 0; at < text.length; at++) {
    depth += text[at] === open ? 1 : text[at] === close ? -1 : 0;
    if (depth === 0) break;
  }
  return at;
}

export class Makefile {
  readonly rules = new Map<string, Rule>();
  readonly #trace: Trace;
  /** The variables from make's command line, which win over the file's. */
  readonly #given: ReadonlyMap<string, string>;
  readonly #variables: Map<string, string>;

  constructor(trace: Trace, given: ReadonlyMap<string, string>, environment: ReadonlyMap<string, string>) {
    this.#trace = trace;
    this.#given = given;
    this.#variables = new Map(environment);
  }

  get defaultGoal(): string | undefined {
    return this.#variables.get(".DEFAULT_GOAL")?.trim() ?? this.rules.keys().find((name) => !/^\.|%/.test(name));
  }

  /** Text with its variables filled in. `$(shell …)` becomes the shell's `$(…)`, and other functions are unknown. */
  expand(text: string, automatic: Readonly<Record<string, string>> = {}, depth: number = 0): string {
    spend(this.#trace, text.length + 10);
    let [result, from] = ["", 0];
    for (let at = text.indexOf("$"); at >= 0; at = text.indexOf("$", from)) {
      const end = /[({]/.test(text[at + 1] ?? "") ? closing(text, at + 1) : at + 1;
      const name = end > at + 1 ? text.slice(at + 2, end) : text[end] ?? "";
      const value = name.startsWith("shell ")
        ? `$$(${name.slice("shell ".length)})`
        : this.#given.get(name) ?? this.#variables.get(name) ?? (name.length === 1 ? automatic[name] : undefined);
      result += text.slice(from, at);
      if (name === "$") result += "$";
      else if (value !== undefined && depth < MAX_NESTING) result += this.expand(value, automatic, depth + 1);
      else result += placeholder(this.#trace, text.slice(at, end + 1));
      from = end + 1;
    }
    return result + text.slice(from);
  }

  /** Whether a conditional holds, or undefined when that depends on the machine. */
  #holds(directive: string, operands: string): boolean | undefined {
    if (directive.endsWith("def")) {
      const isSet = this.#given.has(operands) || this.#variables.has(operands);
      return isSet ? directive === "ifdef" : undefined;
    }
    const sides = /^\(([^,]*),(.*)\)$/.exec(this.expand(operands))?.slice(1).map((side) => side.trim());
    if (!sides || sides.some((side) => /[$\uFDD0]/.test(side))) return undefined;
    return (sides[0] === sides[1]) === (directive === "ifeq");
  }

  #assign(name: string, operator: string, value: string): void {
    const old = this.#variables.get(name);
    if (operator === "?" && old !== undefined) return;
    const fixed = operator.startsWith(":") ? this.expand(value).replaceAll("$", "$$$$") : value;
    const whole = operator === "!" ? `$(shell ${value})` : operator === "+" && old ? `${old} ${value}` : fixed;
    this.#variables.set(name, whole);
  }

  /** Adds the rule that `line` starts, and gives the recipe for the lines that follow it. */
  #addRule(line: string): string[] {
    const [, head, inline] = /^([^;]*)(?:;(.*))?$/s.exec(line) ?? [];
    const [, targets, colons, needs] = /^([^:=]+)(::?)([^:=]*)$/.exec(this.expand(head)) ?? [];
    const recipe = inline ? [inline] : [];
    for (const target of targets?.match(/\S+/g) ?? []) {
      const rule = this.rules.getOrInsert(target, { prerequisites: [], recipe });
      rule.prerequisites.push(...needs.match(/[^\s|]+/g) ?? []);
      if (colons === "::" && rule.recipe !== recipe) recipe.unshift(...rule.recipe);
      if (colons === "::" || rule.recipe.length === 0) rule.recipe = recipe;
    }
    return recipe;
  }

  /** Takes in a file. What stands in a conditional that cannot be decided is left out, and its variables are unknown. */
  async read(text: string, include: Include): Promise<void> {
    spend(this.#trace, text.length);
    // For each open conditional: whether its current branch is taken, and whether an earlier one was.
    const open: { taken: boolean | undefined; done: boolean | undefined }[] = [];
    let recipe: string[] = [];
    const lines = text.replace(/\\\n[ \t]*/g, " ").split("\n");
    for (let at = 0; at < lines.length; at++) {
      const isTaken = open.every(({ taken }) => taken);
      if (lines[at].startsWith("\t")) {
        if (isTaken) recipe.push(lines[at].slice(1));
        continue;
      }
      const line = lines[at].replace(/(?<!\\)#.*/, "").trim();
      const [, otherwise, directive, operands] = /^(else\b\s*)?(?:(ifn?(?:eq|def))\b\s*(.*))?/.exec(line) ?? [];
      const assignment = ASSIGNMENT.exec(line);
      if (otherwise || directive) {
        const before = otherwise ? open.pop() : { taken: false, done: false };
        const done = before?.done === false ? before.taken : before?.done;
        open.push({ done, taken: done === false ? !directive || this.#holds(directive, operands) : done && false });
      } else if (line === "endif") open.pop();
      else if (/^define\s/.test(line)) {
        const start = at;
        while (++at < lines.length && lines[at].trim() !== "endef");
        if (isTaken) this.#assign(line.split(/[\s:=]+/)[1], "", lines.slice(start + 1, at).join("\n"));
      } else if (assignment) {
        if (isTaken) this.#assign(assignment[1], assignment[2], assignment[3]);
        else if (open.every(({ taken }) => taken !== false)) this.#variables.delete(assignment[1]);
      } else if (isTaken && /^[-s]?include\s/.test(line)) {
        for (const name of this.expand(line).split(/\s+/).slice(1)) await this.read(await include(name) ?? "", include);
      } else if (line !== "") recipe = isTaken ? this.#addRule(line) : [];
    }
  }
}
