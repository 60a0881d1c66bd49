// Changes to a settings.json, each recorded so that it can be taken back exactly.
import { getNodeValue, type Node, stripComments } from "jsonc-parser";
import { append, mistakeAt, nodeAt, parseObject, removeNode, replaceNode, sourceOf } from "./json_text.ts";

/** A key that must have a value, or a list that must hold one. */
export interface Wish {
  readonly path: readonly string[];
  readonly value: unknown;
  readonly inList?: boolean;
}

export type Change =
  /** `{}` was added to a file that was blank, or had only comments, or (without `blank`) did not exist. */
  | { readonly kind: "started"; readonly blank?: string }
  /** `emptyParent` is how the object or list was written when this became its first member. */
  | Wish & { readonly kind: "added"; readonly emptyParent?: string }
  | Wish & { readonly kind: "replaced"; readonly previous: string };

export interface Edited {
  readonly text: string;
  readonly changes: readonly Change[];
}

export function readSettings(text: string | undefined, file: string): Record<string, unknown> {
  return isBlank(text) ? {} : getNodeValue(parseObject(text!, file));
}

export function grant(original: string | undefined, wishes: readonly Wish[], file: string): Edited {
  const changes: Change[] = isBlank(original) ? [{ kind: "started", blank: original }] : [];
  let text = isBlank(original) ? started(original) : original!;

  // Checked first, so that a complaint names a line of the user's own text.
  const root = parseObject(text, file);
  const steps = wishes.flatMap(withParents);
  for (const { path, type } of steps) {
    const node = nodeAt(root, path);
    if (type && node && node.type !== type) {
      throw mistakeAt(text, node.offset, `"${path.join(".")}" must be an ${type}`, file);
    }
  }

  for (const { type, ...wish } of steps) {
    const root = parseObject(text, file);
    const node = nodeAt(root, wish.path);
    if (type ? node : find(root, wish)) continue;
    if (node && !wish.inList) {
      changes.push({ kind: "replaced", ...wish, previous: sourceOf(text, node) });
      text = replaceNode(text, node, JSON.stringify(wish.value));
    } else {
      const parent = parentOf(root, wish)!;
      changes.push({ kind: "added", ...wish, emptyParent: bareSource(text, parent) });
      text = append(text, parent, wish.value, wish.inList ? undefined : wish.path.at(-1));
    }
  }
  return { text, changes };
}

/** Undoes the changes, but none that the user has since built on. Undefined means that the file should go. */
export function revoke(original: string | undefined, changes: readonly Change[], file: string): string | undefined {
  if (isBlank(original)) return original;
  let text = original!;
  for (const change of changes.toReversed()) {
    if (change.kind === "started") {
      if (text === started(change.blank)) return change.blank;
      continue;
    }
    const node = find(parseObject(text, file), change);
    if (!node || (node.children?.length === 0 && !bareSource(text, node))) continue;
    if (change.kind === "replaced") {
      text = replaceNode(text, node, change.previous);
      continue;
    }
    text = removeNode(text, node);
    const parent = parentOf(parseObject(text, file), change)!;
    if (change.emptyParent && bareSource(text, parent)) text = replaceNode(text, parent, change.emptyParent);
  }
  return text;
}

/** The wish, after one for each object or list on the way to it. */
function withParents(wish: Wish): (Wish & { readonly type?: "object" | "array" })[] {
  const objects = wish.path.slice(1).map((_, end) => ({
    path: wish.path.slice(0, end + 1),
    value: {},
    type: "object" as const,
  }));
  return [...objects, ...wish.inList ? [{ path: wish.path, value: [], type: "array" as const }] : [], wish];
}

function find(root: Node, { path, value, inList }: Wish): Node | undefined {
  const node = nodeAt(root, path);
  const candidates = !node ? [] : !inList ? [node] : node.type === "array" ? node.children! : [];
  return candidates.findLast((each) => JSON.stringify(getNodeValue(each)) === JSON.stringify(value));
}

function parentOf(root: Node, { path, inList }: Wish): Node | undefined {
  return nodeAt(root, inList ? path : path.slice(0, -1));
}

/** The source of an object or list that holds nothing, not even a comment. */
function bareSource(text: string, node: Node): string | undefined {
  return /^[[{]\s*[\]}]$/.exec(sourceOf(text, node))?.[0];
}

function isBlank(text: string = ""): boolean {
  return stripComments(text).trim() === "";
}

function started(blank: string = ""): string {
  const eol = blank.includes("\r\n") ? "\r\n" : "\n";
  return `${blank}${/(?:^\uFEFF?|\n)$/.test(blank) ? "" : eol}{}${eol}`;
}
