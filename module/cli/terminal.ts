import { withoutColour } from "../core/text.ts";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;

export type Colour = keyof typeof CODES;

/** `text` in colour on a terminal, and plain elsewhere. */
export function paint(colour: Colour, text: string): string {
  return Deno.stdout.isTerminal() && !Deno.noColor ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
}

/** Progress goes to stderr, so that stdout holds only the result. */
export function progress(text: string): void {
  console.error(text);
}

/** Asks a person at a terminal. Anywhere else the answer is `otherwise`. */
export function agrees(question: string, otherwise: boolean): boolean {
  return Deno.stdin.isTerminal() && Deno.stdout.isTerminal() ? confirm(question) : otherwise;
}

/** Rows with their columns lined up. */
export function table(rows: readonly (readonly string[])[], indent: string = ""): string {
  const width = (cell: string): number => withoutColour(cell).length;
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => widths[column] = Math.max(widths[column] ?? 0, width(cell)));
  const pad = (cell: string, column: number): string => cell + " ".repeat(widths[column] - width(cell));
  return rows.map((row) => `${indent}${row.map(pad).join("  ")}`.trimEnd()).join("\n");
}

/** A duration as people read it. */
export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
