// The real values in the project's own ignored `.env` files. They are secrets wherever they turn up.
import { dirname } from "../../core/paths.ts";
import { digest } from "../../core/text.ts";
import type { Repository } from "../../git/repository.ts";
import { runGit } from "../../git/run.ts";
import { readEnvEntries, secretEntries, secretFinder } from "../../scan/env_values.ts";
import type { Span } from "../../scan/span.ts";
import { looksRandom } from "../../scan/values.ts";
import type { Secret } from "./leaks.ts";

export interface KnownValues {
  /** A hash that changes with the values. */
  readonly id: string;
  findKnown(text: string): Span[];
  /** Drops the finds of a value made of words that the project's files already held, as with a default password. */
  withoutDefaults(secrets: readonly Secret[]): Promise<Secret[]>;
}

/** One event may scan several commits and texts. `scope` is an object that lives no longer than the event. */
const loaded = new WeakMap<object, Map<string | undefined, Promise<KnownValues>>>();

export function knownValues(repository: Repository | undefined, scope: object): Promise<KnownValues> {
  return loaded.getOrInsert(scope, new Map()).getOrInsertComputed(repository?.root, () => load(repository));
}

async function load(repository: Repository | undefined): Promise<KnownValues> {
  // A linked work tree often has no `.env` of its own.
  const main = repository?.commonDir.endsWith("/.git") ? [dirname(repository.commonDir)] : [];
  const roots = repository ? [...new Set([repository.root, ...main])] : [];
  const files = await Promise.all(roots.map((root) => readEnvEntries(root, { onlyIgnored: true })));
  const entries = secretEntries(files.flat());

  async function isDefault({ kind, value, commit }: Secret): Promise<boolean> {
    if (!repository || !kind.endsWith(" from .env") || looksRandom(value)) return false;
    const search = ["grep", "-qF", "-f", "-", commit ? `${commit}^` : "HEAD", "--"];
    return (await runGit(repository.gitDir, search, { input: value })).code === 0;
  }

  return {
    id: await digest(...entries.flat()),
    findKnown: secretFinder(entries),
    async withoutDefaults(secrets): Promise<Secret[]> {
      const answers = new Map<string, Promise<boolean>>();
      const kept: Secret[] = [];
      for (const secret of secrets) {
        const key = `${secret.commit} ${secret.value}`;
        if (!await answers.getOrInsertComputed(key, () => isDefault(secret))) kept.push(secret);
      }
      return kept;
    },
  };
}
