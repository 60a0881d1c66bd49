// Tells from a name, such as `DB_PASSWORD_READONLY` or `cacheKey`, whether its value is meant to be secret.

/** `vendor key` is a name such as WEATHER_KEY, which only a long and random value shows to be a credential. */
export type NameKind = "password" | "secret" | "vendor key";

const words = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

const SECRET_WORD = /(?:secret|token|pass(?:word|wd|phrase)?|pwd|key|credentials?|auth)$/;
const KEY_THAT_IS_SECRET =
  /(?:api|secret|access|private|priv|auth|signing|encryption|master|client|app|account|service|license|admin|session|jwt|hmac|aes|subscription|consumer|role|deploy|application)_?key$/;
/** What a key is for when it only looks something up. */
const LOOKUP_KEYS = words(`cache partition primary foreign sort storage cookie idempotency dedup dedupe lock row object
  map item index lookup group routing shard unique state query message translation record entity node file s3 bucket
  redis config setting settings field prop property column event form list parent child composite resource asset
  gpg pgp host pub verify verification search instrumentation project site test expected actual websocket react data flag feature etag content job task`);
/** After a secret's word, these make it the name of something about the secret, as in `token_id`. */
const ABOUT = words(`id ids uuid guid sid name names path file dir url uri endpoint host type kind length len size count
  prefix suffix header field param label hint title text message error pattern regex format alphabet chars charset
  sha sha1 sha256 sha512 md5 digest checksum fingerprint thumbprint etag salt iv nonce arn ref version alias address
  contract mint program account owner user username client domain issuer audience scope tenant provider method mode
  algorithm alg expiry expires ttl timeout at time date cert certificate enc image icon class policy store vault`);
/** Names of values that are no credential: public keys, examples, hashes, and tokens for paging or CSRF. */
const NOT_SECRET =
  /public|publishable|anon_|site_?key|(?<!azure_)search_(?:only_)?(?:api_)?key|example|sample|dummy|fake|mock|hash(?!_?(?:secret|salt|pepper))|encrypted|cipher_?text|sealed|(?:page|next|continuation|pagination|cancel|cancellation|sync|change|csrf|xsrf|idempotency|marker|request|resume)_?token$|(?:by|com|sur|render|first|second|multi)_?pass$|oldpwd$/;
/** Bundlers put these variables into the page. */
const FOR_BROWSER = /^(?:VITE|REACT_APP|GATSBY|VUE_APP)_(?!.*(?:SECRET|PASSWORD|PRIVATE))/;

function wordsOf(name: string): string[] {
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase().split(/[^a-z\d]+/).filter(Boolean);
}

/** Whether the name says that its value may be seen. */
export function isPublicName(name: string): boolean {
  return FOR_BROWSER.test(name) || NOT_SECRET.test(wordsOf(name).join("_"));
}

/** Whether the name is that of a key for looking things up. After a cloud's name, `storage` or `search` is a service. */
export function isLookupKey(name: string): boolean {
  const all = wordsOf(name);
  return all.at(-1) === "key" && LOOKUP_KEYS.has(all.at(-2) ?? "") &&
    !/^(?:azure|aws|gcp|google)$/.test(all.at(-3) ?? "");
}

/** Undefined for a name that says nothing of a secret. */
export function kindOfName(name: string): NameKind | undefined {
  const all = wordsOf(name).map((word) => SECRET_WORD.test(word.replace(/\d+$/, "")) ? word.replace(/\d+$/, "") : word);
  const at = all.findLastIndex((word) => SECRET_WORD.test(word));
  const [head, suffix] = [all.slice(0, at + 1).join("_"), all.slice(at + 1)];
  if (at < 0 || isPublicName(name) || isPublicName(head) || suffix.length > 3) return undefined;
  if (suffix.some((word) => ABOUT.has(word))) return undefined;
  const isPlain = suffix.every((word) => /^(?:base|value|prod|production|live|staging|dev|v?\d+)$/.test(word));
  if (/(?:pass\w*|pwd)$/.test(all[at])) {
    return isPlain || all[at].length > 4 || /^db_/.test(head) ? "password" : undefined;
  }
  if (/auth$/.test(head)) return isPlain ? "secret" : undefined;
  if (!head.endsWith("key") || KEY_THAT_IS_SECRET.test(head)) return "secret";
  return all[at] === "key" && at > 0 && isPlain && !isLookupKey(head) &&
      !all.includes("test")
    ? "vendor key"
    : undefined;
}
