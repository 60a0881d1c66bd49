// The `permissions` key. A denial matches however the command is spelt; an approval only what is plainly listed.
import { combine, type Decision } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import { targetsOf } from "../../shell/identity.ts";
import { matchesCommand, splitWords } from "../../shell/match.ts";
import { isWithin } from "../../core/paths.ts";
import type { Invocation, Line } from "../../shell/types.ts";

export async function checkDenied(line: Line, deny: readonly string[], home: string): Promise<Decision> {
  const decisions: Decision[] = [];
  for (const pattern of deny) {
    const met = line.invocations.filter((invocation) => matchesCommand(invocation, pattern, home));
    if (met.length === 0) continue;
    decisions.push({
      kind: "deny",
      rule: "permissions.deny",
      reason: `this project does not allow \`${pattern}\``,
      next: "Do not look for another way to run it; tell the user what you need.",
      targets: await targetsOf(met, `permissions.deny ${pattern}`),
    });
  }
  return combine(decisions);
}

/** Whether every command on the line is listed, and does nothing beside that. */
export function isAllowed(
  { invocations, overLimit }: Line,
  allow: readonly string[],
  { project, home }: Pick<Context, "project" | "home">,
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
