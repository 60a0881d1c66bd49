// Reads inline code as a run of loose expressions, which is all that the languages need have in common.

import type { Call, Launch } from "../program.ts";
import { isKnown, MAX_DEPTH, OverLimit, spend, toWord } from "../trace.ts";
import { actionsOf } from "./actions.ts";
import { decodeString, type Language, type Token, tokenise } from "./tokens.ts";
import {
  anyOf,
  type Application,
  combine,
  environmentValue,
  evaluate,
  format,
  joinPath,
  text,
  textsOf,
  type Value,
} from "./values.ts";

/** What all the code of one call shares. */
interface Program {
  readonly call: Call;
  readonly language: Language;
  readonly variables: Map<string, Value>;
  readonly launches: Launch[];
  /** Where the code has moved to. */
  directory?: string;
  depth: number;
}

interface Cursor {
  readonly program: Program;
  readonly tokens: readonly Token[];
  at: number;
}

/** In tokens. */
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
  for (const each of launches) program.launches.push({ ...each, chdir: each.chdir ?? chdir, beside: true });
}

function runScripts(program: Program, value: Value): void {
  launch(program, textsOf(value, program.call).map((source) => ({ kind: "script", source })));
}

function apply(program: Program, application: Application): Value {
  const { call, language } = program;
  const source = application.args[0]?.texts?.[0];
  if (source !== undefined && (application.name === "eval" || application.name === "exec" && language === "python")) {
    read(program, source);
  } else if (application.method === "chdir") {
    program.directory = joinPath(program.directory ?? ".", textsOf(application.args[0], call)[0]);
  } else launch(program, actionsOf(application, language, call));
  return evaluate(application, call) ?? { name: `${application.method}()` };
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
  if (token.kind === "command") {
    runScripts(program, stringValue(token, program));
    return { name: "output" };
  }
  if (token.kind === "name") {
    if (!isKnown(token.text)) return text(token.text);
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

/** Binds the parameter of `list.forEach(x => …)` or `list.each { |x| … }`. */
function bindCallback(cursor: Cursor, list: Value): void {
  const name = [0, 1, 2, 3].map((ahead) => peek(cursor, ahead) ?? "").find((part) =>
    /^(?!do$|function$|async$)\w+$/.test(part)
  );
  if (name && list.items) cursor.program.variables.set(name, anyOf(list.items, cursor.program.call));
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
      next.kind !== "mark" && !KEYWORDS.test(next.text);
    if (take(cursor, "(")) value = apply(program, { name, method, receiver, args: sequence(cursor, "(") });
    else if (bare || method === "$" && next?.kind === "string") {
      value = apply(program, { name, method, receiver, args: bareArguments(cursor) });
    } else if (cursor.tokens[cursor.at + 1]?.kind === "name" && take(cursor, "::", "->", "?.", sigils ? "::" : ".")) {
      const key = cursor.tokens[cursor.at++].text;
      if (/^(?:forEach|each|map)$/.test(key)) bindCallback(cursor, value);
      receiver = value;
      value = member(value, key, program);
      if (peek(cursor) !== "(" && (language === "ruby" || key === "parent")) {
        const application = { name: value.name, method: key, receiver, args: [] };
        value = receiver.texts ? apply(program, application) : evaluate(application, program.call) ?? value;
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
  spend(call.step.frame.trace, 10);
  if (++program.depth > MAX_DEPTH) throw new OverLimit(`more than ${MAX_DEPTH} levels of nesting`);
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
    spend(call.step.frame.trace, (left.items?.length ?? 0) * 10);
  }
  program.depth--;
  return left;
}

/** Python's `import a as b` and `from a import b as c`, and the names that JavaScript takes from a module. */
function bindImports(program: Program, source: string): void {
  const { variables } = program;
  const lists = program.language === "python"
    ? source.matchAll(/\b(?:from +(?<module>[\w.]+) +)?import +\(?(?<names>[\w*., ]+)/g)
    : source.matchAll(
      /\b(?:import|const|let|var) ?(?:\* as |\{)?(?<names>[\w\s,:$]{1,200})\}? ?(?:from|=\s*(?:require|await import)\()\s*["'](?:node:)?(?<module>[\w/-]+)/g,
    );
  for (const { 0: whole, groups } of lists) {
    for (const entry of groups?.names.replace("*", "system,popen,remove,run,call,Popen").split(",") ?? []) {
      const [name, alias = name] = entry.trim().split(/\s+as\s+|\s*:\s*/);
      const isModule = program.language !== "python" && !whole.includes("{");
      variables.set(alias, { name: [groups?.module, isModule ? "" : name].filter(Boolean).join(".") });
    }
  }
}

/** One statement or list entry, with the assignment or loop that it may be. */
function entry(cursor: Cursor, within: string): Value | undefined {
  const { program, tokens } = cursor;
  const { variables, call } = program;
  const token = tokens[cursor.at];
  const follows = peek(cursor, 1) ?? "";
  const named = token.kind !== "mark" && cursor.at + 2 < tokens.length;
  if (named && (follows === "=" && within === "(" || /^(?::|=>)$/.test(follows) && within !== "")) {
    cursor.at += 2;
    return { name: "value", ...expression(cursor), key: token.text };
  }
  const loops = /^(?:in|of)$/.test(follows) && /^(?:for|const|let|var)$/.test(peek(cursor, -1) ?? "");
  if (named && token.kind === "name" && (follows === "=" || follows === "+=" || loops)) {
    // An assignment that may lie in a branch adds a value; one at the start of a line replaces the old.
    const certain = within === "" && (token.leads || peek(cursor, -1) === ";");
    const old = variables.get(token.text);
    cursor.at += 2;
    const value = expression(cursor) ?? { name: token.text };
    if (loops) variables.set(token.text, value.items?.length ? anyOf(value.items, call) : { name: token.text });
    else if (follows === "+=") variables.set(token.text, combine([old ?? { name: token.text }, value], call));
    else variables.set(token.text, old?.texts && !certain ? anyOf([old, value], call) : value);
    return undefined;
  }
  const value = expression(cursor);
  if (value && take(cursor, "as") && peek(cursor) && !variables.has(peek(cursor) ?? "")) {
    variables.set(tokens[cursor.at].text, value);
  }
  return value;
}

/** The loop of a comprehension comes after the expression that uses its variable, so it is read ahead. */
function bindComprehension(cursor: Cursor): void {
  for (let [ahead, depth] = [0, 0]; ahead < MAX_LOOK_AHEAD && depth >= 0; ahead++) {
    const mark = peek(cursor, ahead) ?? "";
    depth += /^[([{]$/.test(mark) ? 1 : /^[)\]}]$/.test(mark) ? -1 : 0;
    if (depth !== 0 || mark !== "for" || peek(cursor, ahead + 2) !== "in") continue;
    const tokens = cursor.tokens.slice(cursor.at + ahead, cursor.at + ahead + MAX_LOOK_AHEAD);
    entry({ program: { ...cursor.program, launches: [] }, tokens, at: 1 }, "[");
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

function read(program: Program, source: string): Value[] {
  spend(program.call.step.frame.trace, source.length * 4);
  bindImports(program, source);
  return sequence({ program, tokens: tokenise(source, program.language), at: 0 }, "");
}

/** The deletes and commands in `source`. `args` are the script's own arguments. */
export function scan(
  source: string,
  language: Language,
  { call, args }: { call: Call; args: readonly string[] },
): Launch[] {
  const items = args.map(text);
  const variables = new Map<string, Value>([
    ...["sys.argv", "process.argv", "$argv"].map((
      name,
    ): [string, Value] => [name, { name, items: [text("-"), ...items] }]),
    ...["ARGV", "@ARGV", "$ARGV", "Deno.args"].map((name): [string, Value] => [name, { name, items }]),
    ["__dirname", text(".")],
  ]);
  const program: Program = { call, language, variables, launches: [], depth: 0 };
  read(program, source);
  return program.launches;
}
