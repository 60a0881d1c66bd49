// Reads inline code of any language as a sequence of expressions, ignoring its statements' grammar.

import type { Call, Launch } from "../program.ts";
import { isKnown, MAX_DEPTH, spend, tooDeep, toWord } from "../trace.ts";
import { actionsOf } from "./actions.ts";
import { bindImports } from "./imports.ts";
import { decodeString, type Language, type Token, tokenise } from "./tokens.ts";
import {
  anyOf,
  combine,
  environmentValue,
  evaluate,
  format,
  type FunctionCall,
  joinPath,
  text,
  textsOf,
  type Value,
} from "./values.ts";

/** The state of one inline script while it is read. */
export interface Program {
  readonly call: Call;
  readonly language: Language;
  readonly variables: Map<string, Value>;
  readonly launches: Launch[];
  /** The arguments of each call, under the name called. */
  readonly calls: Map<string, (readonly Value[])[]>;
  /** The directory that the script has changed to. */
  directory?: string;
  depth: number;
}

interface Cursor {
  readonly program: Program;
  readonly tokens: readonly Token[];
  at: number;
}

/** How many tokens ahead an assignment or a comprehension is looked for. */
const MAX_LOOK_AHEAD = 40;

const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };
const KEYWORDS =
  /^(?:new|await|const|let|var|my|our|local|return|if|unless|else|elif|do|then|end|and|or|not|in|of|with|while|print|puts)$/;
/** Perl and Ruby call these without parentheses. */
const BARE_CALLS = /^(?:system|exec|spawn|unlink|delete|rm\w*|remove\w*|glob|chdir|eval|write|open|popen)$/;

function peek(cursor: Cursor, ahead: number = 0): string | undefined {
  const token = cursor.tokens[cursor.at + ahead];
  return token?.kind === "mark" || token?.kind === "name" ? token.text : undefined;
}

function take(cursor: Cursor, ...texts: readonly string[]): boolean {
  const found = texts.includes(peek(cursor) ?? "");
  if (found) cursor.at++;
  return found;
}

function launch(program: Program, launches: readonly Launch[]): void {
  const chdir = program.directory === undefined ? undefined : toWord(program.directory);
  for (const each of launches) program.launches.push({ ...each, chdir: each.chdir ?? chdir, doesOwnWork: true });
}

function runScripts(program: Program, value: Value): void {
  launch(program, textsOf(value, program.call).map((source) => ({ kind: "script", source })));
}

function apply(program: Program, called: FunctionCall): Value {
  const { call, language } = program;
  const source = called.args[0]?.texts?.[0];
  const uses = program.calls.get(called.name) ?? [];
  program.calls.set(called.name, uses);
  uses.push(called.args);
  if (
    source !== undefined &&
    (/^(?:eval|Function)$/.test(called.name) || called.name === "exec" && language === "python")
  ) {
    read(program, source);
  } else if (called.method === "chdir") {
    program.directory = joinPath(program.directory ?? ".", textsOf(called.args[0], call)[0]);
  } else launch(program, actionsOf(called, language, call));
  return evaluate(called, call) ?? { name: `${called.method}()` };
}

function stringValue({ text: source, embeds }: Token, program: Program): Value {
  const parts = embeds ? source.split(embeds) : [source];
  return combine(
    parts.map((part, at) => at % 2 === 0 ? text(decodeString(part)) : read(program, part)[0] ?? text("")),
    program.call,
  );
}

function primary(cursor: Cursor): Value | undefined {
  const { program } = cursor;
  const token = cursor.tokens[cursor.at++];
  if (token.kind === "words") return { name: "list", items: token.text.trim().split(/\s+/).map(text) };
  if (token.kind === "string") return stringValue(token, program);
  if (token.kind === "glob") return { ...text(token.text), glob: true };
  if (token.kind === "command") {
    runScripts(program, stringValue(token, program));
    return { name: "output" };
  }
  if (token.kind === "name") {
    if (!isKnown(token.text)) return text(token.text);
    // What follows is a definition, not a call.
    if (/^(?:def|function|sub)$/.test(token.text) && cursor.tokens[cursor.at]?.kind === "name") {
      cursor.at++;
      return undefined;
    }
    return KEYWORDS.test(token.text) ? undefined : program.variables.get(token.text) ?? { name: token.text };
  }
  if (!Object.hasOwn(CLOSERS, token.text)) return undefined;
  const items = sequence(cursor, token.text);
  return token.text === "(" && items.length === 1 ? items[0] : { name: token.text === "{" ? "object" : "list", items };
}

