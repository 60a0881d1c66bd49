// The secrets in a file that exists to hold them. Its name has already spoken, so a value need not look random.
import { basename } from "../core/paths.ts";
import { isEnvFile, isSecretEntry, isTestEnvFile } from "./assignments.ts";
import { parseEnv, secretEntries } from "./env_values.ts";
import { scanText } from "./scan.ts";
import { isPlaceholder } from "./values.ts";

/** For files that give their secrets no name, where each secret stands. */
const BARE: readonly (readonly [name: RegExp, secret: RegExp])[] = [
  [/^[._]netrc$/, /\bpassword\s+(\S+)/g],
  [/^\.pgpass$/, /^(?!#)(?:[^:\n]*:){4}(.+)/gm],
  [/^\.git-credentials$/, /:\/\/(?:[^:@\s]*:)?(\S+)@/g],
  [/^\.?(?:vault-token|secrets?|credentials)$|\.key$/, /^\s*([\w+/=.-]{16,})\s*$/g],
];
const JSON_ENTRY = /"([\w.-]{1,100})": ?"([^"\n]{1,2000})"/g;

export function secretsInFile(path: string, text: string): string[] {
  const name = basename(path);
  const entries = [
    ...parseEnv(text),
    ...Array.from(text.matchAll(JSON_ENTRY), ([, key, value]) => [key, value] as const),
  ];
  const bare = BARE.filter(([names]) => names.test(name)).flatMap(([, secret]) => [...text.matchAll(secret)]);
  // A file such as keys.json may be about anything, so only the scan counts there.
  const isEnv = isEnvFile(name) && !isTestEnvFile(name);
  const isForSecrets = isEnv || /credentials|secrets?\b|rc$|\.tfvars$/.test(name);
  return [
    ...scanText(text, { path }).map(({ start, end }) => text.slice(start, end)),
    ...bare.map(([, value]) => value).filter((value) => !isPlaceholder(value)),
    ...entries.filter(([key, value]) => isForSecrets && isSecretEntry(key, value)).map(([, value]) => value),
    ...isEnv ? secretEntries(entries).map(([, value]) => value) : [],
  ];
}
