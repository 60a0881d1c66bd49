// Works out what the simplest sed and awk programs print. They are the usual way to turn a list into commands.

import { parseOptions } from "./options.ts";
import type { Call } from "./program.ts";
import { records, unescape } from "./text.ts";
import { isKnown, placeholder, spend } from "./trace.ts";

function eachLine({ step }: Call, change: (line: string) => string | undefined): string | undefined {
  if (!step.frame.stdin) return undefined;
  const lines = records(step.frame.stdin).map((line) => {
    const changed = change(line);
    spend(step.frame.trace, line.length + (changed?.length ?? 0));
    return changed;
  });
  return lines.includes(undefined) ? undefined : lines.map((line) => `${line}\n`).join("");
}

/** Handles a single `s` command that replaces plain text or the whole line, or adds to its start or end. */
export function sed(call: Call): string | undefined {
  const options = parseOptions(call.args, "e|expression=");
  const [script, more] = [...options.values("e"), ...options.operands];
  const [, , pattern, replacement, global] =
    /^s([/|#@])((?:(?!\1).)+)\1((?:\\.|(?!\1)[^\\])*)\1(g?)$/.exec(script?.text) ?? [];
  if (pattern === undefined || more || options.has("n", "i")) return undefined;
  const filled = (match: string): string =>
    replacement.replace(/\\(.)|&/g, (_, escaped = "1") => escaped === "1" ? match : escaped);
  return eachLine(call, (line) => {
    if (pattern === "^") return filled("") + line;
    if (pattern === "$") return line + filled("");
    if (/^\^?(?:\\?\()?\.\*(?:\\?\))?\$?$/.test(pattern)) return filled(line);
    if (!/^[\w /=-]+$/.test(pattern) || !isKnown(line)) return undefined;
    return line.replace(new RegExp(pattern, global), filled);
  });
}

/** Handles a single `print` of strings and fields. */
export function awk(call: Call): string | undefined {
  const printed = /^[^{]*\{\s*print((?:"(?:[^"\\]|\\.)*"|\$\w+\b|[ ,])+)(?:;\s*)?\}\s*$/.exec(call.args[0]?.text)?.[1];
  if (call.args.length !== 1 || !printed?.includes('"')) return undefined;
  return eachLine(call, (line) =>
    printed.replace(/"((?:[^"\\]|\\.)*)"|\$(\w+)|./g, (all, text, field) => {
      if (text !== undefined) return unescape(text.replaceAll('\\"', '"'));
      if (field === undefined) return all === "," ? " " : "";
      const value = field === "0" ? line : line.trim().split(/\s+/)[Number(field) - 1];
      return value ?? placeholder(call.trace, all, call.invocation);
    }));
}
