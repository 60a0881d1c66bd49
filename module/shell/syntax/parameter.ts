// Expands `$name` and `${name…}`.

import type { ParameterExpansionPart, ParameterOperation, SimpleExpansionPart } from "unbash";
import { basename, dirname } from "../../core/paths.ts";
import { ARGUMENTS, bind, cwdOf, deeper, lookUp, pathOf, type Step } from "../state.ts";
import { isKnown, placeholder, solePlaceholder, spend, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { expandValue, joinPieces, type Piece, piecesOf, type Place } from "./expand.ts";

/** Past these sizes a pattern could take too long to match, and its result counts as unknown. */
const MAX_MATCHED_LENGTH = 300;
const MAX_STARS = 2;

/** Words in which an empty `$TMPDIR` would turn a scratch path into the root or one of its usual folders. */
const HARMFUL_WITHOUT_TMPDIR =
  /TMPDIR\}?"?\/"?(?:$|[*.]|(?:bin|boot|dev|etc|home|lib|opt|root|sbin|srv|usr|var|Users)(?:$|["/]))/;

/** The elements of a parameter, or undefined when the line does not show them. */
function elementsOf(name: string, step: Step): readonly Word[] | undefined {
  const { context } = step.frame.trace;
  if (/^(?:[1-9]\d*|[@*#])$/.test(name)) {
    const all = lookUp(step, ARGUMENTS)?.words;
    if (name === "#") return all && [toWord(String(all.length))];
    return /\d/.test(name) ? all?.slice(Number(name) - 1, Number(name)) : all;
  }
  const bound = lookUp(step, name)?.words;
  if (bound) return bound;
  if (name === "TMPDIR") return context.tmpdir ? [toWord(context.tmpdir)] : [];
  const text = name === "HOME" ? context.home : name === "PWD" ? cwdOf(step) : name === "IFS" ? " \t\n" : undefined;
  return text === undefined ? undefined : [toWord(text)];
}

/** The source of a regular expression for a shell pattern. */
function patternSource(pattern: string): string {
  return pattern.replace(
    /\\(.)|\[([!^]?)(\w(?:[\w.]|-(?=\]))*|(?:[a-z]-z|[A-Z]-Z|0-9)+|[/._ -]+)\]|\*+|./gs,
    (all, escaped, not, set) => {
      if (set) return `[${not ? "^" : ""}${set.replace(/-(?![zZ9])/g, "\\-")}]`;
      return all[0] === "*" ? ".*" : all === "?" ? "." : RegExp.escape(escaped ?? all);
    },
  );
}

async function patternOf(
  operand: ParameterOperation & { type: "Remove" | "Replace" },
  step: Step,
): Promise<string | undefined> {
  const pieces = await piecesOf(operand.type === "Remove" ? operand.operand : operand.pattern, step);
  const source = pieces.map((piece) =>
    piece.glob || piece.splits ? patternSource(piece.text) : RegExp.escape(piece.text)
  )
    .join("");
  return pieces.every((piece) => isKnown(piece.text)) && source.split(".*").length <= MAX_STARS + 1
    ? source
    : undefined;
}

function remove(text: string, operator: string, pattern: string): string {
  if (operator === "%") return new RegExp(`^(.*)${pattern}$`, "s").exec(text)?.[1] ?? text;
  if (operator === "%%") return text.replace(new RegExp(`${pattern}$`, "s"), "");
  return text.replace(new RegExp(`^${operator === "#" ? pattern.replaceAll(".*", ".*?") : pattern}`, "s"), "");
}

/** The modifiers of zsh in `${path:A:h}`, which the parser takes for a slice. */
const MODIFIERS = /^[htreaAP](?::[htreaAP])*$/;

function modifiersOf({ offset, length }: ParameterOperation & { type: "Slice" }): string {
  return length ? `${offset.text}:${length.text}` : offset.text;
}

function modify(path: string, letter: string, step: Step): string {
  if (letter === "h" || letter === "t") return (letter === "h" ? dirname : basename)(path.replace(/(?<=.)\/$/, ""));
  const extension = /\.[^./]*$/.exec(path)?.[0] ?? "";
  if (letter === "r") return path.slice(0, path.length - extension.length);
  return letter === "e" ? extension.slice(1) : pathOf(cwdOf(step), toWord(path)) ?? path;
}

/** The elements after an operator that edits them, or undefined when the result cannot be known. */
async function edit(
  words: readonly Word[] | undefined,
  operation: ParameterOperation,
  step: Step,
  many: boolean,
): Promise<readonly Word[] | undefined> {
  let change: (text: string) => string;
  if (operation.type === "Remove" || operation.type === "Replace") {
    const pattern = await patternOf(operation, step);
    const replacement = operation.type === "Replace" ? (await expandValue(operation.replacement, step)).text : "";
    if (pattern === undefined || words?.some((word) => word.text.length > MAX_MATCHED_LENGTH)) return undefined;
    // `${path%/}` names the same file, so the word keeps its `listedBy`.
    if (operation.operator === "%" && pattern === "\\/" && words?.every((word) => !word.known)) return words;
    const { operator } = operation;
    const anchored = `${operator === "/#" ? "^" : ""}${pattern}${operator === "/%" ? "$" : ""}`;
    change = (text) => {
      spend(step.frame.trace, text.length ** pattern.split(".*").length / 20 + replacement.length * text.length);
      if (operation.type === "Remove") return remove(text, operator, pattern);
      return anchored ? text.replace(new RegExp(anchored, operator === "//" ? "gs" : "s"), () => replacement) : text;
    };
  } else if (operation.type === "Slice" && MODIFIERS.test(modifiersOf(operation))) {
    change = (text) => modifiersOf(operation).split(":").reduce((path, letter) => modify(path, letter, step), text);
  } else if (operation.type === "Slice") {
    const offset = Number((await expandValue(operation.offset, step)).text);
    const length = operation.length && Number((await expandValue(operation.length, step)).text);
    if (Number.isNaN(offset) || Number.isNaN(length)) return undefined;
    if (many) return words?.slice(offset).slice(0, length);
    change = (text) => text.slice(offset).slice(0, length);
  } else if (operation.type === "CaseModification" && !operation.operand) {
    const { operator } = operation;
    change = (text) =>
      text.replace(
        operator.length === 1 ? /^./ : /.+/s,
        (part) => operator[0] === "^" ? part.toUpperCase() : part.toLowerCase(),
      );
  } else return undefined;
  return words?.every((word) => word.known) ? words.map((word) => toWord(change(word.text), word.glob)) : undefined;
}

function toPieces(words: readonly Word[], quoted: boolean, separate: boolean): Piece[] {
  const glob = words.some((word) => word.glob);
  if (!separate) return [{ text: words.map((word) => word.text).join(" "), splits: !quoted, glob }];
  return words.map(({ text, glob }, at) => ({ text, glob, splits: !quoted, breaks: at > 0 }));
}

/** The pieces of the operand of `:-`, `:=` or `:+`, or undefined when the parameter's own value stands. */
async function fallback(
  part: ParameterExpansionPart,
  words: readonly Word[] | undefined,
  step: Step,
): Promise<Piece[] | undefined> {
  if (part.operation?.type !== "Default") return undefined;
  const { operator, operand } = part.operation;
  if (operator.endsWith("?")) {
    await piecesOf(operand, { ...step, frame: deeper(step.frame) });
    return undefined;
  }
  const text = words?.map((word) => word.text).join("");
  const missing = text === undefined || operator[0] === ":" && solePlaceholder(step.frame.trace, text)
    ? step.choose(`<missing> ${part.parameter}`, [true, false])
    : words?.length === 0 || operator[0] === ":" && text === "";
  if (operator.endsWith("+") ? missing : !missing) {
    return operator.endsWith("+") ? [{ text: "", splits: true }] : undefined;
  }
  const inner: Step = { ...step, frame: deeper(step.frame) };
  const pieces = await piecesOf(operand, inner);
  step.state = inner.state;
  if (operator.endsWith("=")) bind(step, part.parameter, [toWord(joinPieces(pieces, step))]);
  return /["']/.test(operand.text) ? pieces : pieces.map((piece) => ({ ...piece, splits: true }));
}

export async function parameterPieces(
  part: SimpleExpansionPart | ParameterExpansionPart,
  step: Step,
  { quoted, source }: Place,
): Promise<Piece[]> {
  const { trace } = step.frame;
  const full = part.type === "ParameterExpansion" ? part : undefined;
  let name = full?.parameter ?? part.text.slice(1);
  if (full?.prefix === "!") name = full.index ? "" : elementsOf(name, step)?.[0]?.text ?? "";
  const index = full?.index && (await expandValue(full.index, step)).text;
  let words = elementsOf(name, step);
  let spread = [name, index].find((mark) => mark === "@" || mark === "*");
  // In zsh an array's name stands for all its elements, and they count from 1.
  const mayBeZsh = trace.context.mayBeZsh && !trace.script && !step.frame.via.includes("bash");
  const isZsh = mayBeZsh && !spread && (words?.length ?? 0) > 1 && step.choose("<zsh>", [false, true]);
  if (isZsh && index === undefined) spread = "*";
  if (!spread && words) {
    const at = Number(index ?? 0) - (isZsh && Number(index) > 0 ? 1 : 0);
    words = Number.isNaN(at) ? words.length > 0 ? [step.choose(part, words)] : undefined : words.slice(at).slice(0, 1);
  }
  // A host may set TMPDIR for its shell alone, so an unset one is taken as empty only where that does harm.
  const lacksTmpdir = name === "TMPDIR" && words?.length === 0 && !step.state.bindings.has(name);
  if (lacksTmpdir && !HARMFUL_WITHOUT_TMPDIR.test(source) && full?.operation?.type !== "Default") {
    words = [toWord("/tmp")];
  }
  const operand = full && await fallback(full, words, step);
  if (operand) return quoted ? [{ text: "" }, ...operand.map(({ text, breaks }) => ({ text, breaks }))] : operand;
  if (full?.operation && full.operation.type !== "Default") {
    const all = words && spread === name && full.operation.type === "Slice" ? [toWord(""), ...words] : words;
    words = await edit(all, full.operation, step, spread !== undefined);
  }
  if (full?.prefix === "#") {
    words = words?.every((word) => word.known)
      ? [toWord(String(spread ? words.length : words[0]?.text.length ?? 0))]
      : undefined;
  }
  if (!words) return [{ text: placeholder(trace, part.text) }];
  // An unknown value is shown as this expansion, such as `$dir`, rather than as what was assigned to it.
  const only = words.length === 1 ? solePlaceholder(trace, words[0].text) : undefined;
  if (only) return [{ text: placeholder(trace, part.text, only.listedBy) }];
  spend(trace, words.length * 10);
  return toPieces(words, quoted, spread === "@" || spread === "*" && !quoted);
}