function member(value: Value, key: string, program: Program): Value {
  if (/(?:^|\.)(?:environ|env|\$?ENV|\$_ENV|\$_SERVER|ENVIRON)$/.test(value.name) && !/^(?:get|fetch)$/.test(key)) {
    return environmentValue(key, program.call);
  }
  if (value.items && /^\d+$/.test(key)) return value.items[Number(key)] ?? { name: "item" };
  if (key === "name" && value.texts?.[0].endsWith("XXXXXX")) return value;
  const name = `${value.name}.${key}`.slice(-100);
  return program.variables.get(name) ?? { name };
}

/** Binds the parameter of `list.forEach(x => …)`, `list.each { |x| … }` or `promise.then(x => …)`. */
function bindCallback(cursor: Cursor, list: Value): void {
  const name = [0, 1, 2, 3].map((ahead) => peek(cursor, ahead) ?? "").find((part) =>
    /^(?:(?!do$|function$|async$)\w+|[)};])$/.test(part)
  );
  if (name && /\w/.test(name)) {
    cursor.program.variables.set(name, list.items ? anyOf(list.items, cursor.program.call) : list);
  }
}

function bareArguments(cursor: Cursor): Value[] {
  const args: Value[] = [];
  do {
    const value = cursor.at < cursor.tokens.length ? expression(cursor) : undefined;
    if (value) args.push(value);
  } while (take(cursor, ","));
  return args;
}

/** A value with the members, calls and subscripts that follow it. */
function chain(cursor: Cursor): Value | undefined {
  const { program } = cursor;
  const { language } = program;
  const sigils = language === "perl" || language === "php";
  let value = primary(cursor);
  let receiver: Value | undefined;
  while (value) {
    const next: Token | undefined = cursor.tokens[cursor.at];
    const { name } = value;
    const method = name.slice(name.lastIndexOf(".") + 1);
    const bare = (language === "perl" || language === "ruby") && BARE_CALLS.test(method) && next &&
      (next.kind !== "mark" || next.text === "[") && !KEYWORDS.test(next.text);
    if (take(cursor, "(")) value = apply(program, { name, method, receiver, args: sequence(cursor, "(") });
    else if (bare || method === "$" && next?.kind === "string") {
      value = apply(program, { name, method, receiver, args: bareArguments(cursor) });
    } else if (cursor.tokens[cursor.at + 1]?.kind === "name" && take(cursor, "::", "->", "?.", sigils ? "::" : ".")) {
      const key = cursor.tokens[cursor.at++].text;
      if (value.items ? /^(?:forEach|each|map)$/.test(key) : key === "then") bindCallback(cursor, value);
      receiver = value;
      value = member(value, key, program);
      if (peek(cursor) !== "(" && (language === "ruby" || key === "parent")) {
        const called = { name: value.name, method: key, receiver, args: [] };
        value = receiver.texts ? apply(program, called) : evaluate(called, program.call) ?? value;
      }
      continue;
    } else if (take(cursor, "[", name === "$ENV" ? "{" : "[")) {
      const [key] = sequence(cursor, next.text);
      value = member(value, key?.texts?.[0] ?? key?.name ?? "", program);
    } else break;
    receiver = undefined;
  }
  return value;
}

/** Chains joined by the operators that build text and paths. */
function expression(cursor: Cursor): Value | undefined {
  const { program } = cursor;
  const { call, language } = program;
  spend(call.trace, 10);
  if (++program.depth > MAX_DEPTH) throw tooDeep();
  while (cursor.at + 1 < cursor.tokens.length && take(cursor, "await", "new"));
  let left = chain(cursor);
  while (left && cursor.at < cursor.tokens.length) {
    const next = cursor.tokens[cursor.at];
    const adjacent = left.texts && (next.kind === "string" || language === "awk" && next.kind === "name");
    if (language === "awk" && next.text === "|" && next.kind === "mark" && cursor.at + 1 < cursor.tokens.length) {
      cursor.at++;
      const command = peek(cursor) === "getline" ? left : chain(cursor);
      const stdin = command === left ? undefined : textsOf(left, call)[0];
      if (command?.texts) launch(program, [{ kind: "script", source: command.texts[0], stdin }]);
      continue;
    }
    if (!adjacent && !(cursor.at + 1 < cursor.tokens.length && take(cursor, "+", ".", "/", "%", "||", "or"))) break;
    const right: Value = chain(cursor) ?? { name: "value" };
    const operator = adjacent ? "+" : next.text;
    if (operator === "%") left = format(left, right.items ?? [right], call);
    else if (operator === "||" || operator === "or") left = anyOf([left, right], call);
    else if (left.items && right.items) left = { name: "list", items: [...left.items, ...right.items] };
    else left = combine([left, right], call, operator === "/" ? joinPath : undefined);
    spend(call.trace, (left.items?.length ?? 0) * 10);
  }
  program.depth--;
  return left;
}

