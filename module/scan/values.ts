// Tells a value that a machine drew at random from one that a person wrote as a placeholder.

const PLACEHOLDER =
  /example|placeholder|redacted|change[_-]?(?:me|this)|replace[_-]?(?:me|this|with)|dummy|sample|x{5}|\*{3}|\.{3}|…/i;
/** Short words count only on their own, since they turn up in random text. */
const PLACEHOLDER_WORD =
  /(?:^|[_ -])(?:your|fake|mock|todo|here|insert|not[_-]?a?[_-]?real)(?:$|[_ -])|^(?:your|fake|FAKE|YOUR)/i;
const REFERENCE =
  /^(?:\$[A-Za-z_]\w*$|%\w+%$|%(?:\(\w+\))?[sv]$|<.*>$|\[.*\]$|\{.*\}$|__\w+__$|@\w+@$)|[$#]\{|\{[a-z_]{3,}(?::\w+)?\}|\[\^?(?:a-z|A-Z|0-9)|\$\(|\{\{|<%|&lt;/;
/** Password hashes, digests and values that a secrets manager has encrypted. */
const HASHED_OR_ENCRYPTED =
  /^(?:\$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[156y])\$|(?:sha\d+|md5|pbkdf2\w*)[-:$]|ENC[[(]|EJ\[\d|encrypted:|op:\/\/|vault:|arn:|\$ANSIBLE_VAULT|!vault|\{cipher\})/i;
/** How the output of OpenSSL, Fernet, the key services of AWS and Google, age and Sealed Secrets starts. */
const CIPHERTEXT = /^(?:U2FsdGVkX1|gAAAAA[AB]|AQ[IE]CAH|CiQA.{60}|YWdlLWVuY3J5cHRpb24|Ag[A-D][A-Za-z0-9+/]{340})/;
/** The ends of keys that vendors and standards print as examples. */
const DOCUMENTED = [
  "4eC39HqLyjWDarjtT1zdp7dc",
  "BQokikJOvBiI2HlWgH4olfQ2",
  "16C7e42F292c6912E7710c838347Ae178B4a",
  "POk6yJV_adQssw5c",
  "KMUFsIDTnFmyG3nMiGM6H9FNFUROf3wh7SmqJp-QV30",
  "K1SZFPTOtr/KBHBeksoGMGw==",
  "3ax6xnjp29jd6fds4gc373sgvjxteol0",
  "2YotnFZFEjr1zCsicMWpAA",
  "tGzv3JOkF0XG5Qx2TlKWIA",
  "czZCaGRSa3F0MzpnWDFmQmF0M2JW",
  "45ghiukldjahdnhzdauz",
  "0685bd9184jfhq22",
  "ad180jjd733klru7",
  "QWxhZGRpbjpvcGVuIHNlc2FtZQ==",
];

/** After each letter, the letters that commonly follow it in English and in identifiers. */
const FOLLOWERS = ("bcdgilmnprstuvy aeloruy aehiklortu aeios acdeflmnprstvxy aefioru aehir aeiot acdefglmnorstv s " +
  "e adeilosty abeimop acdefgiost bcdfgklmnoprstuvw aeilopratu u adegimnorstuvy aceiopstuh aehiorstuy " +
  "abceilmnprst aei aehio pt ps e").split(" ");

const KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm";

/** Whether the value only refers to a secret, says where one goes, or is its pattern or its hash. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || PLACEHOLDER_WORD.test(value) || REFERENCE.test(value) ||
    HASHED_OR_ENCRYPTED.test(value) || CIPHERTEXT.test(value);
}

/** Whether the value was typed to fill a space: a placeholder, a documented example, or runs such as 0000, abcd and asdf. */
export function isMadeUp(value: string): boolean {
  if (isPlaceholder(value) || DOCUMENTED.some((end) => value.endsWith(end))) return true;
  let steps = 0;
  for (let at = 1; at < value.length; at++) {
    const step = value.charCodeAt(at) - value.charCodeAt(at - 1);
    if (step === 0 || step === 1 || KEYBOARD.includes(value.slice(at - 1, at + 1))) steps++;
  }
  return steps > value.length * 0.55 || new Set(value).size < Math.min(7, value.length / 2);
}

/** The share of neighbouring characters that read as part of a word: about 0.2 when random, 0.8 in an identifier. */
export function wordiness(value: string): number {
  let pairs = 0;
  let common = 0;
  for (const part of value.split(/[^A-Za-z0-9]+|(?<=[a-z]{2})(?=[A-Z][a-z]{2})/)) {
    const lower = part.toLowerCase();
    for (let at = 1; at < part.length; at++) {
      pairs++;
      const caseFits = part[at] === lower[at] || part[at - 1] !== lower[at - 1];
      if (caseFits && FOLLOWERS[lower.charCodeAt(at - 1) - 97]?.includes(lower[at])) common++;
    }
  }
  return pairs === 0 ? 1 : common / pairs;
}

/** Whether the value looks like random characters, rather than words, a path or a placeholder. */
export function looksRandom(value: string): boolean {
  const kinds = [/[a-z]/, /[A-Z]/, /\d/].filter((kind) => kind.test(value)).length;
  if (kinds < 2 || new Set(value).size < 9 || /[^!-~]/.test(value) || isMadeUp(value)) return false;
  // Paths, addresses, versions and dates.
  if (/^(?:\.{0,2}\/[\w.-]+\/|~\/|\w+:\/\/|v?\d+[.-]\d+[.-]\d)|\.[a-z]{2,5}$/.test(value)) return false;
  return wordiness(value) < (/\d/.test(value) ? 0.45 : 0.35);
}
