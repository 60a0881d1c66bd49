// Whether a line is plainly one of a list of commands, so that a permission request for it can be approved.
import { isWithin } from "../core/paths.ts";
import { splitWords } from "./match.ts";
import type { Invocation, Line } from "./types.ts";

/** Whether every command on the line is listed, and does nothing beside that. */
export function isAllowed(
  { invocations, overLimit }: Line,
  allow: readonly string[],
  { project, home }: { readonly project: string; readonly home: string },
): boolean {
  return !overLimit && invocations.length > 0 &&
    invocations.every((each) => isPlain(each, project) && allow.some((entry) => isListed(each, entry, home)));
}

/**
 * Whether the command starts with the entry's words. A last ` *` adds nothing to that, `test:*` also takes `test:unit`,
 * and `Bash(npm test)` takes no further word.
 */
function isListed({ name, args }: Invocation, entry: string, home: string): boolean {
  const words = [name?.text, ...args.map(({ text }) => text)];
  const exact = /^Bash\((.*)\)$/s.exec(entry)?.[1];
  const wanted = splitWords(exact ?? entry.replace(/(?<=\S)\s+\*\s*$/, ""), home);
  const matches = (want: string, word: string = ""): boolean =>
    word === want || want.endsWith(":*") && `${word}:`.startsWith(want.slice(0, -1));
  return (exact ? words.length === wanted.length : words.length >= wanted.length) &&
    wanted.every((want, index) => matches(want, words[index]));
}

/** A variable, a redirect or another folder can make a listed command do something else. */
function isPlain({ args, env, redirects, cwd, remote }: Invocation, project: string): boolean {
  return args.every(({ known }) => known) && env.size === 0 && !remote && cwd !== undefined && isWithin(project, cwd) &&
    redirects.every(({ target }) => target.text === "/dev/null");
}
