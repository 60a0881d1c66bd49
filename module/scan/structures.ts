// Secrets that their surroundings give away: private keys, passwords in URLs and authorization headers.
import { groupSpan, type Span } from "./span.ts";
import { isMadeUp, looksRandom, wordiness } from "./values.ts";

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d{1,3}/g;
/** What lies between the lines of a key: line ends, their escapes, quotes, joins and comment marks. */
const GAP = String.raw`(?:\\{1,2}[rn]|[\s"'\x60,\\#*>]|(?<=["'] ?)[+.]){1,80}`;
const KEY_BODY = new RegExp(
  `(?:${GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\\n\\\\]{1,100}){0,4}(?:${GAP})?` +
    `([A-Za-z0-9+/]{40,9000}={0,2}(?:${GAP}[A-Za-z0-9+/]{16,100}={0,2}){0,200})` +
    `(?:(?:${GAP}[A-Za-z0-9+/=]{1,16}){1,2}(?=${GAP}-----END))?`,
  "dy",
);

/** A kubeconfig holds its key in base64. */
const KUBECONFIG_KEY = /client-key-data"?: "?(LS0tLS1CRUdJTi[\w+/=]{100,20000})/dg;

export function findPrivateKeys(text: string): Span[] {
  const spans = Array.from(text.matchAll(KUBECONFIG_KEY), (match) => groupSpan("private key", match, 1));
  for (const header of text.matchAll(KEY_HEADER)) {
    KEY_BODY.lastIndex = header.index + header[0].length;
    const body = KEY_BODY.exec(text);
    // An OpenSSH key starts with long runs of zeros, so only its variety tells it from a filler.
    if (!body || new Set(body[1]).size < 24 || /example|placeholder|redacted/i.test(body[1])) continue;
    spans.push({ ...groupSpan("private key", body, 1), end: KEY_BODY.lastIndex });
  }
  return spans;
}

const URL_PASSWORD = /:\/\/([^\s:/@"'`<>]{0,100}):([^\s/@"'`<>\\]{3,200})@([\w.[\]:-]{1,200})/dg;
const LOCAL_HOST =
  /^(?:[\w-]+|127\.[\d.]+|0\.0\.0\.0|\[::1\]|.*\.(?:local|localhost|test|example|invalid)|(?:.*\.)?example\.\w+|host\.docker\.internal)(?::\w*)?$/;
const USUAL_PASSWORD =
  /^(?:my|the|some|db|test|new|user|url|secure|strong|super|top)?[_-]?(?:pass(?:wd|word)?|pwd?|p(?:%40|4)ss(?:w[o0]rd)?|secret|token|(?:api|access)?[_-]?(?:key|token)|test(?:ing)?|foo|bar|baz|admin|root|guest|anon(?:ymous|cvs)?|user|postgres|mysql|x-oauth-basic|dev(?:elopment)?|local|none|null|true|false)[\d!]{0,4}$/i;

/** Whether this is a password that manuals and development setups use. */
export function isUsualPassword(value: string): boolean {
  return USUAL_PASSWORD.test(value);
}

export function findUrlPasswords(text: string): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(URL_PASSWORD)) {
    const [, user, password, host] = match;
    if (password === user || password.length < 6 || isUsualPassword(password) || isMadeUp(password)) continue;
    // A port, and a query that holds an email address.
    if (/^\d{2,5}\?[\w-]+=/.test(password)) continue;
    const isName = /^[A-Za-z_-]+$/.test(password) && wordiness(password) > 0.6 &&
      /pass|secret|token|key/i.test(password);
    if (isName || (LOCAL_HOST.test(host) && !(password.length >= 12 && looksRandom(password)))) continue;
    spans.push(groupSpan("password in a URL", match, 2));
  }
  return spans;
}

const AUTHORIZATION = /\b(?:Bearer|Basic|[Aa]uthorization["']?: ["']?[Tt]oken) ([\w+/.~-]{20,2000}={0,2})/dg;

/** `curl -u user:password`, which curl turns into such a header. */
const CURL_USER = / -(?:u|-user) ["']?[\w.@-]{1,100}:([^\s"'`$\\]{12,200})/dg;

export function findAuthorizations(text: string): Span[] {
  return [...text.matchAll(AUTHORIZATION), ...text.matchAll(CURL_USER)].filter((match) => looksRandom(match[1]))
    .map((match) => groupSpan("authorization header", match, 1));
}
