// The language of PowerShell.

import { MAX_DEPTH, placeholder, spend, tooDeep } from "../trace.ts";
import type { Redirect } from "../types.ts";
import { changeDirectory, nativeWord, redirectTo, remove, type Session, start, variable } from "./session.ts";

const TOKEN = new RegExp(
  [
    /<#[^]*?(?:#>|$)|#.*|`\r?\n/, // comments and continuations
    /@'\r?\n[^]*?(?:\n'@|$)|@"\r?\n[^]*?(?:\n"@|$)/, // here-strings
    /[\d*]?>&\d|[\d*]?>>?|&&|\|\||[$@]?\(|@?\{|[;|\n)}&,=]/, // operators
    /\$[\w:]+(?==)/, // a variable about to be assigned
    /(?:'[^']*'?|"(?:[^"`]|`[^])*"?|`.|\$\{[^}]*\}?|[^\s;|(){}&,>'"`])+/,
  ].map((part) => part.source).join("|"),
  "g",
);

interface Reader {
  readonly session: Session;
  readonly tokens: readonly string[];
  at: number;
}

/** The parameters of file cmdlets that take a value. PowerShell accepts any unambiguous start of a name. */
const VALUED =
  "path literalpath filepath filter include exclude value encoding erroraction ea argumentlist depth childpath".split(
    " ",
  );

interface Parameters {
  readonly operands: readonly string[];
  readonly named: ReadonlyMap<string, string>;
  flag(name: string): boolean;
}

/** Joins the elements of a list into one argument. */
const COMMA = "\0";

function parameters(args: readonly string[]): Parameters {
  const [operands, flags, named] = [[] as string[], [] as string[], new Map<string, string>()];
  for (let at = 0; at < args.length; at++) {
    const [, name, attached] = /^-([a-z]+)(?::(.*))?$/is.exec(args[at]) ?? [];
    const key = name?.toLowerCase();
    const valued = key?.length > 1 ? VALUED.find((full) => full.startsWith(key)) : undefined;
    if (valued) {
      named.set(valued.endsWith("path") && valued !== "childpath" ? "path" : valued, attached ?? args[++at] ?? "");
    } else if (!name) operands.push(args[at]);
    else if (attached !== "false") flags.push(/^(?:rf|fr)$/.test(key) ? "r" : key);
  }
  const path = named.get("path");
  return {
    operands: path === undefined ? operands : [path, ...operands],
    named,
    flag: (name) => flags.some((given) => name.startsWith(given)),
  };
}

