// Changes to a settings.json, each recorded so that it can be taken back exactly.
import { getNodeValue, type Node, stripComments } from "jsonc-parser";
import { append, errorAt, nodeAt, parseObject, removeNode, replaceNode, sourceOf } from "./json_text.ts";

/** A key that must have a value, or a list that must hold one. */
export interface Setting {
  readonly path: readonly string[];
  readonly value: unknown;
  readonly inList?: boolean;
}

export type Change =
  /** `{}` was added to a file that was blank, or had only comments, or (without `blank`) did not exist. */
  | { readonly kind: "started"; readonly blank?: string }
  /** `emptyParent` is how the object or list was written when this became its first member. */
  | Setting & { readonly kind: "added"; readonly emptyParent?: string }
  | Setting & { readonly kind: "replaced"; readonly previous: string };

export interface Edited {
  readonly text: string;
  readonly changes: readonly Change[];
}

export function readSettings(text: string | undefined, file: string): Record<string, unknown> {
  return isBlank(text) ? {} : getNodeValue(parseObject(text!, file));
}

/** Adds the settings to a file's text, and leaves the rest of the text as it is. */
export function applySettings(original: string | undefined, settings: readonly Setting[], file: string): Edited {
  const changes: Change[] = isBlank(original) ? [{ kind: "started", blank: original }] : [];
  let text = isBlank(original) ? withEmptyObject(original) : original!;

  // Checked first, so that a complaint names a line of the user's own text.
  const root = parseObject(text, file);
  const steps = settings.flatMap(withParents);
  for (const { path, type } of steps) {
    const node = nodeAt(root, path);
    if (type && node && node.type !== type) {
      throw errorAt(text, node.offset, `"${path.join(".")}" must be an ${type}`, file);
    }
  }

  for (const { type, ...setting } of steps) {
    const root = parseObject(text, file);
    const node = nodeAt(root, setting.path);
    if (type ? node : find(root, setting)) continue;
    if (node && !setting.inList) {
      changes.push({ kind: "replaced", ...setting, previous: sourceOf(text, node) });
      text = replaceNode(text, node, JSON.stringify(setting.value));
    } else {
      const parent = parentOf(root, setting)!;
      changes.push({ kind: "added", ...setting, emptyParent: emptySource(text, parent) });
      text = append(text, parent, setting.value, setting.inList ? undefined : setting.path.at(-1));
    }
  }
  return { text, changes };
}

/** Undoes the changes, but none that the user has since built on. Undefined means that the file should go. */
export function revertChanges(
  original: string | undefined,
  changes: readonly Change[],
  file: string,
): string | undefined {
  if (isBlank(original)) return original;
  let text = original!;
  for (const change of changes.toReversed()) {
    if (change.kind === "started") {
      if (text === withEmptyObject(change.blank)) return change.blank;
      continue;
    }
    const node = find(parseObject(text, file), change);
    if (!node || (node.children?.length === 0 && !emptySource(text, node))) continue;
    if (change.kind === "replaced") {
      text = replaceNode(text, node, change.previous);
      continue;
    }
    text = removeNode(text, node);
    const parent = parentOf(parseObject(text, file), change)!;
    if (change.emptyParent && emptySource(text, parent)) text = replaceNode(text, parent, change.emptyParent);
  }
  return text;
}

/** Expands a setting into one step for each object or list on its path, and then the setting itself. */
function withParents(setting: Setting): (Setting & { readonly type?: "object" | "array" })[] {
  const objects = setting.path.slice(1).map((_, end) => ({
    path: setting.path.slice(0, end + 1),
    value: {},
    type: "object" as const,
  }));
  return [...objects, ...setting.inList ? [{ path: setting.path, value: [], type: "array" as const }] : [], setting];
}

function find(root: Node, { path, value, inList }: Setting): Node | undefined {
  const node = nodeAt(root, path);
  const candidates = !node ? [] : !inList ? [node] : node.type === "array" ? node.children! : [];
  return candidates.findLast((each) => JSON.stringify(getNodeValue(each)) === JSON.stringify(value));
}

function parentOf(root: Node, { path, inList }: Setting): Node | undefined {
  return nodeAt(root, inList ? path : path.slice(0, -1));
}

/** The source of an object or list that holds nothing, not even a comment. */
function emptySource(text: string, node: Node): string | undefined {
  return /^[[{]\s*[\]}]$/.exec(sourceOf(text, node))?.[0];
}

function isBlank(text: string = ""): boolean {
  return stripComments(text).trim() === "";
}

function withEmptyObject(blank: string = ""): string {
  const eol = blank.includes("\r\n") ? "\r\n" : "\n";
  return `${blank}${/(?:^\uFEFF?|\n)$/.test(blank) ? "" : eol}{}${eol}`;
}
