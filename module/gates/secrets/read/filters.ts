// What grep, sed, awk, cut and jq leave of a text. Whatever is not understood is taken to leave all of it.
import { isFields, tryParse } from "../../../core/json.ts";
import type { Options } from "../../../shell/options.ts";
import type { Word } from "../../../shell/types.ts";

export type Filter = (text: string) => string;

export const WHOLE: Filter = (text) => text;

const CLASSES: Readonly<Record<string, string>> = {
  space: "\\s",
  blank: " \\t",
  alpha: "A-Za-z",
  alnum: "A-Za-z0-9",
  upper: "A-Z",
  lower: "a-z",
  digit: "0-9",
};

/** A POSIX pattern as JavaScript's. Undefined for one that is invalid, or could take very long to match. */
function compile(pattern: string, isExtended: boolean, flags: string = ""): RegExp | undefined {
  const swapped = isExtended ? pattern : pattern.replace(/\\?[(){}|+?]/g, (sign) => sign[1] ?? `\\${sign}`);
  const source = swapped.replace(/\[:(\w+):\]/g, (_, name) => CLASSES[name] ?? "\\S");
  if (/\)[*+{]|\\K/.test(source) || source.split(/[*+]/).length > 5) return undefined;
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

/** Applies `change` to each line, and drops those for which it gives nothing. Very long lines stay as they are. */
function byLine(change: (line: string, number: number) => string | undefined): Filter {
  return (text) =>
    text.split("\n").flatMap((line, at) => line.length > 4000 ? line : change(line, at + 1) ?? []).join("\n");
}

export function grep(patterns: readonly Word[], options: Options, isExtended: boolean): Filter {
  const sources = patterns.map(({ text }) => options.has("F") ? RegExp.escape(text) : text);
  const flags = options.has("i") ? "gi" : "g";
  const regexes = sources.flatMap((source) => compile(source, isExtended || options.has("F"), flags) ?? []);
  if (options.has("f") || regexes.length < patterns.length || patterns.some(({ known }) => !known)) return WHOLE;
  if (options.has("o")) return byLine((line) => regexes.flatMap((regex) => line.match(regex) ?? []).join("\n"));
  const [before, after] = ["B", "A"].map((name) => Number((options.value(name) ?? options.value("C"))?.text) || 0);
  return (text) => {
    const lines = text.split("\n");
    const hits = lines.map((line) =>
      regexes.some((regex) => line.slice(0, 4000).search(regex) >= 0) !== options.has("v")
    );
    return lines.filter((_, at) => hits.slice(Math.max(0, at - after), at + before + 1).includes(true)).join("\n");
  };
}

/** An address, which is a range of lines or a pattern, and then `p`, `d` or a substitution. */
const SED_COMMAND =
  /[\s;]*(?:(\d+)(?:,(\d+|\$))?|\/((?:\\.|[^\\/])*)\/I?)?\s*(?:([pd])|s(.)((?:\\.|(?!\5)[^\\])*)\5((?:\\.|(?!\5)[^\\])*)\5([gIip]*))[\s;]*/gy;

export function sed(scripts: readonly Word[], options: Options): Filter {
  const script = scripts.map(({ text }) => text).join("\n");
  const commands = [...script.matchAll(SED_COMMAND)];
  if (options.has("f") || commands.map(([all]) => all).join("") !== script) return WHOLE;
  return byLine((line, number) => {
    let printed = "";
    for (const [, first, last = first, address, verb, , pattern, replacement, flags = ""] of commands) {
      if (first && (number < Number(first) || number > Number(last))) continue;
      if (address && compile(address, options.has("E"))?.test(line) === false) continue;
      if (verb === "d") return printed;
      const regex = pattern && compile(pattern, options.has("E"), flags.replace("p", "").toLowerCase());
      const prints = verb === "p" || flags.includes("p") && (!regex || line.search(regex) >= 0);
      if (regex) line = line.replace(regex, replacement.replace(/(?<!\\)&/g, "$$&").replace(/\\(\d)/g, "$$$1"));
      if (prints) printed += `${line}\n`;
    }
    return options.has("n") ? printed : printed + line;
  });
}

/** Understands a pattern, an action that prints fields, or both. */
export function awk(script: string, separator: string | undefined): Filter {
  const [, not, pattern = "", action] = /^\s*(?:(!?)\/((?:\\.|[^\\/])*)\/)?\s*([^]*)$/.exec(script)!;
  const regex = /^(?:\{[^{}]*\}\s*)?$/.test(action) ? compile(pattern, true) : undefined;
  const code = action.replace(/"(?:\\.|[^\\"])*"|length\([^()]*\)/g, '""');
  const shown = (code.match(/\bprint[^;}]*/g) ?? []).join(" ");
  const isWhole = shown === "" && !/^\s*\{/.test(code) || /\bprint\s*(?:[;}]|$)|\}\s*1\s*$/.test(code) ||
    /\$(?![1-9])/.test(shown) || /[a-z]/.test(shown.replace(/printf?/g, ""));
  return byLine((line) => {
    if (regex && regex.test(line) === Boolean(not)) return undefined;
    const fields = line.trim().split(separator ?? /\s+/);
    return isWhole ? line : shown.replace(/\$(\d+)/g, (_, number) => fields[number - 1] ?? "");
  });
}

export function cut(options: Options): Filter {
  const list = (options.value("f") ?? options.value("c"))?.text ?? "";
  if (!/^[\d,-]+$/.test(list) || options.has("complement")) return WHOLE;
  const ranges = list.split(",").map((range) => range.split("-"));
  const isKept = (number: number): boolean =>
    ranges.some(([from, to = from]) => number >= Number(from) && number <= Number(to || Infinity));
  const joint = options.has("f") ? options.value("d")?.text ?? "\t" : "";
  return byLine((line) =>
    line.includes(joint) ? line.split(joint).filter((_, at) => isKept(at + 1)).join(joint) : line
  );
}

/** Understands a plain path such as `.a.b`, and queries that end in names or a count. */
export function jq(query: string): Filter {
  if (/(?:^|\|)\s*(?:keys\w*(?:\[\])?|length|type|empty|has\([^()]*\))\s*$/.test(query)) return () => "";
  if (!/^(?:\.\w+)+(?:\s*,\s*(?:\.\w+)+)*$/.test(query)) return WHOLE;
  return (text) => {
    const json = tryParse(text);
    const pick = (path: string): unknown =>
      path.trim().split(".").slice(1).reduce((value, key) => isFields(value) ? value[key] : undefined, json);
    return json === undefined ? text : JSON.stringify(query.split(",").map(pick), null, 1);
  };
}
