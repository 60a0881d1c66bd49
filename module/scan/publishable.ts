// Keys that are made to be shipped in a web page or an app. Some show it themselves, others by their neighbours.
import type { Span } from "./span.ts";

const PUBLIC_VALUE =
  /^(?:pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|(?:0x[a-f0-9]{40}|pub[a-f0-9]{32}|6L[\w-]{6}AAAA[\w-]{28})$|(?:appl|goog)_|public-token-|NRJS-)/i;
const FIREBASE =
  /auth_?Domain|\.firebaseapp\.com|messaging_?Sender_?Id|mobilesdk_app_id|"current_key"|GCM_SENDER_ID|\b1:\d{6,14}:(?:web|ios|android):/i;
/** How many characters before and after a key count as its neighbours. */
const NEAR = 300;

export function isPublicValue(value: string): boolean {
  return PUBLIC_VALUE.test(value);
}

/** Whether the finding is the key of a Firebase app, the search key of a documentation site, or a Sealed Secret. */
export function isInPublicConfig(text: string, { kind, start, end }: Span): boolean {
  const before = text.slice(Math.max(0, start - NEAR), start);
  const near = before + text.slice(end, end + NEAR);
  const name = before.slice(-40);
  if (kind === "Google API key") {
    return (FIREBASE.test(near) || /firebase\w*key\W*$/i.test(name)) &&
      /(?:\bapi_?key|firebase\w*key|current_key)(?:\W|key>|string>)*$/i.test(name);
  }
  if (/^\s*encryptedData:/m.test(before) && text.startsWith("Ag", start)) return true;
  return end - start === 32 && /\bapi_?key\W*$/i.test(name) && /index_?name/i.test(near) &&
    /algolia|docsearch|\bapp_?id/i.test(near) && !/admin|write/i.test(near);
}
