// Entries of a policy that name a command. People copy them from the hosts' settings, so those spellings work too.
import type { KeyError, KeyPath } from "./keys.ts";
import { text, transformed } from "./schema.ts";

/** A host's rule for its shell tool, such as `Bash(npm publish:*)`. */
const SHELL_RULE = /^(?:bash|shell|powershell|run_shell_command|ShellTool)\s*\(\s*(\S.*?)\s*\)$/is;

/** A command that is refused or asked about, with any further arguments. */
export const refusedCommand = transformed(text, (entry) => SHELL_RULE.exec(entry.trim())?.[1] ?? entry);

/** A command that is approved. Claude Code's `Bash(npm test)` takes no further arguments, so it keeps its wrapper. */
export const approvedCommand = transformed(text, (entry) => {
  const command = SHELL_RULE.exec(entry.trim())?.[1];
  if (command === undefined) return entry;
  return /^(?:bash|powershell)/i.test(entry.trim()) && !command.endsWith("*") ? `Bash(${command})` : command;
});

const ONE_COMMAND = "an entry names one command, without";

/** Forms that no command can match, each tested outside quotes, and what to write instead. */
const NEVER_MATCHES: readonly (readonly [RegExp, string])[] = [
  [/^(?:Bash|Shell|PowerShell)(?:\(\s*\))?$/, 'name a command, such as "npm publish"'],
  [/^prefix_rule\(/, 'write the words of the pattern, such as "npm publish"'],
  [/^(?:Bash|Shell|PowerShell)[(:]/i, 'write "npm publish" or "Bash(npm publish:*)"'],
  [
    /^(?:[A-Za-z_]\w*\(.*\)$|mcp__|(?:Read|Edit|MultiEdit|Write|NotebookEdit|Glob|Grep|WebFetch|WebSearch|Task|Agent|Skill)$)/s,
    "entries here name shell commands, and a rule for another tool belongs in the host's own settings",
  ],
  [/&&|\|\||\s[|&]|[|&](?:\s|$)|^\S*\||(?<!\\);|\n/, `${ONE_COMMAND} &&, ||, | or ;, so list each command by itself`],
  [/^[^\s{]*,|,\s/, `${ONE_COMMAND} commas, so list each command by itself`],
  [/(?:^|\s)\d?[<>]/, `${ONE_COMMAND} a redirect or a <placeholder>; * is the wildcard`],
  [/\$\(|`|^\$\s/, `${ONE_COMMAND} $(…), backticks or a prompt sign`],
  [/^\w+=/, "leave out the variable, and start with the program"],
  [/^\^|^\/.*\/$|\\[sbw]|\.[*+]\$$|[a-z]\$$|\(\S*\|\S*\)/, "it is no regular expression; * is the wildcard"],
  [/[“”‘’\u200B]|\s[–—]/, "it has a typographic quote or dash, or an invisible character; type it again"],
  [/^[-!]/, "start with the program"],
];

/** The error for an entry that could never match. An entry that `approves` takes a wildcard only at its end. */
export function commandErrors(entry: string, path: KeyPath, { approves = false } = {}): KeyError[] {
  const command = (SHELL_RULE.exec(entry)?.[1] ?? entry).trim();
  const unquoted = command.replace(/"[^"]*"|'[^']*'/g, "_");
  let remedy = NEVER_MATCHES.find(([form]) => form.test(unquoted))?.[1];
  if (approves && unquoted.replace(/(?<=\S)(?::|\s+)\*$/, "").includes("*")) {
    remedy ??= 'write the words that the command starts with, such as "npm test" or "npm run test:*"';
  }
  return remedy ? [{ path, message: `${JSON.stringify(entry)} can never match: ${remedy}` }] : [];
}
