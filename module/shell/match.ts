// Matches invocations against the command patterns of a policy file.

import { type Arguments, hasOperands, hasOption, splitArguments } from "./pattern.ts";
import type { Invocation } from "./types.ts";
import { matchesWildcard } from "./wildcard.ts";
import { literal, programName } from "./word.ts";

const NODE = ["install|i|in|add", "uninstall|un|remove|rm|r", "run|run-script", "test|t", "-g|--global"];

/** For each program, groups of subcommands or options that mean the same. */
const SYNONYMS = new Map<string, readonly string[]>([
  ...["npm", "pnpm", "bun"].map((name) => [name, [...NODE, "-D|--save-dev", "-f|--force"]] as const),
  ["rm", ["-r|-R|--recursive", "-f|--force"]],
  ["git", ["-f|--force", "-a|--all", "-m|--message"]],
  ["kubectl", ["-n|--namespace", "-A|--all-namespaces", "-f|--filename"]],
  ["docker", ["-f|--force", "-a|--all"]],
  ["gh", ["-R|--repo"]],
]);

/** Verbs that take a list, so that what the pattern names may stand anywhere in it. */
const TAKES_LIST = /^(?:install|add|uninstall|remove|rm)$/;

/** The words of a pattern, without their quotes. With `home`, a leading `~` or `$HOME` is expanded. */
export function splitWords(pattern: string, home?: string): string[] {
  const words = pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2").replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, (all) => home ?? all)
  );
}

function spellings(program: string, word: string): string {
  return SYNONYMS.get(program)?.find((group) => group.split("|").includes(word)) ?? word;
}

function isGiven(program: string, split: Arguments, option: string): boolean {
  if (program === "npm" && /^(?:-g|--global)$/.test(option) && hasOption(split, "--location=global")) return true;
  if (hasOption(split, option.replace(/^[^=]+/, (name) => spellings(program, name)))) return true;
  return /^-[a-zA-Z]{2,}$/.test(option) &&
    [...option.slice(1)].every((letter) => isGiven(program, split, `-${letter}`));
}

/**
 * Whether `invocation` is the command that `pattern` names, such as "npm install -g": the same program, operands that
 * start as the pattern's do, and each of its options, wherever they stand. `*` is a wildcard.
 */
export function matchesCommand(invocation: Invocation, pattern: string, home?: string): boolean {
  // The hosts write "this command, with any arguments" as `npm publish:*`. In `rake db:*` it is also a wildcard.
  if (pattern.endsWith(":*") && matchesCommand(invocation, pattern.slice(0, -2), home)) return true;
  const [name, ...words] = splitWords(pattern, home);
  const { program, git } = invocation;
  if (name === undefined || program === "" || !matchesWildcard(programName(name), program)) return false;
  // A commit message is no option, even when it starts with a dash.
  const gitArgs = git?.args.filter(({ text }, at) =>
    !text.startsWith("-") || !/^(?:-a?m|--message)$/.test(git.args[at - 1]?.text)
  );
  // Git's own options, as in `git -C * push`, are only among the invocation's arguments.
  const namesGlobalOption = /^-[cC]$|^--(?:git-dir|work-tree|no-pager)/.test(words[0]);
  const split = splitArguments(
    git && gitArgs && !namesGlobalOption ? [literal(git.command), ...gitArgs] : invocation.args,
  );
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index];
    const next = words[index + 1];
    if (word === "--" || (word === "*" && next === undefined)) continue;
    if (!word.startsWith("-")) {
      if (/[./]/.test(word) || TAKES_LIST.test(operands.length > 0 ? words[index - 1] : program)) operands.push("...");
      operands.push(operands.length === 0 ? spellings(program, word) : word);
    } else if (!isGiven(program, split, word)) {
      return false;
    } else if (next !== undefined && !next.startsWith("-") && isGiven(program, split, `${word}=${next}`)) {
      index += hasOperands(split, [...operands, next]) ? 0 : 1;
    }
  }
  return hasOperands(split, operands);
}
