// The same scripted session in any host.

import assert from "assert";
import { ifExists } from "../../../module/marker/files.ts";
import type { Repo } from "../sandbox.ts";
import type { ChatCall, ChatTurn } from "./chat_api.ts";
import { bash, tool } from "./messages_api.ts";
import { applyPatch, shell } from "./responses_api.ts";
import { type CodexOptions, type HostName, type HostRun, runClaude, runCodex, runCopilot, runGemini } from "./run.ts";

/** The hosts that most tests run in. The other two start slowly, and have fewer, longer sessions. */
export const HOSTS: readonly HostName[] = ["claude", "codex"];
export const ALL_HOSTS: readonly HostName[] = [...HOSTS, "copilot", "gemini"];

/** What the model does: it runs a command, creates a file, or tries to end its turn with these words. */
export type Step = string | { readonly create: string; readonly text: string } | { readonly say: string };

/** Has the model take each step in turn. */
export function runCommands(
  host: HostName,
  repo: Repo,
  steps: readonly Step[],
  options?: CodexOptions,
): Promise<HostRun<unknown>> {
  function turns<Turn>(run: (command: string) => Turn, create: (path: string, text: string) => Turn) {
    const main = steps.map((step) =>
      typeof step === "string" ? run(step) : "say" in step ? step.say : create(`${repo.root}/${step.create}`, step.text)
    );
    return { main };
  }
  switch (host) {
    case "claude":
      return runClaude(repo, turns(bash, (file_path, content) => tool("Write", { file_path, content })), options);
    case "codex":
      return runCodex(
        repo,
        turns((command) => shell(command), (path, text) => applyPatch(addFile(path, text))),
        options,
      );
    case "copilot":
      return runCopilot(repo, turns(CHAT.copilot.run, CHAT.copilot.create), options);
    case "gemini":
      return runGemini(repo, turns(CHAT.gemini.run, CHAT.gemini.create), options);
  }
}

/** The patch that creates a file, whose text must end with a newline. */
export function addFile(path: string, text: string): string {
  return `*** Begin Patch\n*** Add File: ${path}\n${text.replace(/^(?=[^])/gm, "+")}*** End Patch\n`;
}

/** How Copilot CLI and Gemini CLI are run, and how their models call tools. `report` is a subagent's last turn. */
export const CHAT = {
  copilot: {
    start: runCopilot,
    run: (command: string): ChatCall => ({ tool: "bash", input: { command, description: "Run it" } }),
    create: (path: string, file_text: string): ChatCall => ({ tool: "create", input: { path, file_text } }),
    read: (path: string): ChatCall => ({ tool: "view", input: { path } }),
    launch: (agent_type: string, prompt: string): ChatCall => ({
      tool: "task",
      input: { name: "helper", description: "Help", agent_type, prompt, mode: "background" },
    }),
    report: (text: string): ChatTurn => text,
  },
  gemini: {
    start: runGemini,
    run: (command: string): ChatCall => ({ tool: "run_shell_command", input: { command } }),
    create: (file_path: string, content: string): ChatCall => ({ tool: "write_file", input: { file_path, content } }),
    read: (file_path: string): ChatCall => ({ tool: "read_file", input: { file_path } }),
    launch: (type: string, prompt: string): ChatCall => ({
      tool: "invoke_agent",
      input: { agent_name: type.replace(":", "-"), prompt },
    }),
    report: (result: string): ChatTurn => ({ tool: "complete_task", input: { result } }),
  },
};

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
