// Secrets that their surroundings give away: private keys, passwords in URLs and authorization headers.
import { isPublicValue } from "./publishable.ts";
import { groupSpan, type Span } from "./span.ts";
import { isMadeUp, isPlaceholder, looksRandom, wordiness } from "./values.ts";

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
  /^(?:my|the|some|db|test|new|user|url|secure|strong|super|top)?[_-]?(?:pass(?:wd|word)?|pwd?|p(?:%40|4)ss(?:w[o0]rd)?|secret|token|(?:api|access)?[_-]?(?:key|token)|test(?:ing)?|foo|bar|baz|admin|root|guest|anon(?:ymous|cvs)?|user|postgres|mysql|x-oauth-basic|dev(?:elopment)?|local|none|null|true|false|changeit|minio(?:admin)?|android|mariadb|mongo|redis|rabbitmq|elastic)[\d!]{0,4}$/i;

/** Whether this is a password that manuals and development setups use. */
export function isUsualPassword(value: string): boolean {
  return USUAL_PASSWORD.test(value);
}

/** Whether a password is one that a manual or a test would use: a stock one, words about passwords, or odd characters. */
function isSamplePassword(user: string, password: string): boolean {
  if (password === user || password.length < 6 || isUsualPassword(password) || isMadeUp(password)) return true;
  if (/[^ -~]/.test(password) || password.replace(/[^a-z\d]/gi, "").length < password.length / 3) return true;
  return !/\d/.test(password) && wordiness(password) > 0.6 && /pass|secret|secure|token|key|foo/i.test(password);
}

/** Whether the value is such a password in base64, alone or after a user's name. */
export function isEncodedSample(value: string): boolean {
  if (!/^(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/.test(value)) return false;
  const login = new TextDecoder().decode(Uint8Array.fromBase64(value));
  if (/^[ -~]+\n?$/.test(login) && (isUsualPassword(login.trim()) || isPlaceholder(login))) return true;
  const [, user, password] = /^(\uFFFD?[\p{L}\d.@_-]{2,60}):(\P{Cc}+)$/u.exec(login) ?? [];
  // Some services take the key in place of the user's name.
  return user !== undefined && !looksRandom(user) && isSamplePassword(user, password);
}

export function findUrlPasswords(text: string): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(URL_PASSWORD)) {
    const [, user, encoded, host] = match;
    const password = percentDecoded(encoded);
    if (isMadeUp(encoded) || isSamplePassword(user, password)) continue;
    // A port, and a query that holds an email address.
    if (/^\d{2,5}\?[\w-]+=/.test(password)) continue;
    if (LOCAL_HOST.test(host) && !(password.length >= 12 && looksRandom(password))) continue;
    spans.push(groupSpan("password in a URL", match, 2));
  }
  return spans;
}

/** Decodes the escapes of ASCII characters. */
export function percentDecoded(text: string): string {
  return text.replace(/%([0-7][\da-f])/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
}

/** Parameters whose names only mean a secret in a URL. Those such as `api_key` count anywhere. */
const QUERY_SECRET = /[?&](?:amp;)?(key|token|sig|signature|X-Amz-Signature|appid|code)=([\w+/%~.=-]{20,300})/dg;

export function findQuerySecrets(text: string): Span[] {
  return [...text.matchAll(QUERY_SECRET)].filter(({ 1: name, 2: value, index }) => {
    const start = /https?:\/\/\S*$/.exec(text.slice(Math.max(0, index - 300), index))?.[0] ?? "";
    const url = start + /^\S*/.exec(text.slice(index, index + 500))![0];
    // A signed URL holds the day of its end or, at AWS, of its start, which is at most a week earlier.
    const day = /[?&;](?:se|X-Amz-Date)=(\d{4})-?(\d\d)-?(\d\d)/.exec(url)?.slice(1).join("-");
    const hasExpired = Date.parse(day ?? "") < Date.now() - 8 * 86_400_000;
    const grants = name === "code" ? url.includes(".azurewebsites.net/") : name !== "appid" || /^\w{32}$/.test(value);
    return grants && !hasExpired && !isPublicValue(value) && looksRandom(value);
  }).map((match) => groupSpan("secret in a URL", match, 2));
}

const AUTHORIZATION = /\b(?:Bearer|Basic|[Aa]uthorization["']?: ["']?[Tt]oken) ([\w+/.~-]{20,2000}={0,2})/dg;

/** `curl -u user:password`, which curl turns into such a header. */
const CURL_USER = / -(?:u|-user) ["']?[\w.@-]{1,100}:([^\s"'`$\\]{12,200})/dg;

export function findAuthorizations(text: string): Span[] {
  return [...text.matchAll(AUTHORIZATION), ...text.matchAll(CURL_USER)].filter((match) =>
    looksRandom(match[1]) && !isEncodedSample(match[1])
  )
    .map((match) => groupSpan("authorization header", match, 1));
}
