// Expands a word of the syntax tree into arguments.

import type { Word as WordNode, WordPart } from "unbash";
import { cwdOf, lookUp, type Step } from "../state.ts";
import { placeholder, spend, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { substitute } from "./walk.ts";

/** A part of an expanded word, before field splitting. */
export interface Piece {
  readonly text: string;
  /** The result of an unquoted expansion, which is split into fields. */
  readonly splits?: boolean;
  readonly glob?: boolean;
  /** Starts a new field even in quotes, as each later element of "$@" does. */
  readonly breaks?: boolean;
}

const WILDCARD = /[*?]|\[[^[\]]+\]/;
/** The end of a glob of zsh: `*(.)`, which the parser takes for an extended glob, or what zsh.ts has marked with `#q`. */
const QUALIFIERS = /(?:@\(#q|([*?])\((?=[-./@^*:#NDFLmoO[]))([^|()]+)\)$/;
/** Stands for the nth part that is not plain text, while braces and tildes are worked out. */
const SLOT = /\uFDD2(\d+)\uFDD3/;

function template(parts: readonly WordPart[], slots: WordPart[]): string {
  return parts.map((part) => {
    if (part.type === "Literal") return part.text;
    if (part.type === "BraceExpansion") return part.parts ? `{${template(part.parts, slots)}}` : part.text;
    if (part.type === "Glob") {
      return part.parts && /[$`]/.test(part.text) ? `[${template(part.parts, slots)}]` : part.text;
    }
    return `\uFDD2${slots.push(part) - 1}\uFDD3`;
  }).join("");
}

function tilde(user: string, step: Step): string {
  const { trace } = step.frame;
  if (user === "") return lookUp(step, "HOME")?.words[0]?.text ?? trace.context.home;
  if (user === "+") return cwdOf(step) ?? placeholder(trace, "~+");
  if (user === "-") return lookUp(step, "OLDPWD")?.words[0]?.text ?? placeholder(trace, "~-");
  if (trace.context.home.endsWith(`/${user}`)) return trace.context.home;
  return user === "root" ? "/root" : `/home/${user}`;
}

function plainPiece(source: string): Piece {
  if (!source.includes("\\")) return { text: source, glob: WILDCARD.test(source) };
  return { text: source.replace(/\\\n|\\(.)/gs, "$1"), glob: WILDCARD.test(source.replace(/\\./gs, "")) };
}

/** The pieces of parts that stand in double quotes or a heredoc. */
export async function quotedPieces(parts: readonly WordPart[], step: Step, source: string = ""): Promise<Piece[]> {
  const pieces: Piece[][] = parts.length === 0 ? [[{ text: "" }]] : [];
  for (const part of parts) pieces.push(await partPieces(part, step, { quoted: true, source }));
  return pieces.flat();
}

/** Where a part stands: in quotes or not, and in which word. */
export interface Place {
  readonly quoted: boolean;
  readonly source: string;
}

async function partPieces(part: WordPart, step: Step, place: Place): Promise<Piece[]> {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [{ text: part.value }];
    case "DoubleQuoted":
    case "LocaleString":
      return quotedPieces(part.parts, step, place.source);
    case "SimpleExpansion":
    case "ParameterExpansion":
      return (await import("./parameter.ts")).parameterPieces(part, step, place);
    case "CommandExpansion":
    case "ProcessSubstitution":
      return [{ text: await substitute(part, step), splits: !place.quoted }];
    default:
      await (await import("./embedded.ts")).runEmbedded(part, step);
      if (part.type === "ArithmeticExpansion") return [{ text: placeholder(step.frame.trace, part.text) }];
      return [{ text: part.text, glob: !place.quoted }];
  }
}

async function templatePieces(text: string, step: Step, word: { slots: WordPart[]; source: string }): Promise<Piece[]> {
  const [home, assigned = "", user] = /^(\w+=)?~([+-]|[a-z_][\w.-]*|)(?=\/|$)/i.exec(text) ?? [""];
  const pieces: Piece[] = home ? [{ text: assigned + tilde(user, step) }] : [];
  for (const [at, chunk] of text.slice(home.length).split(SLOT).entries()) {
    if (at % 2 === 0) {
      if (chunk) pieces.push(plainPiece(chunk));
      continue;
    }
    const place = { quoted: false, source: word.source };
    for (const piece of await partPieces(word.slots[Number(chunk)], step, place)) pieces.push(piece);
  }
  return pieces;
}

/** Expands a word into pieces, without brace expansion. */
export function piecesOf(node: WordNode, step: Step): Promise<Piece[]> {
  const slots: WordPart[] = [];
  return templatePieces(node.parts ? template(node.parts, slots) : node.text, step, { slots, source: node.text });
}

function fields(pieces: readonly Piece[], step: Step): Word[] {
  const words: Word[] = [];
  let [text, glob, started] = ["", false, false];
  function finish(): void {
    if (started) words.push(toWord(text, glob));
    [text, glob, started] = ["", false, false];
  }
  for (const piece of pieces) {
    spend(step.frame.trace, piece.text.length + 10);
    if (piece.breaks) finish();
    const separators = piece.splits ? lookUp(step, "IFS")?.words[0]?.text ?? " \t\n" : "";
    spend(step.frame.trace, separators.length * 10);
    const chunks = separators ? piece.text.split(new RegExp(`[${RegExp.escape(separators)}]`)) : [piece.text];
    for (const [at, chunk] of chunks.entries()) {
      if (at > 0) finish();
      text += chunk;
      glob ||= Boolean(piece.glob || piece.splits && WILDCARD.test(chunk));
      started ||= chunk !== "" || !piece.splits;
    }
  }
  finish();
  return words;
}

/** The arguments that a word becomes. */
export async function expandWord(node: WordNode, step: Step): Promise<Word[]> {
  const [, star, qualifiers] = QUALIFIERS.exec(node.parts?.at(-1)?.type === "ExtendedGlob" ? node.text : "") ?? [];
  if (node.parts && qualifiers) {
    const glob = { type: "Literal", text: star ?? "", value: star ?? "", pos: node.pos, end: node.end } as const;
    const { qualified } = await import("./qualifiers.ts");
    const words = await expandWord({ ...node, parts: node.parts.with(-1, glob) }, step);
    return words.flatMap((word) => qualified(word, qualifiers));
  }
  const slots: WordPart[] = [];
  const whole = node.parts ? template(node.parts, slots) : node.text;
  const texts = /\{[^}]/.test(whole)
    ? (await import("./braces.ts")).expandBraces(whole, (size) => spend(step.frame.trace, size))
    : [whole];
  const words: Word[][] = [];
  for (const text of texts) words.push(fields(await templatePieces(text, step, { slots, source: node.text }), step));
  return words.flat();
}

export async function expandWords(nodes: readonly WordNode[], step: Step): Promise<Word[]> {
  const words: Word[][] = [];
  for (const node of nodes) words.push(await expandWord(node, step));
  return words.flat();
}

export function joinPieces(pieces: readonly Piece[], step: Step): string {
  for (const piece of pieces) spend(step.frame.trace, piece.text.length + 10);
  return pieces.map((piece) => piece.breaks ? ` ${piece.text}` : piece.text).join("");
}

/** The value of a word that is neither split nor matched against files, as in an assignment. */
export async function expandValue(node: WordNode, step: Step): Promise<Word> {
  const pieces = await piecesOf(node, step);
  // A loop's variable that stands for each match of a pattern still does so when it is copied.
  return toWord(joinPieces(pieces, step), node.text.includes("$") && pieces.some((piece) => piece.glob));
}
