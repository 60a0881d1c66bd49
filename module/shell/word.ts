import type { Redirect, Word } from "./types.ts";

export function literal(text: string): Word {
  return { text, known: true };
}

/** A word of which nothing is known. `source` is what a person would recognise it by. */
export function unknown(source: string): Word {
  return { text: source, known: false, prefix: "" };
}

/** The part of the word that is certain, from its start. */
export function knownStart(word: Word): string {
  return word.known ? word.text : word.prefix ?? "";
}

/** The word without its first `count` characters, which must be known. */
export function dropStart(word: Word, count: number): Word {
  const text = word.text.slice(count);
  return word.known ? { ...word, text } : { ...word, text, prefix: knownStart(word).slice(count) };
}

/** The words as one, with `separator` between them. */
export function joinWords(words: readonly Word[], separator: string = ""): Word {
  if (words.length === 1) return words[0];
  const text = words.map((word) => word.text).join(separator);
  const glob = words.some((word) => word.glob) ? { glob: true } : {};
  const first = words.findIndex((word) => !word.known);
  if (first < 0) return { text, known: true, ...glob };
  const prefix = words.slice(0, first + 1).map(knownStart).join(separator);
  const { listedBy } = words[first];
  return { text, known: false, prefix, ...glob, ...(listedBy && { listedBy }) };
}

/** A program's bare name. Case is folded, as on macOS and Windows, and Homebrew's "g" for GNU tools is dropped. */
export function programName(path: string): string {
  const base = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1).toLowerCase();
  return base.replace(
    /\.(?:exe|cmd|bat|com)$|^=(?=\w)|^g(?=(?:rm|find|xargs|sed|timeout|dd|chmod|chown|shred|env)$)/g,
    "",
  );
}

/** The `rm` command that stands for a delete in another language, so that one set of rules judges them all. */
export function rmCommand(paths: readonly Word[], recursive: boolean): Word[] {
  return [...["rm", ...recursive ? ["-r"] : [], "--"].map(literal), ...paths];
}

export function spellRedirect({ mode, target }: Redirect): string {
  return `${{ read: "<", truncate: ">", append: ">>" }[mode]} ${target.text}`;
}
