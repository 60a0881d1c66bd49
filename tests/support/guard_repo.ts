// The repository in which the guard's labelled commands are judged, and the guard wired to it.

import assert from "assert";
import { gitFacts } from "../../module/git/facts/mod.ts";
import { tryGit } from "../../module/git/run.ts";
import { guardLine } from "../../module/gates/guard/guard.ts";
import type { Decision } from "../../module/core/decision.ts";
import type { GuardContext, GuardPolicy } from "../../module/gates/guard/types.ts";
import { analyse } from "../../module/shell/analyse.ts";
import type { Repo, Sandbox } from "./sandbox.ts";

const TRACKED = ["README.md", "file.txt", "src/main.ts", "src/main.rs"];
const IGNORED = ["dist", "build", "node_modules", "target", "coverage"];

/** `$HOME/project` on `main`, with no remote: four modified files, an untracked one, and five ignored folders. */
export async function guardRepo(box: Sandbox): Promise<Repo> {
  const files = (text: string) => Object.fromEntries(TRACKED.map((path) => [path, text]));
  const repo = await box.repo({ ...files("committed\n"), ".gitignore": `${IGNORED.join("\n")}\n` });
  repo.write({ ...files("modified\n"), "notes.txt": "untracked\n" });
  repo.write(Object.fromEntries(IGNORED.map((dir) => [`${dir}/output.js`, "built\n"])));
  return repo;
}

export type GuardOptions = Partial<Omit<GuardContext, "policy">> & { cwd?: string; policy?: Partial<GuardPolicy> };

export function guardContext(repo: Repo, { policy, ...rest }: GuardOptions = {}): GuardContext {
  return {
    home: repo.box.home,
    project: repo.root,
    commonDir: `${repo.root}/.git`,
    facts: gitFacts(),
    policy: { off: [], rules: [], ...policy },
    ...rest,
  };
}

/** The guard's decision on `command` in `repo`. The command is never run. */
export async function decide(repo: Repo, command: string, options: GuardOptions = {}): Promise<Decision> {
  const context = guardContext(repo, options);
  const line = await analyse(command, {
    cwd: options.cwd ?? context.project,
    home: context.home,
    tmpdir: context.tmpdir,
    repositoryRoot: async (dir) => (await context.facts.repository(dir))?.root,
    isDirectory: async (path) => await context.facts.kind(path) === "directory",
    mayBeZsh: true,
    readScript: context.facts.text,
    trackedFiles: (dir) => context.facts.listed({ dir }, []),
    gitAlias: (dir, name) => tryGit(dir, ["config", "--local", "--get", `alias.${name}`]),
  });
  return guardLine(line, context);
}

/** The rule that decides, or "pass". */
export async function ruleFor(repo: Repo, command: string, options?: GuardOptions): Promise<string> {
  const decision = await decide(repo, command, options);
  return "rule" in decision ? decision.rule : "pass";
}

/** Asserts which rule decides each command. */
export async function expectRules(repo: Repo, expected: Record<string, string>, options?: GuardOptions): Promise<void> {
  const actual: Record<string, string> = {};
  for (const command of Object.keys(expected)) actual[command] = await ruleFor(repo, command, options);
  assert.deepEqual(actual, expected);
}
