// Finds the stretches of a text that are long and varied enough to hold a credential, so that a scan skips the rest.

/** The length of the shortest credential in formats.ts. */
const SHORTEST = 20;

/** By character code: 1 for a small letter or a sign, 2 for a capital, 4 for a digit, and 0 if no credential has it. */
const WEIGHTS = new Uint16Array(128);
for (const each of "abcdefghijklmnopqrstuvwxyz_+/=.~$:-") WEIGHTS[each.charCodeAt(0)] = 1;
WEIGHTS.fill(2, 65, 91).fill(4, 48, 58);

function weightAt(text: string, at: number): number {
  const code = text.charCodeAt(at);
  return code < 128 ? WEIGHTS[code] : 0;
}

/** Visits each long, unbroken run of such characters that has a digit or three capitals. */
export function forEachRun(text: string, visit: (start: number, end: number) => void): void {
  for (let probe = SHORTEST - 1; probe < text.length;) {
    let start = probe + 1;
    let weight = 0;
    for (let next; start > 0 && (next = weightAt(text, start - 1)) > 0; start--) weight += next;
    if (probe - start + 1 < SHORTEST) {
      probe = start + SHORTEST - 1;
      continue;
    }
    let end = probe + 1;
    for (let next; end < text.length && (next = weightAt(text, end)) > 0; end++) weight += next;
    if (weight - (end - start) >= 3) visit(start, end);
    probe = end + SHORTEST;
  }
}
