// The text of files that a command reads, when the same line may have written them first.
import { resolve } from "../../core/paths.ts";
import { writtenPaths } from "../../shell/effects.ts";
import type { Invocation, Line, Word } from "../../shell/types.ts";
import { joinWords, literal, unknown } from "../../shell/word.ts";
import { readWorkFile } from "../worktree.ts";

/** The absolute path that a word names, if that can be known. */
export function pathNamed(word: Word, dir: string | undefined): string | undefined {
  return word.known && (dir !== undefined || word.text.startsWith("/")) ? resolve(dir ?? "/", word.text) : undefined;
}

/** What an invocation prints, where the line spells it out. */
export function printedText({ program, args, stdin }: Invocation): Word | undefined {
  if (program === "tee" || program === "cat" && args.length === 0) return stdin;
  if (program !== "echo" && program !== "printf") return undefined;
  const text = joinWords(args.filter((word) => !/^-[neE]+$/.test(word.text)), program === "echo" ? " " : "\n");
  return { ...text, text: text.text.replaceAll("\\n", "\n") };
}

/** The text that `reader` will find in `file`, where "-" is its stdin. */
export async function textOfFile(file: Word, reader: Invocation, line: Line): Promise<Word> {
  if (file.text === "-" || file.text === "/dev/stdin") {
    const source = reader.redirects.findLast(({ mode, target }) => mode === "read" && target.text !== file.text);
    return source ? textOfFile(source.target, reader, line) : textOfWord(reader.stdin ?? unknown(""), line);
  }
  const path = pathNamed(file, reader.git ? reader.git.dir : reader.cwd);
  const parts: Word[] = [];
  for (const earlier of line.invocations.slice(0, line.invocations.indexOf(reader)).reverse()) {
    const isFile = (word: Word): boolean => path ? pathNamed(word, earlier.cwd) === path : word.text === file.text;
    if (!writtenPaths(earlier).some(isFile)) continue;
    parts.unshift(printedText(earlier) ?? unknown(""));
    const truncates = earlier.redirects.some(({ mode, target }) => mode === "truncate" && isFile(target));
    if (truncates) return joinWords(parts, "\n");
  }
  const onDisk = path === undefined ? undefined : await readWorkFile("/", path);
  return joinWords([onDisk === undefined ? unknown("") : literal(onDisk), ...parts], "\n");
}

/** A word, followed by the files that a `cat` inside it prints. */
export async function textOfWord(word: Word, line: Line): Promise<Word> {
  const sources = new Set([word.listedBy ?? [], word.outputs?.map(({ listedBy }) => listedBy) ?? []].flat());
  const files = [...sources].filter(({ program, remote }) => program === "cat" && !remote)
    .flatMap((source) => source.args.map((file) => textOfFile(file, source, line)));
  return joinWords([word, ...await Promise.all(files)], "\n");
}