/** Reads `a = …`, `a += …`, `a, b = …` or `for a in …`, and says whether there was one. */
function assignment(cursor: Cursor, within: string): boolean {
  const { program: { variables, call, language }, tokens } = cursor;
  const first = tokens[cursor.at];
  const before = peek(cursor, -1) ?? "";
  const names = [first.text];
  let ahead = 1;
  if (language === "python" && (first.leads || before === "for" || before === ";")) {
    for (; peek(cursor, ahead) === "," && ahead < MAX_LOOK_AHEAD; ahead += 2) names.push(peek(cursor, ahead + 1) ?? "");
    if (
      peek(cursor, ahead) === ":" && !KEYWORDS.test(first.text) && peek(cursor, ahead + 1)?.match(/^(?:str|list|Path)$/)
    ) ahead += 2;
  }
  const operator = peek(cursor, ahead) ?? "";
  const loops = /^(?:in|of)$/.test(operator) && /^(?:for|const|let|var)$/.test(before);
  if (first.kind !== "name" || !loops && !/^\+?=$/.test(operator) || cursor.at + ahead + 1 >= tokens.length) {
    return false;
  }
  // An assignment that may lie in a branch adds a value; one at the start of a line replaces the old.
  const replaces = loops || within === "" && (first.leads || before === ";");
  cursor.at += ahead + 1;
  const start = expression(cursor);
  const right = peek(cursor) === "=>" ? undefined : start;
  const whole = loops ? right?.items?.length ? anyOf(right.items, call) : undefined : right;
  for (const [at, name] of names.entries()) {
    const [old, value = { name }] = [variables.get(name), names.length > 1 ? whole?.items?.[at] : whole];
    if (operator === "+=") variables.set(name, combine([old ?? { name }, value], call));
    else variables.set(name, old?.texts && !replaces ? anyOf([old, value], call) : value);
  }
  return true;
}

/** One statement, argument or entry of a list or an object. */
function entry(cursor: Cursor, within: string): Value | undefined {
  const { program: { variables }, tokens } = cursor;
  const { kind, text: key } = tokens[cursor.at];
  const follows = peek(cursor, 1) ?? "";
  const keyed = follows === "=" && within === "(" || /^(?::|=>)$/.test(follows) && within !== "";
  if (keyed && kind !== "mark" && cursor.at + 2 < tokens.length) {
    cursor.at += 2;
    return { name: "value", ...expression(cursor), key };
  }
  if (assignment(cursor, within)) return undefined;
  const value = expression(cursor);
  const alias = value && take(cursor, "as") ? peek(cursor) : undefined;
  if (value && alias && !variables.has(alias)) variables.set(alias, value);
  return value && kind === "name" && within === "{" && /^[,}]$/.test(follows) ? { ...value, key } : value;
}

/** The loop of a comprehension comes after the expression that uses its variable, so it is read ahead. */
function bindComprehension(cursor: Cursor): void {
  for (let [ahead, depth] = [0, 0]; ahead < MAX_LOOK_AHEAD && depth >= 0; ahead++) {
    const mark = peek(cursor, ahead) ?? "";
    depth += /^[([{]$/.test(mark) ? 1 : /^[)\]}]$/.test(mark) ? -1 : 0;
    if (depth !== 0 || mark !== "for" || peek(cursor, ahead + 2) !== "in") continue;
    const tokens = cursor.tokens.slice(cursor.at + ahead, cursor.at + ahead + MAX_LOOK_AHEAD);
    assignment({ program: { ...cursor.program, launches: [] }, tokens, at: 1 }, "[");
    return;
  }
}

/** The entries up to the bracket that closes `open`, or to the end when that is "". */
function sequence(cursor: Cursor, open: string): Value[] {
  const values: Value[] = [];
  if (open && cursor.program.language === "python") bindComprehension(cursor);
  while (cursor.at < cursor.tokens.length && !(open && take(cursor, CLOSERS[open]))) {
    const value = entry(cursor, open);
    if (value) values.push(value);
  }
  return values;
}

export function read(program: Program, source: string): Value[] {
  spend(program.call.trace, source.length * 4);
  bindImports(program.variables, source, program.language);
  return sequence({ program, tokens: tokenise(source, program.language), at: 0 }, "");
}
