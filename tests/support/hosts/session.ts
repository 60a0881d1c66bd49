// The same scripted session in either host.

import assert from "assert";
import { ifExists } from "../../../module/marker/files.ts";
import type { Repo } from "../sandbox.ts";
import { bash } from "./messages_api.ts";
import { shell } from "./responses_api.ts";
import { type CodexOptions, type HostName, type HostRun, runClaude, runCodex } from "./run.ts";

export const HOSTS: readonly HostName[] = ["claude", "codex"];

/** Has the model ask for each command in turn. */
export function runCommands(
  host: HostName,
  repo: Repo,
  commands: readonly string[],
  options?: CodexOptions,
): Promise<HostRun<unknown>> {
  return host === "claude"
    ? runClaude(repo, { main: commands.map(bash) }, options)
    : runCodex(repo, { main: commands.map((command) => shell(command)) }, options);
}

/** Asserts that the host runs a harmless command and refuses one that would discard work, and that one hook saw it. */
export async function assertGuarded(host: HostName, repo: Repo, options?: CodexOptions): Promise<void> {
  const draft = `${crypto.randomUUID()}\n`;
  repo.write({ "README.md": draft });
  const earlier = refusalsIn(repo);
  const { results, stderr } = await runCommands(host, repo, ["echo $((6 * 7))", "git reset --hard"], options);
  assert.match(results[0] ?? stderr, /\b42\b/);
  assert.match(results[1], /harness: .*git reset --hard.*discard/s);
  assert.equal(repo.read("README.md"), draft);
  assert.equal(refusalsIn(repo) - earlier, 1);
}

function refusalsIn(repo: Repo): number {
  const log = ifExists(() => repo.read(".git/harness/log.jsonl")) ?? "";
  return log.split("\n").filter((line) => line.includes("git.reset-hard")).length;
}
