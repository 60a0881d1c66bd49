// Edits to JSON text that touch nothing else. jsonc-parser's own `modify` reformats the lines around a change.
import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { UsageError } from "../../core/verb.ts";
import { excerpt } from "../../core/text.ts";

const MAX_DEPTH = 100;

/** The root object. Comments and trailing commas are allowed; anything else that is wrong throws, with its line. */
export function parseObject(text: string, file: string): Node {
  const source = withoutBom(text);
  let depth = 0;
  const open = (offset: number): void => {
    if (++depth > MAX_DEPTH) throw errorAt(text, offset, `it nests more than ${MAX_DEPTH} levels deep`, file);
  };
  const close = (): number => depth--;
  visit(source, { onObjectBegin: open, onArrayBegin: open, onObjectEnd: close, onArrayEnd: close });

  const errors: ParseError[] = [];
  const root = parseTree(source, errors, { allowTrailingComma: true });
  if (errors.length > 0) {
    const [{ error, offset, length }] = errors;
    const problem = printParseErrorCode(error).replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
    const place = length > 0 ? JSON.stringify(excerpt(text.slice(offset, offset + length), 12)) : "the end";
    throw errorAt(text, offset, `it is not valid JSON (${problem} at ${place})`, file);
  }
  if (root?.type !== "object") throw errorAt(text, root?.offset ?? 0, "it must hold a JSON object", file);
  return root;
}

export function errorAt(text: string, offset: number, problem: string, file: string): UsageError {
  return new UsageError(`${file}:${lineAt(text, offset)}: ${problem}. Nothing was changed.`);
}

/** The line of the first comment or trailing comma, which strict JSON forbids. */
export function firstNonJsonLine(text: string): number | undefined {
  const errors: ParseError[] = [];
  parseTree(withoutBom(text), errors, { disallowComments: true });
  return errors.length > 0 ? lineAt(text, errors[0].offset) : undefined;
}

/** Of two keys with one name the last counts, as in `JSON.parse`. */
export function nodeAt(root: Node, path: readonly string[]): Node | undefined {
  return path.reduce<Node | undefined>(
    (node, key) =>
      node?.type === "object"
        ? node.children!.findLast((pair) => pair.children![0].value === key)?.children?.[1]
        : undefined,
    root,
  );
}

export function sourceOf(text: string, node: Node): string {
  return text.slice(node.offset, endOf(node));
}

export function replaceNode(text: string, node: Node, source: string): string {
  return splice(text, node.offset, endOf(node), source);
}

/** Adds a last member to an object (with `key`) or an array, laid out like its neighbours. */
export function append(text: string, parent: Node, value: unknown, key?: string): string {
  const eol = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const unit = /[\r\n]([ \t]+)"/.exec(text)?.[1] ?? "  ";
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const last = parent.children!.at(-1);
  const close = endOf(parent) - 1;
  const trailingComma = last && commaAfter(text, last) !== undefined;

  const holdsText = text.slice(parent.offset + 1, close).trim() !== "";
  if (!spansLines(text, parent) && (holdsText || (parent.parent && !spansLines(text, containerOf(parent))))) {
    const at = last ? endOf(last) : parent.offset + 1;
    return splice(text, at, at, `${last ? ", " : ""}${label}${JSON.stringify(value)}`);
  }

  const outer = indentAt(text, parent.offset);
  const indent = last && lineAt(text, last.offset) > lineAt(text, parent.offset)
    ? indentAt(text, last.offset)
    : outer + unit;
  const member = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", eol + indent);
  // The member goes after every comment, so that each stays beside what it describes.
  const content = text.slice(0, close).trimEnd().length;
  const lineEnd = text.slice(content, close).search(/[\r\n]/);
  const at = content + Math.max(0, lineEnd);
  const added = splice(text, at, at, `${member}${trailingComma ? "," : ""}${last || lineEnd >= 0 ? "" : eol + outer}`);
  return last && !trailingComma ? splice(added, endOf(last), endOf(last), ",") : added;
}

/** Takes out a value, with its key, its comma and the space before it. It is the inverse of `append`. */
export function removeNode(text: string, value: Node): string {
  const member = value.parent!.type === "property" ? value.parent! : value;
  const siblings = member.parent!.children!;
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = commaAfter(text, member);
  const comma = ownComma ?? (previous && commaAfter(text, previous));

  const content = text.slice(0, member.offset).trimEnd().length;
  const gap = text.slice(content, member.offset);
  // A line break must stay when something follows on this line, or a comment before it would swallow that.
  const endsLine = /^,?[ \t]*[\r\n]/.test(text.slice(endOf(member)));
  const keepsGap = /[\r\n]/.test(gap) && !endsLine && /\/\/[^\r\n]*$/.test(text.slice(0, content));
  const start = keepsGap ? member.offset : content + Math.max(0, gap.search(/(?:\r\n|\r|\n)[ \t]*$/));
  const cuts = [[start, endOf(member)], ...comma === undefined ? [] : [[comma, comma + 1]]];
  return cuts.sort(([a], [b]) => b - a).reduce((rest, [from, to]) => splice(rest, from, to, ""), text);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function containerOf(node: Node): Node {
  return node.parent!.type === "property" ? node.parent!.parent! : node.parent!;
}

function spansLines(text: string, node: Node): boolean {
  return /[\r\n]/.test(sourceOf(text, node));
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(0, offset).split(/[\r\n]/).at(-1)!)![0];
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n|\r|\n/).length;
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

/** Replaces a BOM with a space, which keeps every offset. */
function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, " ");
}

function splice(text: string, from: number, to: number, inserted: string): string {
  return text.slice(0, from) + inserted + text.slice(to);
}
