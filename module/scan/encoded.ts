// Secrets that are not written as plain text: binary key files, and base64 as in a Kubernetes Secret.
// deno-lint-ignore-file no-control-regex
import { isSecretEntry } from "./assignments.ts";
import { groupSpan, type Span } from "./span.ts";

/** These patterns read bytes that were decoded as UTF-8, where most bytes above 127 have become U+FFFD. */
const KEY_FILES = [
  // PKCS #12 with a bag for a key. A trust store has none.
  /^0[^]{1,4}\x02\x01\x030[^]*?H[^]{2}\r\x01\x0c\n\x01[\x01\x02]/,
  // A Java key store, JKS or JCEKS, with a protected key.
  /^[^]{2,4}\0\0\0[\x01\x02]\0\0[^]*?(?:\+\x06\x01\x04\x01\*\x02[\x11\x13]\x01|SealedObjectForKeyProtector)/,
  // DER: PKCS #8, an RSA key and an elliptic-curve key.
  /^0[^]{1,3}\x02\x01(?:\x000[\x05-\x15]\x06[\x03-\x09][*+]|\0\x02\uFFFD|\x01\x04[ 0B])/,
];

/** Whether the text is that of a binary file with a private key in it. */
export function isKeyFile(text: string): boolean {
  return KEY_FILES.some((pattern) => pattern.test(text));
}

const ENCODED = /[:=] {0,8}(?:[|>]-?\r?\n {1,40})?["']?([A-Za-z0-9+/]{11,60000}={0,2})(?=["']| *(?: #|\r?$))/dgm;
const NAME_BEFORE = /(?<=([\w.-]{1,80})["']? ?)/y;

/** Values in base64 that hold a secret. `scan` gives the kind of the first secret in a plain text. */
export function findEncoded(text: string, scan: (decoded: string) => string | undefined): Span[] {
  const isManifest = /^kind: ["']?Secret\b/m.test(text);
  const spans: Span[] = [];
  for (const match of text.matchAll(ENCODED)) {
    if (match[1].length % 4 !== 0 || !isManifest && match[1].length < 28) continue;
    const decoded = new TextDecoder().decode(Uint8Array.fromBase64(match[1].replace(/=+$/, "")));
    const isText = /^[ -~\t\r\n]+$/.test(decoded);
    NAME_BEFORE.lastIndex = match.index;
    const isNamed = isText && isManifest && isSecretEntry(NAME_BEFORE.exec(text)?.[1] ?? "", decoded.trim());
    const kind = isText || isKeyFile(decoded) ? scan(decoded) ?? (isNamed ? "secret" : undefined) : undefined;
    if (kind) spans.push(groupSpan(`${kind} in base64`, match, 1));
  }
  return spans;
}
