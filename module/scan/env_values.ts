// Finds the values of a project's uncommitted `.env` files in a text, whatever their names and shapes.
import { basename } from "../core/paths.ts";
import { splitNul, tryGit } from "../git/run.ts";
import { readWorkFile } from "../git/worktree.ts";
import { isEnvFile, isPublicEntry, isSecretEntry } from "./assignments.ts";
import { scanText } from "./scan.ts";
import type { Span } from "./span.ts";
import { isUsualPassword, percentDecoded } from "./structures.ts";
import { looksRandom } from "./values.ts";

export type EnvEntry = readonly [name: string, value: string];

/** For each repository. Those nearest to its root come first. */
const MOST_FILES = 100;
/** Folders of other people's code and of build output, which are too large to search. */
export const SKIPPED_FOLDERS = "node_modules site-packages vendor target Pods .next .cache .gradle .terraform".split(
  " ",
);

/** The entries of the untracked `.env` files in a work tree and its submodules. A file that is not text is skipped. */
export async function readEnvEntries(root: string, options: { onlyIgnored?: boolean } = {}): Promise<EnvEntry[]> {
  const skipped = SKIPPED_FOLDERS.map((folder) => `--exclude=${folder}/`);
  const [listed, submodules] = await Promise.all([
    tryGit(root, ["ls-files", "-z", "--others", ...skipped, "--", "*.env*", "*.dev.vars*"], {
      env: { GIT_LITERAL_PATHSPECS: "0", GIT_NOGLOB_PATHSPECS: "0", GIT_GLOB_PATHSPECS: "0" },
    }),
    tryGit(root, ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"]),
  ]);
  const paths = splitNul(listed ?? "").filter((path) => isEnvFile(basename(path)))
    .sort((a, b) => a.split("/").length - b.split("/").length).slice(0, MOST_FILES);
  const nested = splitNul(submodules ?? "").map((record) => record.slice(record.indexOf("\n") + 1))
    .filter((path) => /^(?!\.?\/*$)(?!.*\.\.)/.test(path));
  const ignored = options.onlyIgnored && paths.length > 0
    ? tryGit(root, ["check-ignore", "-z", "--stdin"], { input: paths.join("\0") }).then((out) => splitNul(out ?? ""))
    : paths;
  const entries = await Promise.all([
    ...paths.map(async (path) => {
      const text = await readWorkFile(root, path).catch(() => "");
      return (await ignored).includes(path) ? parseEnv(text ?? "") : [];
    }),
    ...nested.map((path) => readEnvEntries(`${root}/${path}`, options)),
  ]);
  // A value that is a path in the work tree would garble every file name in the output.
  return entries.flat().filter(([, value]) => !value.startsWith(root) && !root.startsWith(value));
}

/** An entry that is commented out counts too: its value may well be live. */
const ENTRY =
  /^[ \t]*(?:#[# \t]*(?=(?:export )?[\w.-]+=))?(?:export[ \t]+)?([\w.-]+)[ \t]*(?:=|: )[ \t]*(?:("""|["'`])((?:\\[^]|(?!\2)[^\\])*|(?:\\[^]|[^\\]){0,3000}?)\2(?=[ \t;]*(?:#|$))|(.*))/gm;

/** Loaders disagree on comments and escapes, so an entry is listed once for each way to read it. */
export function parseEnv(text: string): EnvEntry[] {
  return [...text.replaceAll("\r\n", "\n").matchAll(ENTRY)].flatMap(([, name, , quoted, bare]) => {
    const value = quoted ?? bare.replace(/(?:^|\s)#.*/, "");
    const unescaped = value.replace(/\\(.)/g, (_, char) => char === "n" || char === "r" ? "\n" : char);
    const others = quoted === undefined ? [value.split("#")[0], value.replace(/["']/g, "")] : [];
    return [...new Set([value, unescaped, ...others])].map((each): EnvEntry => [name, each.trim()]);
  });
}

const SECRET_NAME = /(?:secret|token|pass(?:word|wd|phrase|code)?|pwd?|key|credentials?|salt|(?:^|_)pin|auth)_?\d*$/i;
/** Under such a name, a value made of words is a setting. */
const SETTING_NAME =
  /(?:^|_)(?:env|environment|mode|level|driver|connection|adapter|provider|region|locale|lang|tz|timezone|dir|root|home|[a-z]*path|module|format|version|(?:app|project)_name)$/i;
const SETTING = new RegExp(
  "^(?:true|false|yes|no|on|off|null|none|nil|undefined|(?:en|dis)abled|required?|optional|default|auto|always|never|" +
    "dev(?:elopment)?|prod(?:uction)?|test(?:ing)?|staging|local|debug|trace|verbose|info|warn(?:ing)?|error|" +
    "public|private|strict|console|stdout|stderr|memory|redis|sqlite3?|postgres(?:ql)?|utf-?8|" +
    String.raw`(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[?::1\]?)(?::\d+)?(?:/[a-z/]*\d?)?)$`,
  "i",
);
const WORD = /^[A-Z]{0,3}[a-z]*\d{0,2}$/;
const QUANTITY = /^(?:-?\d{1,5}(?:\.\d{1,3}){0,2}|\d{1,8}00)[a-z]{0,3}$/i;
/** What a program may print of a value on its own: a URL's password or parameter, or a long string in JSON. */
const PART = /:\/\/[^\s:/]*:(\S+)@|(?:pass\w*|pwd|secret|token|key|sig)=([^\s&;]+)|": ?"([^"]{16,})"/gi;

/** Whether masking the value everywhere would hide something, rather than garble ordinary output. */
function isWorthMasking([name, value]: EnvEntry): boolean {
  if (SETTING.test(value) || isUsualPassword(value) && !/\d/.test(value) || !/[\p{L}\d]/u.test(value)) return false;
  if (SECRET_NAME.test(name)) return value.length >= 4;
  if (SETTING_NAME.test(name) && value.split(/[ _./:-]/).every((part) => WORD.test(part))) return false;
  return value.length >= (/[a-z]\d+[a-z]/i.test(value) ? 4 : 6) && !QUANTITY.test(value);
}

/** The forms in which a value can reach a program's output. */
function printedForms([name, value]: EnvEntry): EnvEntry[] {
  const pieces = value.split(/\n|\$\{[^}]*\}/).map((piece) => piece.trim()).filter((piece) => piece.length >= 8);
  const parts = [...value.matchAll(PART)].map((match) => match[1] ?? match[2] ?? match[3]).flatMap((part) => [
    part,
    percentDecoded(part),
  ]);
  const entries = [value, ...pieces].map((text): EnvEntry => [name, text])
    .concat(parts.map((part) => [`${name} secret`, part])).filter(isWorthMasking);
  return entries.flatMap(([, text]) => encodedForms([name, text]));
}

function encodedForms([name, text]: EnvEntry): EnvEntry[] {
  const encoded = [JSON.stringify(text).slice(1, -1), encodeURIComponent(text.toWellFormed())];
  const base64 = text.length >= 8 ? [new TextEncoder().encode(text).toBase64()] : [];
  return [...new Set([text, ...encoded, ...base64])].map((form): EnvEntry => [name, form]);
}

export function findEnvValues(text: string, entries: readonly EnvEntry[]): Span[] {
  const spans: Span[] = [];
  for (const [name, value] of entries.flatMap(printedForms)) {
    // A short or word-like value can be part of a path or of a longer word by chance.
    const mustStandAlone = value.length < 6 || !SECRET_NAME.test(name) && /^(?:[a-z_-]{1,15}|\d{1,9})$/i.test(value);
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      const end = start + value.length;
      const touches = /[\w/]/.test(text[start - 1] ?? "") || /^(?:[\w/]|\.\w)/.test(text.slice(end, end + 2));
      if (!mustStandAlone || !touches) spans.push({ kind: `${name} from .env`, start, end });
    }
  }
  return spans;
}

/** Under such a name, a random value names something, and grants nothing. */
const ID_NAME =
  /(?:^|_)(?:ids?|sid|uuid|guid|sha\d*|commit|revision|version|digest|checksum|fingerprint|bucket|region|host(?:name)?|domain|project|tenant|org|account|user(?:name)?|name|arn|address|ref|price|plan|product|model|image|tag|audience|zone|channel|cert(?:ificate)?)(?:_|$)/i;

/**
 * The entries that are real secrets, as opposed to settings. Of a URL or a connection string only the secret part is
 * given, and of a value with several lines each long line.
 */
export function secretEntries(entries: readonly EnvEntry[]): EnvEntry[] {
  return entries.flatMap(([name, value]) => {
    if (isPublicEntry(name, value)) return [];
    const isUrl = /^[\w+:]+:\/\//.test(value);
    const isRandom = (text: string): boolean => text.length >= 16 && !/\s/.test(text) && looksRandom(text);
    const parts = scanText(value).map(({ start, end }) => value.slice(start, end));
    parts.push(
      ...[...value.matchAll(PART)].map((match) => match[1] ?? match[2] ?? "").filter((part) =>
        isSecretEntry("secret", part)
      ),
    );
    if (isUrl && /hook/i.test(name)) parts.push(...value.split(/[/?=&]/).slice(3).filter(isRandom).slice(-1));
    const isSecret = isSecretEntry(name, value) || isRandom(value) && !ID_NAME.test(name);
    const secrets = isSecret && !isUrl && !value.includes("\n")
      ? [value, ...parts]
      : [...parts, ...parts.map(percentDecoded)];
    return secrets.flatMap((secret) => secret.split("\n")).filter((secret) => secret.length >= 8)
      .map((secret): EnvEntry => [name, secret]);
  });
}

/** A function that finds these values in one pass over a text. A short one must not be part of a longer word. */
export function secretFinder(entries: readonly EnvEntry[]): (text: string) => Span[] {
  if (entries.length === 0) return () => [];
  const names = new Map(entries.flatMap(encodedForms).map(([name, value]) => [value.slice(0, 500), name]));
  const sources = [...names.keys()].sort((a, b) => b.length - a.length).map((value) =>
    value.length < 16 ? `(?<![A-Za-z0-9])${RegExp.escape(value)}(?![A-Za-z0-9])` : RegExp.escape(value)
  );
  const pattern = new RegExp(sources.join("|"), "g");
  return (text) =>
    Array.from(
      text.matchAll(pattern),
      ({ 0: value, index: start }) => ({ kind: `${names.get(value)} from .env`, start, end: start + value.length }),
    );
}

/** How many entries of a file `maskedEnv` shows. */
const MOST_SHOWN = 150;

/** A `.env` file's entries, with every value masked but switches and small numbers. Comments may hold anything, and go. */
export function maskedEnv(text: string): string {
  const rows = [...text.replaceAll("\r\n", "\n").matchAll(ENTRY)].filter(([all]) => !/^\s*#/.test(all))
    .flatMap(([, name, , quoted, bare]) => {
      const value = (quoted ?? bare).trim();
      const isPlain = value === "" ||
        !/secret|token|pass|pw|key|pin/i.test(name) && (SETTING.test(value) || /^\d{1,5}$/.test(value));
      // The last line of a key without quotes can look like an entry.
      return /^=*$/.test(value) && /[a-z]/.test(name) ? [] : `  ${name}=${isPlain ? value : "[redacted]"}`;
    });
  return [...rows.slice(0, MOST_SHOWN), ...rows.length > MOST_SHOWN ? ["  …"] : []].join("\n");
}