function expandVariables(session: Session, text: string): string {
  return text.replace(
    /`([^])|\$\{(?:env:)?([^{}]*)\}|\$(?:env:)?(\w+)(?:\.(?:FullName|Path)\b)?/gi,
    (all, escaped, braced, plain) => {
      if (escaped) return escaped === "n" ? "\n" : escaped;
      if (/^(?:true|false)$/i.test(plain)) return plain.toLowerCase();
      return /^null$/i.test(plain) ? all : variable(session, braced ?? plain, all);
    },
  );
}

function wordText(session: Session, token: string, depth: number): string {
  if (/^@['"]/.test(token)) return token.replace(/^@.\r?\n|\r?\n.@$/g, "");
  const text = token.replace(/'((?:[^']|'')*)'?|"((?:[^"`]|`[^])*)"?|(?:`.|[^'"])+/g, (all, single, double) => {
    if (single !== undefined) return single.replaceAll("''", "'");
    const parts: string[] = (double ?? all).split(/(?<!`)\$\(([^()]*)\)/);
    return parts.map((part, at) =>
      at % 2 === 0 ? expandVariables(session, part) : runPowerShell(session, part, depth + 1)
    ).join("");
  });
  spend(session.call.trace, text.length);
  return text;
}

interface Command {
  readonly words: readonly string[];
  readonly redirects: readonly Redirect[];
  /** What the command before it in the pipeline hands over. */
  readonly piped?: string;
}

/** Runs one command, and returns what it hands down the pipeline where that is known. */
function runCommand(session: Session, { words, redirects, piped }: Command, depth: number): string | undefined {
  const [first = "", ...args] = words;
  const name = first.toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, "");
  const { operands, named, flag } = parameters(args);
  const paths = operands.flatMap((operand) => operand.split(COMMA));
  const filter = named.get("filter") ?? named.get("include");
  if (flag("whatif") && args.some((arg) => /^-wh/i.test(arg))) return undefined;
  if (/^(?:remove-item|ri|rm|rmdir|rd|del|erase)$/.test(name)) {
    const listed = piped?.split(COMMA) ?? [placeholder(session.call.trace, "$input")];
    const targets = (paths.length > 0 ? paths : listed).map((path) =>
      filter ? `${path.replace(/[\\/]\*$/, "")}/${filter}` : path
    );
    remove(session, targets, flag("recurse"));
  } else if (/^\[(?:system\.)?io\.(?:directory|file)\]::delete$/.test(name)) {
    remove(session, paths.slice(0, 1), paths[1] === "true");
  } else if (/^(?:set-location|sl|cd|chdir|push-location|pushd|pop-location|popd)$/.test(name)) {
    changeDirectory(session, paths[0]);
  } else if (/^(?:invoke-expression|iex)$/.test(name)) runPowerShell(session, operands[0] ?? piped ?? "", depth + 1);
  else if (/^(?:start-process|saps|start)$/.test(name)) {
    const list = named.get("argumentlist") ?? operands[1] ?? "";
    runPowerShell(session, `${operands[0]} ${list.replaceAll(COMMA, " ")}`, depth + 1);
  } else if (name === "join-path") {
    return [...operands, ...named.has("childpath") ? [named.get("childpath")] : []].join("/");
  } else if (/^(?:get-location|pwd|gl)$/.test(name)) return session.cwd;
  else if (/^(?:where-object|where|\?|foreach-object|foreach|%|sort-object|select-object)$/.test(name)) return piped;
  else {
    const writes = /^(?:clear-content|clc|set-content|out-file|add-content)$/.test(name) && paths.length > 0;
    const written = writes ? redirectTo(session, name === "add-content" || flag("append") ? ">>" : ">", paths[0]) : [];
    start(session, words.map((word) => nativeWord(session, word.replaceAll(COMMA, ","))), [...redirects, ...written]);
    if (/^(?:get-item|gi|resolve-path|echo|write-output)$/.test(name)) return operands.join(COMMA);
    if (!/^(?:get-childitem|gci|ls|dir)$/.test(name)) return undefined;
    const pattern = filter ?? operands[1] ?? "*";
    return (operands[0] ?? ".").split(COMMA).map((path) => /[*?]/.test(path) ? path : `${path}/${pattern}`).join(COMMA);
  }
  return undefined;
}

/** Reads statements up to a closing bracket, and returns the value of the last. */
function readBlock(reader: Reader, depth: number): string {
  if (depth > MAX_DEPTH) throw tooDeep();
  const { session, tokens } = reader;
  let [words, redirects] = [[] as string[], [] as Redirect[]];
  let [assigned, piped, value]: (string | undefined)[] = [];
  let [isValue, called, continues] = [false, false, false];
  function add(text: string, literal: boolean): void {
    if (words.length === 0) isValue = literal && !called;
    words.push(continues && words.length > 0 ? `${words.pop()}${COMMA}${text}` : text);
    continues = false;
  }
  function finish(pipes: boolean): void {
    if (/^(?:if|elseif|else|try|catch|finally|while|do|function|return)$/i.test(words[0])) words = [];
    if (words.length + redirects.length > 0) {
      value = isValue ? words[0] : runCommand(session, { words, redirects, piped }, depth);
    }
    piped = pipes ? value : undefined;
    session.variables.set("_", piped ?? placeholder(session.call.trace, "$_"));
    if (assigned && !pipes) {
      session.variables.set(assigned, value ?? placeholder(session.call.trace, `$${assigned}`));
    }
    [words, redirects, called, assigned] = [[], [], false, pipes ? assigned : undefined];
  }
  while (reader.at < tokens.length) {
    const token = tokens[reader.at++];
    if (token === ")" || token === "}") break;
    if (/^(?:<?#|`\r?\n|.?>&)/.test(token)) continue;
    if (/^(?:[;\n|]|&&|\|\|)$/.test(token)) finish(token === "|");
    else if (token === "&" || token === "." && words.length === 0) called = true;
    else if (token === ",") continues = true;
    else if (/^[\d*]?>/.test(token)) {
      redirects.push(...redirectTo(session, token, wordText(session, tokens[reader.at++] ?? "", depth)));
    } else if (/^[$@]?[({]$/.test(token)) {
      const inner = readBlock(reader, depth + 1);
      if (token.endsWith("(")) add(inner, true);
      else if (!/^(?:where|\?|%|foreach)/i.test(words[0])) finish(false);
    } else if (words.length === 0 && token[0] === "$" && /^(?:=|in)$/i.test(tokens[reader.at])) {
      assigned = token.replace(/^\$(?:env:)?/i, "").toLowerCase();
      reader.at++;
    } else add(wordText(session, token, depth), /^['"$@]/.test(token));
  }
  finish(false);
  return value ?? placeholder(session.call.trace, "(…)");
}

export function runPowerShell(session: Session, source: string, depth: number = 0): string {
  spend(session.call.trace, source.length * 4);
  const reader: Reader = { session, tokens: source.match(TOKEN) ?? [], at: 0 };
  let value = "";
  while (reader.at < reader.tokens.length) value = readBlock(reader, depth);
  return value;
}
