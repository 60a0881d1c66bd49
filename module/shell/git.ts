// Takes git's global options off a call and expands its aliases.

import { parseOptions } from "./options.ts";
import type { Call, Launch } from "./program.ts";
import { pathOf } from "./state.ts";
import { MAX_DEPTH, placeholder, toWord, withSource } from "./trace.ts";
import type { Word } from "./types.ts";

const GLOBAL_OPTIONS = "C= c= git-dir= work-tree= namespace= super-prefix= config-env= attr-source= exec-path=? " +
  "h|help v|version";

/** Git never lets an alias replace one of these. */
const COMMANDS = new Set(
  `add am annotate apply archive bisect blame branch bugreport bundle cat-file check-attr check-ignore check-ref-format
  checkout checkout-index cherry cherry-pick clean clone commit commit-graph commit-tree config count-objects credential
  describe diff diff-files diff-index diff-tree difftool fast-export fast-import fetch filter-branch for-each-ref
  for-each-repo format-patch fsck gc grep hash-object help hook init interpret-trailers log ls-files ls-remote ls-tree
  maintenance merge merge-base merge-file merge-tree mergetool mktag mktree mv name-rev notes pack-refs patch-id prune
  pull push range-diff read-tree rebase reflog remote repack replace rerere reset restore rev-list rev-parse revert rm
  shortlog show show-branch show-ref sparse-checkout stage stash status submodule switch symbolic-ref tag update-index
  update-ref var verify-commit verify-tag version whatchanged worktree write-tree`.split(/\s+/),
);

const STARTS_COMMANDS = /^(?:submodule|rebase|bisect|filter-branch|difftool|config)$/;

/** A key with its section and name in lower case. A subsection keeps its case. */
export function configKey(key: string): string {
  return key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());
}

function splitPair(text: string): [string, string | undefined] {
  const at = text.indexOf("=");
  return at < 0 ? [configKey(text), undefined] : [configKey(text.slice(0, at)), text.slice(at + 1)];
}

function environmentConfig(env: ReadonlyMap<string, Word>): Map<string, string> {
  const config = new Map<string, string>();
  const count = env.get("GIT_CONFIG_COUNT");
  for (let index = 0; count && !(index >= Number(count.text)); index++) {
    const key = env.get(`GIT_CONFIG_KEY_${index}`);
    if (!key) break;
    config.set(configKey(key.text), env.get(`GIT_CONFIG_VALUE_${index}`)?.text ?? "");
  }
  for (const [, first, second] of env.get("GIT_CONFIG_PARAMETERS")?.text.matchAll(/'([^']*)'(?:='([^']*)')?/g) ?? []) {
    const [key, value] = splitPair(first);
    config.set(key, second ?? value ?? "true");
  }
  return config;
}

interface Reading {
  words: readonly Word[];
  dir: string | undefined;
  gitDir?: Word;
  workTree?: Word;
  readonly config: Map<string, string>;
}

function takeGlobalOptions(reading: Reading, call: Call): void {
  const options = parseOptions(reading.words, GLOBAL_OPTIONS, { stopAtOperand: true, exact: true });
  for (const { name, value } of options.given) {
    if (!value) continue;
    if (name === "C") reading.dir = pathOf(reading.dir, value);
    else if (name === "git-dir") reading.gitDir = value;
    else if (name === "work-tree") reading.workTree = value;
    else if (name === "c" || name === "config-env") {
      const [key, text = "true"] = splitPair(value.text);
      reading.config.set(
        key,
        name === "c" ? text : call.env.get(text)?.text ?? placeholder(call.trace, `$${text}`),
      );
    }
  }
  const instead = options.has("help") ? [toWord("help")] : options.has("version") ? [toWord("version")] : [];
  reading.words = [...instead, ...options.operands];
}

async function aliasFor(reading: Reading, call: Call): Promise<string | undefined> {
  const [name] = reading.words;
  if (!name?.known || COMMANDS.has(name.text)) return undefined;
  const { trace, remote } = call.step.frame;
  const key = `alias.${name.text.toLowerCase()}`;
  return reading.config.get(key) ?? trace.gitAliases.get(key) ??
    (remote ? undefined : await trace.context.gitAlias?.(reading.dir ?? trace.context.cwd, name.text));
}

/** Fills in the `git` of the call's invocation, and returns the commands that git would start. */
export async function readGit(call: Call): Promise<readonly Launch[]> {
  const { env, invocation, trace } = call;
  const reading: Reading = {
    words: call.program === "git" ? call.args : [toWord(call.program.slice("git-".length)), ...call.args],
    dir: call.cwd,
    gitDir: env.get("GIT_DIR"),
    workTree: env.get("GIT_WORK_TREE"),
    config: environmentConfig(env),
  };
  let shellAlias: string | undefined;
  // Git refuses an alias that leads back to itself, so stopping early loses nothing.
  for (const seen = new Set<string>(); seen.size < MAX_DEPTH && shellAlias === undefined;) {
    takeGlobalOptions(reading, call);
    const alias = await aliasFor(reading, call);
    if (alias === undefined || seen.has(alias)) break;
    seen.add(alias);
    if (alias.startsWith("!")) shellAlias = alias.slice(1);
    else reading.words = [...(await import("./text.ts")).splitQuoted(alias), ...reading.words.slice(1)];
  }
  const [name, ...args] = reading.words;
  const [gitDir, workTree] = [reading.gitDir, reading.workTree].map((word) => word && pathOf(reading.dir, word));
  // A repository that cannot be known must not pass for the one in the current directory.
  const lost = reading.gitDir && !gitDir || reading.workTree && !workTree;
  const command = name?.known ? name.text : "";
  if (call.program !== "git") invocation.args = reading.words.map((word) => withSource(trace, word));
  invocation.program = "git";
  invocation.git = {
    command,
    args: args.map((word) => withSource(trace, word)),
    dir: lost ? undefined : reading.dir,
    ...(gitDir && { gitDir }),
    ...(workTree && { workTree }),
    config: new Map([...reading.config].map(([key, value]) => [key, withSource(trace, toWord(value)).text])),
  };
  if (shellAlias === undefined && !STARTS_COMMANDS.test(command) && reading.config.size + env.size === 0) return [];
  const { gitLaunches } = await import("./launchers/git.ts");
  return gitLaunches(call, { command, args, dir: invocation.git.dir, config: reading.config, shellAlias });
}
