// Finds values that are assigned to a name such as `password` or `api_key`.
import { isLookupKey, isPublicName, kindOfName } from "./names.ts";
import { isPublicValue } from "./publishable.ts";
import { groupSpan, type Span } from "./span.ts";
import { isEncodedSample, isUsualPassword } from "./structures.ts";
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
  // Markdown and prose: a label in bold, a table's cell and a sentence.
  String
    .raw`(?::[*_]{1,2}|\*{1,2}:) {1,4}|(?:\*\*)? {1,40}\| {1,4}|(?: (?:for|of)(?: [\w-]{1,20}){1,3})? is:? | (?=\x60)`,
  // A Terraform variable's default.
  String.raw` \{[^{}]{0,200}?\bdefault {1,20}= `,
  // Only a space: Dockerfiles, options, C, .netrc, SQL and Gradle.
  String.raw` (?<=(?:ENV \w{1,60}|--[\w-]{1,40}|#define \w{1,60}|login \S{1,100}\s{1,20}password) )`,
  String.raw` (?=["'])(?<=password )`,
];
/** The end of a name, what joins it to its value, and a quoted or bare value. */
const ASSIGNMENT = new RegExp(
  String.raw`((?:secret|token|pass|pwd|key|credential|auth)[\w-]{0,40})(?![\w-])(?:\\?["'\x60]\]?)?` +
    `(?:${JOINS.join("|")})` +
    String
      .raw`(?:(?:\r?\n[ \t]{1,40})?[br@]?(?:"")?\\?["'\x60]([^\s"'\x60\\]{10,500})\\?["'\x60]|([\w+/~][\w+/=~.!@#$%^*-]{9,500})(?![^\s,;&"'\x60<\\)}]))`,
  "dgi",
);
/** In prose, "API key" is two words. */
const NAME_START = /(?<=((?:\b(?:API|api|[Aa]ccess|[Ss]ecret|[Ll]icense) (?=[Kk]ey))?[\w.-]{0,60}))/y;
const UUID = /^[a-f0-9]{8}(?:-[a-f0-9]{4}){3}-[a-f0-9]{12}$/i;

function isSecret(name: string, value: string): boolean {
  const kind = value.length >= 10 && looksRandom(value) && !isPublicValue(value) ? kindOfName(name) : undefined;
  if (kind === "vendor key") {
    const isLong = value.length >= 30 || value.length >= 24 && /[a-z]/.test(value) && /[A-Z]/.test(value);
    return isLong && /^(?=.*\d)[\w+/=:-]+$/.test(value) && (!UUID.test(value) || !/[a-z]/.test(name));
  }
  // A bare `token` with a UUID is mostly a record's id.
  if (UUID.test(value) && /^(?:[Tt]oken|auth)$/.test(name)) return false;
  return kind === "password" || kind === "secret" && value.length >= 16;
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
      /^(?:auth|credentials?)$|[.-]/i.test(name)
    ) continue;
    if (!isSecret(name, value) || isEncodedSample(value)) continue;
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

/** Whether this is a `.env` file for tests. Those are often committed, with passwords that open nothing. */
export function isTestEnvFile(name: string): boolean {
  return /(?:^|[._-])(?:test(?:ing|s)?|ci|e2e)(?:\.env)?$/.test(name);
}

const ENV_ENTRY =
  /^\uFEFF?[ \t]{0,40}(?:export )?([\w.-]{1,200})[ \t]{0,40}=[ \t]{0,40}["']?([^\s"'#][^\r\n"']{2,2000}?)(?:["'\r]| #|$)/dgm;
/** Names that count in a `.env` file, beside those that count anywhere. */
const ENV_SECRET_NAME = /(?:_pw|key|salt)(?:_base|_\d+)?$/i;
const SECRET_LAST =
  /(?:secret|token|pass(?:word|wd|phrase)?|_pwd|credentials?)(?:_(?:base|v?\d+|prod|production|staging|dev|readonly|ro|rw|admin|old|new))?$/i;
/** A switch, a command's output, or the path of the file that holds the secret. */
const ENV_SETTING =
  /^(?:yes|off|enabled|disabled|required|optional)$|^`.*`$|^(?:\.{0,2}|~|\$(?:HOME|PWD))\/[\w./-]+$|^[\w%./-]+\.(?:pem|key|json|p8|p12|pfx|jks)$/i;

/** Whether the name or the value says that it is meant to be seen. */
export function isPublicEntry(name: string, value: string): boolean {
  return isPublicName(name) || isLookupKey(name) || isPublicValue(value);
}

/** In a `.env` file a secret's name is enough: the value need not look random. */
export function isSecretEntry(name: string, value: string): boolean {
  if (value.length < 3 || !kindOfName(name) && !ENV_SECRET_NAME.test(name) || isPublicEntry(name, value)) return false;
  // TOKEN_LIFETIME and BROKER_AUTH are settings, unless their value says otherwise.
  if (!SECRET_LAST.test(name) && !ENV_SECRET_NAME.test(name) && !looksRandom(value)) return false;
  if (isPlaceholder(value) || isUsualPassword(value) || ENV_SETTING.test(value)) return false;
  return !(/(?:^|_)(?:max|min)_/i.test(name) && /^\d+$/.test(value));
}

export function findEnvEntries(text: string): Span[] {
  return [...text.matchAll(ENV_ENTRY)].filter(([, name, value]) => isSecretEntry(name, value.trimEnd()))
    .map((match) => groupSpan("secret in a .env file", match, 2));
}
