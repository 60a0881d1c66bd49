// Reads a settings file of any format as a flat list of keys and values. Nothing is run, and bad syntax is passed over.
import { basename } from "../../core/paths.ts";

/** One value. Each item of a list is an entry under the list's key. */
export interface Entry {
  /** The keys from the top down, joined by dots. */
  readonly key: string;
  readonly value: string;
  readonly line: number;
}

/** Deeper levels are left out of a key, so that the work grows in step with the text. */
const MOST_LEVELS = 32;

export function readEntries(path: string, text: string): Entry[] {
  const name = basename(path);
  if (/ignore$|^\.rspec$/.test(name)) return listEntries(text, name === ".rspec" ? "addopts" : "ignorePatterns");
  if (name.endsWith(".xml")) return xmlEntries(text);
  if (/\.ya?ml$/.test(name)) return yamlEntries(text);
  if (/\.(?:ini|cfg)$|^\.flake8$|rc$/.test(name) && !/^\s*[{/]/.test(text)) return iniEntries(text);
  return bracketEntries(text, /\.(?:toml|py|conf)$|^\.simplecov$/.test(name));
}

function listEntries(text: string, key: string): Entry[] {
  return text.split("\n").flatMap((line, at) =>
    /^\s*(?:[#!]|$)/.test(line) ? [] : { key, value: line.trim(), line: at + 1 }
  );
}

function iniEntries(text: string): Entry[] {
  let [section, key] = ["", ""];
  return text.split("\n").flatMap((whole, at) => {
    const line = whole.replace(/(?:^|\s)[#;].*/, "");
    section = /^\[(.*)\]/.exec(line)?.[1] ?? section;
    if (line.startsWith("[")) return [];
    const [, name, rest = line] = /^([\w.-]+)\s*[=:](.*)/.exec(line) ?? [];
    key = name ?? key;
    return rest.split(",").flatMap((value) =>
      value.trim() ? { key: `${section}.${key}`, value: value.trim(), line: at + 1 } : []
    );
  });
}

function xmlEntries(text: string): Entry[] {
  const [entries, open]: [Entry[], string[]] = [[], []];
  let line = 1;
  for (const [token, close, tag] of text.matchAll(/<!--[^]*?-->|<(\/?)([\w.:-]+)[^<>]*>|<[^<>]*>|[^<]+/g)) {
    if (close) open.pop();
    else if (tag && !token.endsWith("/>")) open.push(tag);
    else if (/^\s*[^<\s]/.test(token)) {
      entries.push({ key: open.slice(0, MOST_LEVELS).join("."), value: token.trim(), line });
      // The settings of a Maven plugin go under its name.
      if (open.at(-1) === "artifactId" && open.at(-2) === "plugin") open[open.length - 2] = `plugin.${token.trim()}`;
    }
    line += token.split("\n").length - 1;
  }
  return entries;
}

function yamlEntries(text: string): Entry[] {
  const open: { depth: number; key: string }[] = [];
  return text.split("\n").flatMap((whole, at) => {
    const [, lead, key, rest] = /^(\s*(?:- +)?)(?:["']?([^\s"'#[{][^"'#]*?)["']?:(?: |$))?(.*)/.exec(
      whole.slice(0, 1000),
    )!;
    const value = rest.replace(/(?:^|\s)#.*/, "").trim();
    if (!key && !value) return [];
    while (open.length > 0 && open.at(-1)!.depth >= lead.length) open.pop();
    if (key) open.push({ depth: lead.length, key });
    const prefix = open.map((each) => each.key).join(".");
    const items = /^[[{]/.test(value)
      ? bracketEntries(value, true)
      : value
      ? [{ key: "", value: value.replace(/^(["'])(.*)\1$/, "$2") }]
      : [];
    return items.map((item) => ({ key: item.key ? `${prefix}.${item.key}` : prefix, value: item.value, line: at + 1 }));
  });
}

const STRING = String.raw`"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|` + "`[^`]*`";
const SYNTAX = String.raw`[\w$@*/-][\w$@.*/-]*|=>|[{}[\]():=,\n]`;
const HASH_TOKEN = new RegExp(String.raw`#.*|^\[.*\](?=[ \t]*(?:#.*)?$)|${STRING}|${SYNTAX}`, "gm");
const SLASH_TOKEN = new RegExp(String.raw`//.*|/\*[^]*?\*/|${STRING}|${SYNTAX}`, "g");

/** JSON, TOML, and the literals in a JavaScript, Gradle or Python file. A call or a named block counts as a key. */
function bracketEntries(text: string, hashComments: boolean): Entry[] {
  const tokens = text.match(hashComments ? HASH_TOKEN : SLASH_TOKEN) ?? [];
  const [entries, open]: [Entry[], string[]] = [[], []];
  let [section, key, line] = ["", "", 1];
  for (const [at, token] of tokens.entries()) {
    const next = tokens[at + 1];
    if (/^\[./.test(token) && open.length === 0) section = token.replace(/[[\]"']/g, "");
    else if (/^[{[(]$/.test(token)) [key] = ["", open.push(key)];
    else if (/^[}\])]$/.test(token)) [key] = ["", open.pop()];
    else if (token === "," || token === "\n" && !/^[:=]$/.test(tokens[at - 1])) key = "";
    else if (!/^(?:[#:=\n]|\/[/*])/.test(token)) {
      const value = token.replace(/^("""|'''|["'`])([^]*)\1$/, "$2").replace(/\\(["\\/])/g, "$1");
      if (/^[:=]$/.test(next) || /^[({]$/.test(next) && value === token) key = key ? `${key}.${value}` : value;
      else entries.push({ key: [section, ...open.slice(0, MOST_LEVELS), key].filter(Boolean).join("."), value, line });
    }
    line += token.split("\n").length - 1;
  }
  return entries;
}
