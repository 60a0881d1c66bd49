// Finds the files that a glob or a `find` stands for.
import { basename } from "../../core/paths.ts";
import { shellQuote } from "../../core/text.ts";
import { SKIPPED_FOLDERS } from "../../scan/env_values.ts";
import { targetOf } from "../../shell/target.ts";
import type { Word } from "../../shell/types.ts";

const LISTING_MS = 5000;

/**
 * The absolute paths that a word names. With `below`, files of these names in those folders are added. A pattern that
 * fails `isWanted` is not looked up.
 */
export async function pathsOf(
  word: Word,
  cwd: string | undefined,
  below: readonly string[] = [],
  isWanted: (pattern: string) => boolean = () => true,
): Promise<string[]> {
  const finder = word.listedBy;
  if (finder?.program === "find") {
    const names = finder.args.filter((_, at) => /^-i?name$/.test(finder.args[at - 1]?.text)).map(({ text }) => text);
    return names.length > 0 ? await pathsOf(finder.args[0], finder.cwd, names, isWanted) : [];
  }
  const target = word.known ? targetOf(word, cwd) : undefined;
  if (!target) return [];
  const deep = target.glob.indexOf("**");
  const glob = deep < 0 ? target.glob : target.glob.slice(0, deep);
  const names = (deep < 0 ? below : [basename(word.text)]).filter(isWanted);
  if (names.length === 0 && (glob.length === 0 || !isWanted(word.text))) {
    return [target.base];
  }
  // Only wildcards reach the shell unquoted.
  const start = [shellQuote(target.base), ...glob.map((part) => part.replace(/[^\w*?[\]!.-]/g, "\\$&"))].join("/");
  const anyOf = (all: readonly string[]): string => `\\( -name ${all.map(shellQuote).join(" -o -name ")} \\)`;
  const search = `find -H ${start} -maxdepth 6 ${anyOf([".git", ...SKIPPED_FOLDERS])} -prune -o ${anyOf(names)} -print`;
  // A hook may not list folders itself.
  const { runProjectCommand } = await import("../../process/alias.ts");
  const command = `printf '%s\\n' ${start}; ${names.length > 0 ? `${search} 2>/dev/null` : ""}`;
  return (await runProjectCommand("/", command, { deadline: Date.now() + LISTING_MS })).output.split("\n").filter(
    Boolean,
  );
}
