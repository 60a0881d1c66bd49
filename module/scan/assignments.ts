// Finds values that are assigned to a name such as `password` or `api_key`.
import { groupSpan, type Span } from "./span.ts";
import { isUsualPassword } from "./structures.ts";
import { isPlaceholder, looksRandom } from "./values.ts";

const TYPE = String.raw`: ?&?(?:'static )?str(?:ing)?(?: \| None)?|: Optional\[str\]| string|\[\d{0,4}\]`;
/** What can stand between a name and its value. */
const JOINS = [
  // A variable's fallback, in a shell and in code.
  String.raw`:-| (?:\|\||\?\?) ?(?=\s{0,40}["'\x60])`,
  String.raw`(?:${TYPE})?[ \t]{0,40}(?::=|=>|[?]?=|:)[ \t]{0,40}`,
  String.raw`["'], ?(?=["'])|>`,
  // A name and a value as two fields: Kubernetes, .NET settings and property lists.
  String.raw`\r?\n[ \t]{1,40}value: | value=|</key>\s{0,40}<string>`,
  // A Terraform variable's default.
  String.raw` \{[^{}]{0,200}?\bdefault {1,20}= `,
  // Only a space: Dockerfiles, options, C, .netrc, SQL and Gradle.
  String.raw` (?<=(?:ENV \w{1,60}|--[\w-]{1,40}|#define \w{1,60}|login \S{1,100}\s{1,20}password) )`,
  String.raw` (?=["'])(?<=password )`,
];
/** The end of a name, what joins it to its value, and a quoted or bare value. */
const ASSIGNMENT = new RegExp(
  String.raw`(secret|token|pass(?:word|wd|phrase)?|pwd|key|credentials?|auth)` +
    String.raw`(?:[_-]?(?:base|value|prod|production|live|staging|\d{1,2}))?(?:\\?["'\x60]\]?)?` +
    `(?:${JOINS.join("|")})` +
    String
      .raw`(?:(?:\r?\n[ \t]{1,40})?[br@]?(?:"")?\\?["'\x60]([^\s"'\x60\\]{10,500})\\?["'\x60]|([\w+/~][\w+/=~.!@#$%^*-]{9,500})(?![^\s,;&"'\x60<\\)}]))`,
  "dgi",
);
const NAME_START = /(?<=([\w.-]{0,60}))/y;
const KEY_THAT_IS_SECRET =
  /(?:api|secret|access|private|priv|auth|signing|encryption|master|client|app|account|service|license|admin|session|jwt|hmac|aes|subscription|consumer|role|deploy|application)[_.-]?key$/i;
/** Names of values that are no credential: public keys, examples, hashes, and tokens for paging or CSRF. */
const NOT_SECRET =
  /public|publishable|anon_|site_?key|example|sample|dummy|fake|mock|hash|(?:page|next|continuation|pagination|cancel|cancellation|sync|change|csrf|xsrf|idempotency|marker|request|resume)[_-]?token$|(?:by|com|sur|render|first|second|multi)_?pass$|oldpwd$/i;
const PUBLIC_VALUE = /^(?:pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|0x[a-f0-9]{40}$)/i;
const UUID = /^[a-f0-9]{8}(?:-[a-f0-9]{4}){3}-[a-f0-9]{12}$/i;

/** Most keys are no credential, but a constant such as VENDOR_KEY with a long token in it is one. */
function isSecretName(name: string, value: string): boolean {
  if (NOT_SECRET.test(name)) return false;
  if (!/key$/i.test(name) || KEY_THAT_IS_SECRET.test(name)) return true;
  return /^[A-Z\d_]+_KEY$/.test(name) && !ENV_PUBLIC_NAME.test(name) && !/PUB|TEST/.test(name) &&
    /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w-]{32,}$/.test(value);
}

function isSecretValue(name: string, value: string): boolean {
  if (value.length < (/(?:pass\w*|pwd)$/i.test(name) ? 10 : 16) || PUBLIC_VALUE.test(value)) return false;
  return (!UUID.test(value) || /(?:key|secret)$/i.test(name)) && looksRandom(value);
}

export function findAssignments(text: string): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(ASSIGNMENT)) {
    const [, word, quoted, bare] = match;
    NAME_START.lastIndex = match.index;
    const name = NAME_START.exec(text)![1] + word;
    const value = quoted ?? bare;
    // Without quotes, a dotted name or an assignment is code.
    if (!quoted && /^[\w$]{1,20}(?:\.[A-Za-z_$][\w$]*)+!?$|^\w+=[^=]/.test(value)) continue;
    // A manifest's path, such as "src/auth", with its digest.
    if (
      text[match.index + word.length - name.length - 1] === "/" && /^[a-f\d]{32,64}$/.test(value) &&
      /^auth$|^credentials?$/i.test(name)
    ) continue;
    if (!isSecretName(name, value) || !isSecretValue(name, value)) continue;
    const kind = /aws.*secret|secret_?access_?key/i.test(name) ? "AWS secret key" : "random value under a secret name";
    spans.push(groupSpan(kind, match, quoted ? 2 : 3));
  }
  return spans;
}

const ENV_FILE = /^\.env(?:rc$|$|[._-])|\.env$|^\.dev\.vars(?:$|\.)/;
const ENV_TEMPLATE = /example|sample|template|tmpl|tpl|dist|default|schema|vault|\.(?:[cm]?[jt]s|md|py|enc)$/i;

/** Whether a file of this name holds real environment variables, as opposed to a template for them. */
export function isEnvFile(name: string): boolean {
  return ENV_FILE.test(name) && !ENV_TEMPLATE.test(name);
}

const ENV_ENTRY =
  /^\uFEFF?[ \t]{0,40}(?:export )?([\w.-]{1,200})[ \t]{0,40}=[ \t]{0,40}["']?([^\s"'#][^\r\n"']{2,2000}?)(?:["'\r]| #|$)/dgm;
const ENV_SECRET_NAME = /(?:secret|token|pass(?:word|wd|phrase)?|_pwd|_pw|key|credentials?|salt)(?:_base|_\d+)?$/i;
const ENV_PUBLIC_NAME = /^(?:VITE|REACT_APP|GATSBY)_(?!.*SECRET)|(?:cache|partition|primary|sort|storage|cookie)_key$/i;
/** A switch, a command's output, or the path of the file that holds the secret. */
const ENV_SETTING =
  /^(?:yes|off|enabled|disabled|required|optional)$|^`.*`$|^(?:\.{0,2}|~|\$(?:HOME|PWD))\/[\w./-]+$|^[\w%./-]+\.(?:pem|key|json|p8|p12|pfx|jks)$/i;

/** Whether the name or the value says that it is meant to be seen. */
export function isPublicEntry(name: string, value: string): boolean {
  return NOT_SECRET.test(name) || ENV_PUBLIC_NAME.test(name) || PUBLIC_VALUE.test(value);
}

/** In a `.env` file a secret's name is enough: the value need not look random. */
export function isSecretEntry(name: string, value: string): boolean {
  if (value.length < 3 || !ENV_SECRET_NAME.test(name) || isPublicEntry(name, value)) return false;
  if (isPlaceholder(value) || isUsualPassword(value) || ENV_SETTING.test(value)) return false;
  return !(/(?:^|_)(?:max|min)_/i.test(name) && /^\d+$/.test(value));
}

export function findEnvEntries(text: string): Span[] {
  return [...text.matchAll(ENV_ENTRY)].filter(([, name, value]) => isSecretEntry(name, value.trimEnd()))
    .map((match) => groupSpan("secret in a .env file", match, 2));
}
