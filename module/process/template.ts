// Placeholders in a project's shell command. A value is never written into the command: the shell gets it as a
// variable, so no file name or title can be read as code.
import { shellQuote } from "../core/text.ts";

/** A list stands for one word an item. */
export type Values = Readonly<Record<string, string | readonly string[]>>;

/** An escaped character, a placeholder (but not `${name}`), a comment line, or what opens or closes a level of quoting. */
const TOKEN = /\\[^{]|\$\{\w+\}|\{(\w+)\}|^[ \t]*#.*|\$\(|["'`()]/gm;

/** What stands before a quoted text that a second shell will read as code. */
const INNER_SHELL = /(?:\b(?:ba|da|z|k)?sh\s+(?:-\S+\s+(?:pipefail\s+)?)*-\w*c|\beval)\s+$/;

export function hasPlaceholder(command: string, name: string): boolean {
  return command.includes(`{${name}}`) && fillTemplate(command, { [name]: "" }) !== command;
}

/**
 * A script for `sh` that runs `command` with each `{name}` standing for its value, whether or not the placeholder is in
 * quotes. At most one value may be a list; its items are paths, and one that could pass for an option gains `./`.
 */
export function fillTemplate(command: string, values: Values): string {
  const definitions = new Set<string>();
  const open: { readonly token: string; readonly isCode: boolean }[] = [];

  function reference(name: string): string {
    const value = values[name];
    const words = typeof value === "string" ? [value] : value.map((path) => /^[-@+]/.test(path) ? `./${path}` : path);
    if (open.at(-1)?.isCode) {
      // The inner shell reads plain words as they are, and the others from its environment.
      const inner = words.map((word, at) => {
        if (shellQuote(word) === word) return word;
        definitions.add(`export harness_${name}_${at}=${shellQuote(word)}`);
        return `"$harness_${name}_${at}"`;
      });
      definitions.add(`harness_${name}_code=${shellQuote(inner.join(" "))}`);
      return `\${harness_${name}_code}`;
    }
    const quoted = words.map(shellQuote).join(" ");
    definitions.add(typeof value === "string" ? `harness_${name}=${quoted}` : `set -- ${quoted}`);
    return typeof value === "string" ? `\${harness_${name}}` : "${@}";
  }

  function replace(token: string, name: string | undefined, at: number): string {
    const quote = open.at(-1)?.token;
    if (name !== undefined && Object.hasOwn(values, name)) {
      const word = reference(name);
      return quote === '"' ? word : quote === "'" ? `'"${word}"'` : `"${word}"`;
    }
    if (quote === "'") {
      if (token.endsWith("'")) open.pop();
    } else if (token === quote || (token === ")" && quote === "(")) open.pop();
    else if (token === "$(") open.push({ token: "(", isCode: false });
    else if (token === "`" || (quote !== '"' && ['"', "'", "("].includes(token))) {
      open.push({ token, isCode: INNER_SHELL.test(command.slice(0, at)) });
    }
    return token;
  }

  const body = command.replace(TOKEN, replace);
  return [...definitions, body].join("\n");
}
