// The secrets that a change or a run of commits adds.
import { globMatcher } from "../../policy/globs.ts";
import type { Context } from "../../gate.ts";
import { emptyTree } from "../../git/changes.ts";
import type { Repository } from "../../git/repository.ts";
import { git, splitNul } from "../../git/run.ts";
import { type KnownValues, knownValues } from "./known.ts";
import { type Leak, type Secret, secretsIn, toLeaks } from "./leaks.ts";
import { type Hunk, readHunks } from "./patch.ts";
import { isKeyFile } from "../../scan/encoded.ts";
import { scanText } from "../../scan/scan.ts";

export type ScanContext = Pick<Context, "policy" | "store">;

/** A tree or commit, against the parents that it has or will have. */
export interface Change {
  readonly from: string | undefined;
  readonly to: string;
  /** Further parents. What one of them already holds is not new. */
  readonly merged?: readonly string[];
}

/** The secrets that `to` adds. Throws `TooLarge` past the limit. */
export async function leaksInChange(repository: Repository, change: Change, context: ScanContext): Promise<Leak[]> {
  const from = change.from ?? await emptyTree(repository.gitDir);
  const added = await addedSecrets(repository, { from, to: change.to }, context);
  const secrets = await newToAllParents(added, { repository, to: change.to, merged: change.merged ?? [] }, context);
  return leaksAmong(secrets, repository, context);
}

/** The secrets in a text that belongs to the repository, such as a commit's message. */
export async function leaksInText(
  repository: Repository | undefined,
  text: string,
  place: string,
  context: ScanContext,
): Promise<Leak[]> {
  return leaksAmong(secretsIn(text, place, await knownValues(repository, context)), repository, context);
}

async function leaksAmong(
  secrets: readonly Secret[],
  repository: Repository | undefined,
  context: ScanContext,
): Promise<Leak[]> {
  return toLeaks(await (await knownValues(repository, context)).withoutDefaults(secrets), context);
}

/** The secrets that any of these commits adds, in its files or its message. Throws `TooLarge` past the limit. */
export async function leaksInCommits(
  repository: Repository,
  commits: readonly string[],
  context: ScanContext,
  folder?: string,
): Promise<Leak[]> {
  if (commits.length === 0) return [];
  const show = "--no-replace-objects log --no-walk=unsorted --stdin --no-show-signature --encoding=UTF-8 -z".split(" ");
  const [added, log] = await Promise.all([
    addedSecrets(repository, { commits, folder }, context),
    git(repository.gitDir, [...show, "--format=%H %P%n%B"], { input: `${commits.join("\n")}\n` }),
  ]);
  const { findKnown } = await knownValues(repository, context);
  const byCommit = Map.groupBy(added, ({ commit }) => commit);
  const secrets: Secret[][] = [];
  for (const record of splitNul(log)) {
    const end = record.indexOf("\n");
    const [to, , ...merged] = record.slice(0, end).split(" ");
    secrets.push(await newToAllParents(byCommit.get(to) ?? [], { repository, to, merged }, context));
    secrets.push(secretsIn(record.slice(end + 1), "the message", { commit: to, findKnown }));
  }
  return leaksAmong(secrets.flat(), repository, context);
}

/** The secrets in the messages of annotated tags. */
export async function leaksInTags(
  repository: Repository,
  tags: readonly string[],
  context: ScanContext,
): Promise<Leak[]> {
  if (tags.length === 0) return [];
  const objects = await git(repository.gitDir, ["cat-file", "--batch=%(objectname)"], {
    input: `${tags.join("\n")}\n`,
  });
  const known = await knownValues(repository, context);
  const secrets = objects.split(/^\w+\nobject \w+\ntype \w+\ntag /m).flatMap((tag) =>
    secretsIn(tag.slice(tag.indexOf("\n\n") + 2), `the message of tag ${tag.split("\n", 1)[0]}`, known)
  );
  return leaksAmong(secrets, repository, context);
}

/** Keeps the secrets that none of the other parents of a merge already holds. */
async function newToAllParents(
  secrets: Secret[],
  { repository, to, merged }: { repository: Repository; to: string; merged: readonly string[] },
  context: ScanContext,
): Promise<Secret[]> {
  for (const from of merged) {
    if (secrets.length === 0) break;
    const values = new Set((await addedSecrets(repository, { from, to }, context)).map(({ value }) => value));
    secrets = secrets.filter(({ value }) => values.has(value));
  }
  return secrets;
}

/** The secrets on added lines. One that the same commit removes elsewhere has only moved, so it is left out. */
async function addedSecrets(
  repository: Repository,
  change: Parameters<typeof readHunks>[1],
  context: ScanContext,
): Promise<Secret[]> {
  const { findKnown } = await knownValues(repository, context);
  const isAllowed = globMatcher(context.policy.secrets.allow_paths);
  const secrets: Secret[][] = [];
  let hunks: Pick<Hunk, "commit" | "path" | "oldLines">[] = [];
  let found: Secret[][] = [];

  function endCommit(): void {
    if (found.length > 0) {
      const old = new Set(hunks.flatMap(({ path, oldLines }) => {
        const text = textOf(oldLines);
        return scanText(text, { path, findKnown }).map(({ start, end }) => text.slice(start, end));
      }));
      secrets.push(found.flat().filter(({ value }) => !old.has(value)));
    }
    [hunks, found] = [[], []];
  }

  await readHunks(repository.gitDir, change, (hunk) => {
    const { commit, path, oldLines } = hunk;
    if (hunks[0]?.commit !== commit) endCommit();
    hunks.push({ commit, path, oldLines });
    const inHunk = isAllowed(path) ? [] : secretsInHunk(hunk, findKnown);
    if (inHunk.length > 0) found.push(inHunk);
  });
  endCommit();
  return secrets.flat();
}

/** In UTF-16, which PowerShell writes, a credential is its ASCII with a zero beside each character. */
function textOf(lines: readonly string[]): string {
  const text = lines.join("\n");
  return text.includes("\0") && /(?:[ -~]\0){8}/.test(text) && !isKeyFile(text)
    ? text.replaceAll("\0", "").replace(/^\uFFFD+/, "")
    : text;
}

function secretsInHunk({ commit, path, firstLine, lines, added }: Hunk, findKnown: KnownValues["findKnown"]): Secret[] {
  if (!added.includes(true)) return [];
  const text = textOf(lines);
  return scanText(text, { path, findKnown }).flatMap(({ kind, line, start, end }) => {
    const value = text.slice(start, end);
    const isNew = added.slice(line - 1, line - 1 + value.split("\n").length).includes(true);
    return isNew ? { place: path, line: firstLine + line - 1, kind, commit: commit || undefined, value } : [];
  });
}
