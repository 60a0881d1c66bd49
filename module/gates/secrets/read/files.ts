// Opens the files of secrets among those that a command names.
import { relative } from "../../../core/paths.ts";
import { messageOf } from "../../../core/text.ts";
import type { Context } from "../../../gate.ts";
import { tryGit } from "../../../git/run.ts";
import { readWorkFile } from "../../../git/worktree.ts";
import { secretsInFile } from "../../../scan/file_secrets.ts";
import { isSecretFile, mayHoldSecrets } from "../../../scan/secret_files.ts";
import type { GitCall, Invocation, Word } from "../../../shell/types.ts";
import { toLeaks } from "../leaks.ts";
import { pathsOf } from "../paths.ts";

export interface SecretFile {
  readonly path: string;
  /** Undefined for a file that is binary, too large or on another machine, and so is judged by its name. */
  readonly text?: string;
  /** Each line of each secret in it. */
  readonly secrets: readonly string[];
}

/** How many files of secrets one word may stand for. */
const MOST_FILES = 40;

/** The files of secrets that `word` names for `reader`. With `below`, files of these names in the folder count too. */
export async function secretFilesOf(
  word: Word,
  reader: Invocation,
  below: readonly string[],
  context: Context,
): Promise<SecretFile[]> {
  if (reader.remote) return await byName(word.text);
  if (reader.git) return await inGit(word.text, reader.git, context);
  const paths = (await pathsOf(word, reader.cwd, below, mayMatchSecret)).filter(mayHoldSecrets).slice(0, MOST_FILES);
  const files = await Promise.all(paths.map(async (path) => {
    if (await isAllowed(path, context)) return [];
    try {
      return await withSecrets(path, await readWorkFile("/", path), context);
    } catch (error) {
      return /not UTF-8|larger than/.test(messageOf(error)) ? await byName(path) : [];
    }
  }));
  return files.flat();
}

async function byName(path: string): Promise<SecretFile[]> {
  return await isSecretFile(path, () => Promise.resolve(undefined)) ? [{ path, secrets: [] }] : [];
}

async function isAllowed(path: string, { policy, project }: Context): Promise<boolean> {
  const globs = policy.secrets.allow_paths;
  return globs.length > 0 && (await import("../../../policy/globs.ts")).globMatcher(globs)(relative(project, path));
}

/** A value that the user has accepted as no secret does not count. */
async function withSecrets(path: string, text: string | undefined, context: Context): Promise<SecretFile[]> {
  const found = secretsInFile(path, text ?? "");
  const leaks = await toLeaks(found.map((value, line) => ({ place: path, line, kind: "", value })), context);
  const secrets = leaks.flatMap(({ line }) => found[line].split(/\n|\\n/)).map((each) => each.trim()).filter(Boolean);
  return secrets.length > 0 ? [{ path, text, secrets }] : [];
}

/** Reads `REVISION:PATH`, or the changes to a path. */
async function inGit(name: string, { command, args, dir }: GitCall, context: Context): Promise<SecretFile[]> {
  const path = name.replace(/^[^:]*:(?:\d:)?/, "");
  if (dir === undefined || !mayHoldSecrets(path) || await isAllowed(`${dir}/${path}`, context)) return [];
  if (path !== name) {
    return withSecrets(path, await tryGit(dir, ["cat-file", "blob", "--end-of-options", name]), context);
  }
  const revisions = args.map(({ text }) => text).filter((text) =>
    /^(?:--(?:cached|staged|all|no-index)$|[^-])/.test(text)
  );
  const verb = command === "diff" ? ["diff"] : ["log", "-p", "-n20", "--no-show-signature"];
  const ends = revisions.filter((text) => text !== name);
  const patch = await tryGit(dir, [...verb, "--no-ext-diff", "--no-textconv", "--no-color", ...ends, "--", path]);
  return withSecrets(path, patch?.replace(/^[-+ ]/gm, ""), context);
}

/** Whether a pattern could match a file of secrets. `*.ts` cannot. */
function mayMatchSecret(pattern: string): boolean {
  return /(?:^|\/)\.[^/]*$|[*?\]]$/.test(pattern) || mayHoldSecrets(pattern.replaceAll("*", "key"));
}
