import { scanText } from "./scan.ts";

/** The text with each secret replaced by its kind, such as `[redacted npm token]`. */
export function maskSecrets(text: string): string {
  let masked = "";
  let at = 0;
  for (const { kind, start, end } of scanText(text)) {
    masked += `${text.slice(at, start)}[redacted ${kind}]`;
    at = end;
  }
  return masked + text.slice(at);
}
