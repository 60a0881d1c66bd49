// The `permissions` key. A denial matches however the command is spelt; an approval only what is plainly listed.
import { combine, type Decision } from "../../core/decision.ts";
import { matchesCommand } from "../../shell/match.ts";
import { isWithin } from "../../core/paths.ts";
import type { Invocation, Line } from "../../shell/types.ts";

export function checkDenied(line: Line, deny: readonly string[]): Decision {
  const met = deny.filter((pattern) => line.invocations.some((invocation) => matchesCommand(invocation, pattern)));
  return combine(met.map((pattern) => ({
    kind: "deny",
    rule: "permissions.deny",
    reason: `this project does not allow \`${pattern}\``,
    next: "Do not look for another way to run it; tell the user what you need.",
  })));
}

/** Whether every command on the line starts with the words of an entry, and does nothing beside that. */
export function isAllowed(line: Line, allow: readonly string[], project: string): boolean {
  const entries = allow.map((entry) => entry.trim().split(/\s+/));
  const isListed = ({ name, args }: Invocation): boolean => {
    const words = [name?.text, ...args.map(({ text }) => text)];
    return entries.some((entry) => entry.every((word, index) => word === words[index]));
  };
  return !line.overLimit && line.invocations.length > 0 &&
    line.invocations.every((invocation) => isPlain(invocation, project) && isListed(invocation));
}

/** A variable, a redirect or another folder can make a listed command do something else. */
function isPlain({ args, env, redirects, cwd, remote }: Invocation, project: string): boolean {
  return args.every(({ known }) => known) && env.size === 0 && !remote && cwd !== undefined && isWithin(project, cwd) &&
    redirects.every(({ target }) => target.text === "/dev/null");
}
