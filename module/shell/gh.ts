// Expands gh's aliases.

import { parseOptions } from "./options.ts";
import type { Call, Launch } from "./program.ts";
import { toWord } from "./trace.ts";
import type { Word } from "./types.ts";

/** gh never lets an alias replace a command, so none of these needs a lookup. */
const COMMANDS = /^(?:api|browse|completion|copilot|help|licenses|status|version)$/;
/** An alias may add a subcommand to one of these, as in `gh pr land`. */
const GROUPS =
  /^(?:agent-task|alias|attestation|auth|cache|codespace|config|discussion|extension|gist|gpg-key|issue|label|org|pr|preview|project|release|repo|ruleset|run|search|secret|skill|ssh-key|variable|workflow)$/;
const PR_VERBS =
  /^(?:checkout|checks|close|comment|create|diff|edit|list|lock|ls|merge|new|ready|reopen|revert|review|status|unlock|update-branch|view)$/;
const OTHER_VERBS = new Set(
  `add archive autolink browse cancel check clear-cache clone close code comment commits copy cp create delete
  delete-asset deploy-key develop disable download edit enable exec field-create field-delete field-list fork get
  gitignore import install issues item-add item-archive item-create item-delete item-edit item-list jupyter license link
  list lock login logout logs ls mark-template new pin ports prs read-dir read-file rebuild refresh remove rename reopen
  repos rerun run search set set-default setup-git ssh status stop switch sync token transfer unarchive unlink unlock
  unpin upgrade upload verify verify-asset view watch`.split(/\s+/),
);

/** The words that could name an alias; none for a built-in command. */
function aliasWords([first, second]: readonly Word[]): string[] {
  const isName = (word?: Word): boolean => word?.known === true && !word.text.startsWith("-");
  if (!isName(first) || COMMANDS.test(first.text)) return [];
  if (!GROUPS.test(first.text)) return [first.text];
  if (!isName(second) || (first.text === "pr" ? PR_VERBS.test(second.text) : OTHER_VERBS.has(second.text))) return [];
  return [first.text, second.text];
}

/** Notes the aliases of a `gh alias set`, or of a `gh alias import` from stdin. */
function rememberAliases({ args, step: { frame: { trace, stdin = "" } } }: Call): void {
  const options = parseOptions(args, "s|shell");
  const [, verb, name, expansion] = options.operands.map(({ text }) => text);
  if (verb === "set" && expansion !== undefined) {
    const text = expansion === "-" ? stdin.trim() : expansion;
    trace.ghAliases.set(name, options.has("shell") ? text.replace(/^!?/, "!") : text);
  } else if (verb === "import") {
    for (const [, key, , text] of stdin.matchAll(/^([\w -]+): (["']?)(.*)\2$/gm)) trace.ghAliases.set(key, text);
  }
}

/** The command that a call of gh stands for, when it names an alias. */
export async function ghLaunches(call: Call): Promise<readonly Launch[]> {
  const { trace, remote } = call.step.frame;
  if (call.args[0]?.text === "alias") rememberAliases(call);
  const words = aliasWords(call.args);
  if (words.length === 0) return [];
  const name = words.join(" ");
  const alias = trace.ghAliases.get(name) ??
    (remote ? undefined : (await trace.context.ghAliases?.(call.invocation.env))?.get(name));
  if (alias === undefined) return [];

  const args = call.args.slice(words.length);
  if (alias.startsWith("!")) return [{ kind: "script", source: alias.slice(1), args: [toWord("--"), ...args] }];
  // gh puts arguments in for `$1`, `$2`… before it splits the text, and appends those that are left.
  let text = alias;
  const rest: Word[] = [];
  for (const [at, word] of args.entries()) {
    if (text.includes("$")) text = text.replaceAll(`$${at + 1}`, () => word.text);
    else rest.push(word);
  }
  const { splitQuoted } = await import("./text.ts");
  const redirects = call.invocation.redirects.filter(({ mode }) => mode === "read");
  return [{ kind: "command", words: [toWord("gh"), ...splitQuoted(text), ...rest], redirects }];
}
