// Turns a word into the path or glob that it names.
import { dirname, isWithin, relative, resolve } from "../core/paths.ts";
import type { Word } from "./types.ts";
import { knownStart } from "./word.ts";

/** A path, or the paths that a glob matches below it. */
export interface Target {
  /** Absolute, without wildcards. */
  readonly base: string;
  /** The parts of the glob below `base`. */
  readonly glob: readonly string[];
  /** Whether the command goes through `base` if that is a symlink. */
  readonly follows: boolean;
}

/** No system accepts a longer path. */
const LONGEST_PATH = 4096;

/** In zsh, `^keep` matches every name but `keep`. */
const NEGATED = /(?<=^|\/)\^[^/]+$/;

/** A Windows path as Git Bash spells it. */
function posix(text: string): string {
  if (!/^(?:[a-z]:(?:[\\/]|$)|\\\\)/i.test(text)) return text;
  return text.replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}/`).replaceAll("\\", "/");
}

/** Turns a word with an unknown end into a glob, as `/tmp/run-*` for `/tmp/run-$n`, if its start narrows it down. */
function patternOf(word: Word): string | undefined {
  if (word.text.length > LONGEST_PATH) return undefined;
  // In zsh, `*~keep` matches every name but `keep`.
  if (word.known) return word.glob ? word.text.replace(/(?<=\*[^~]*)~.+/, "") : word.text;
  // TMPDIR names a temporary directory on any machine that sets it.
  const temp = /^\$(?:TMPDIR|\{TMPDIR(?::[-?][^}]*)?\})\/(?=[\w.])/.exec(word.text);
  const start = temp ? `/tmp/${word.text.slice(temp[0].length).replace(/[$`].*/s, "")}` : knownStart(word);
  return /^[./]*$/.test(start) || word.text.includes("..", knownStart(word).length) ? undefined : `${start}*`;
}

/** What `word` names for a program that runs in `cwd`, or undefined when only running the line would tell. */
export function targetOf(word: Word, cwd: string | undefined): Target | undefined {
  if (word.known && NEGATED.test(word.text)) word = { ...word, text: word.text.replace(NEGATED, "*"), glob: true };
  const pattern = patternOf(word);
  const text = pattern === undefined ? undefined : posix(pattern);
  if (text === undefined || (cwd === undefined && !text.startsWith("/"))) return undefined;
  const from = text.startsWith("/") ? "/" : cwd ?? "/";
  const path = resolve(from, text);
  // The working directory is no pattern, whatever its name holds.
  const wild = word.glob || !word.known ? path.slice(isWithin(from, path) ? from.length : 0).search(/[*?[(]/) : -1;
  if (wild < 0) return { base: path, glob: [], follows: /(?:^|\/)\.{0,2}$/.test(text) };
  const base = dirname(path.slice(0, wild + (isWithin(from, path) ? from.length : 0) + 1));
  // An extended glob such as `!(keep)` may match any name.
  const glob = relative(base, path).split("/").map((part) => /[!@+*?]\(/.test(part) ? "*" : part);
  return { base, glob, follows: true };
}
