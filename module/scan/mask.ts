import { findPasswords } from "./passwords.ts";
import { scanText } from "./scan.ts";
import type { Span } from "./span.ts";

/** The text with each secret replaced by its kind, such as `[redacted npm token]`. `known` lists more secrets. */
export function maskSecrets(text: string, known: readonly Span[] = []): string {
  const spans = [...scanText(text), ...known, ...findPasswords(text)].sort((a, b) => a.start - b.start);
  let masked = "";
  let at = 0;
  for (const { kind, start, end } of spans) {
    if (start >= at) masked += `${text.slice(at, start)}[redacted ${kind}]`;
    at = Math.max(at, end);
  }
  return masked + text.slice(at);
}
