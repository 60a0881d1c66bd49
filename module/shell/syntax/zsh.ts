// Respells the forms that only zsh has as bash, at the places where the parser stumbles or misreads them. The parser
// says where those are, so quoted text and heredocs stay as they are.

import { forEachChild, type ParsedScript, type SyntaxNode } from "unbash";

/** Replaces the source from `start` up to `end`. */
interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The index after the bracket that closes the one at `start`, or 0 when none does. */
function afterClosing(source: string, start: number): number {
  const [open, close] = source[start] === "(" ? "()" : "{}";
  for (let [at, depth] = [start, 0]; at < source.length; at++) {
    depth += source[at] === open ? 1 : source[at] === close ? -1 : 0;
    if (depth === 0) return at + 1;
  }
  return 0;
}

/** Mends a parenthesis that bash has no use for. */
function atParenthesis(source: string, start: number): Edit | undefined {
  const end = afterClosing(source, start);
  if (end === 0) return undefined;
  const [before, inner] = [source.slice(Math.max(0, start - 100), start), source.slice(start + 1, end - 1)];
  const loop = /\bfor(?:each)? +(\w+) +$/.exec(before);
  if (loop) {
    const text = `for ${loop[1]} in ${inner}${/^ *[;\n]/.test(source.slice(end)) ? "" : ";"}`;
    return { start: start - loop[0].length, end, text };
  }
  const brace = end + source.slice(end).search(/\S/);
  const bodyEnd = inner === "" && source[brace] === "{" ? afterClosing(source, brace) : 0;
  if (bodyEnd > 0) {
    return { start, end: bodyEnd, text: `anonymous() ${source.slice(brace, bodyEnd - 1)}\n}; anonymous` };
  }
  if (/\s=$/.test(before)) return { start: start - 1, end: start, text: "<" };
  if (/^[^\s()|]*(?:\|[^\s()|]*)+$/.test(inner)) return { start, end, text: `{${inner.replaceAll("|", ",")}}` };
  // expand.ts takes an extended glob that starts with `#q` for a list of qualifiers.
  const isQualifier = /[^\s;&|(]$/.test(before) && /^\S+$/.test(inner) && /^(?:$|[\s;&|)])/.test(source.slice(end));
  return isQualifier ? { start, end, text: `@(#q${inner.replace(/^#q/, "")})` } : undefined;
}

/** Mends a node that the parser has read as something else. */
function atNode(source: string, node: SyntaxNode, lacksBrace: boolean): Edit | undefined {
  const { pos: start } = node;
  function replace(pattern: RegExp, text: (match: RegExpExecArray) => string): Edit | undefined {
    const match = pattern.exec(source.slice(start, start + 2000));
    return match ? { start, end: start + match[0].length, text: text(match) } : undefined;
  }
  if (node.type === "Redirect") {
    return replace(/^([\d&]?>>?)!(?= )/, ([, operator]) => operator) ?? replace(/^<\d*-\d*>/, () => "[0-9]*");
  }
  if (node.type === "Word" && lacksBrace) {
    return replace(/^\}(?: +always\b|(?=$|[\s;&|]))/, ([all]) => all === "}" ? "\n}" : "\n};");
  }
  if (node.type === "SimpleExpansion") {
    return replace(/^\$(\w+)((?::[htreA])+)(?=$|[\s/";)])/, ([, name, modifiers]) => `\${${name}${modifiers}}`) ??
      replace(/^\$([a-z_]\w*)\[([1-9]\d*)\]/i, ([, name, index]) => `\${${name}[${Number(index) - 1}]}`);
  }
  if (node.type !== "ParameterExpansion") return undefined;
  // These flags only split, sort or glob a value, as an unquoted expansion in bash may.
  const inner = /^\$\{(?:[=~^]+|\([@f0zuoOn]+\))(?:(\w+)|"?(\$\(.*\))"?)\}$/s.exec(node.text);
  return inner ? { start, end: node.end, text: inner[2] ?? `\${${inner[1]}[@]}` } : undefined;
}

/** The source with its first zsh form respelt, or undefined when it has none. */
export function respellZsh(source: string, script: ParsedScript): string | undefined {
  const errors = script.errors ?? [];
  const parenthesis = errors.flatMap(({ pos }) => [pos, pos - 1]).find((at) => source[at] === "(");
  let edit = parenthesis === undefined ? undefined : atParenthesis(source, parenthesis);
  const lacksBrace = errors.some(({ message }) => message.startsWith("expected '}'"));
  function visit(node: SyntaxNode): void {
    edit ??= atNode(source, node, lacksBrace);
    // A substitution in backticks has positions of its own.
    if (!edit && !("text" in node && node.text.startsWith("`"))) forEachChild(node, visit);
  }
  script.commands.forEach(visit);
  return edit && source.slice(0, edit.start) + edit.text + source.slice(edit.end);
}
