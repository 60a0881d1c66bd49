// A project with review turned on, and reviewers whose replies a test chooses.
import assert from "assert";
import { readLog } from "../../module/marker/log.ts";
import { Store } from "../../module/marker/store.ts";
import { adopt, type Agent } from "./hooks.ts";
import type { Repo, Sandbox } from "./sandbox.ts";

export const REVIEWER = "harness:code-reviewer";
export const PUSH = "git push -u origin HEAD";
export const CLEAN = JSON.stringify({ findings: [], earlier: [] });

export function finding(file: string, fields: Record<string, unknown> = {}) {
  const what = { problem: "Any caller can delete any account", fix: "Check the session" };
  return { severity: "critical", confidence: "high", category: "auth", file, line: 1, ...what, ...fields };
}

export function found(...findings: unknown[]) {
  return JSON.stringify({ findings, earlier: [] });
}

/** A reply that gives `status` to each earlier finding that the prompt asks about. */
export function answering(status: "fixed" | "open") {
  return (prompt: string) =>
    JSON.stringify({ findings: [], earlier: [...prompt.matchAll(/^id (\w+) \[/gm)].map(([, id]) => ({ id, status })) });
}

/** `count` distinct lines of code. */
export function source(name: string, count = 40) {
  return Array.from({ length: count }, (_, n) => `export const ${name}${n} = compute("${name}", ${n});\n`).join("");
}

/** On the branch "topic", with main pushed. `review` is the value of that key, and `connect` adds the remote. */
export async function project(
  box: Sandbox,
  { review = "{}", name = "project", connect = (repo: Repo) => repo.addRemote() } = {},
) {
  const repo = await box.repo({ "README.md": "# Project\n", "src/old.ts": source("old") }, name);
  await adopt(repo, `review: ${review}\n`);
  const remote = await connect(repo);
  await repo.git("switch", "-qc", "topic");
  return Object.assign(repo, { remote });
}

export function reviewLog(repo: Repo) {
  return [...readLog(new Store(`${repo.root}/.git/harness`, "test"))].reverse()
    .filter(({ gate, outcome }) => gate === "review" && outcome !== "refused" && outcome !== "asked");
}

/** Plays Claude Code's side of one subagent, hook by hook. */
export async function launch(agent: Agent, prompt = "review", type = REVIEWER) {
  const call = agent.call("Agent", { subagent_type: type, prompt, description: "Review" });
  const answer = await agent.send("PreToolUse", call);
  const given = String(answer.updatedInput?.prompt ?? prompt);
  const agentId = crypto.randomUUID();
  return {
    answer,
    prompt: given,
    stop: (report: string) =>
      agent.send("SubagentStop", { agent_id: agentId, agent_type: type, last_assistant_message: report }),
    returned: (prompt = given) => agent.send("PostToolUse", { ...call, tool_response: { agentId, prompt } }),
  };
}

/** Has `command` refused, runs one reviewer in the foreground, and gives the prompt that it got. */
export async function reviewFor(agent: Agent, reply: string | ((prompt: string) => string) = CLEAN, command = PUSH) {
  assert.match((await agent.bash(command)).text, /nobody has reviewed/);
  const reviewer = await launch(agent);
  assert.ok(reviewer.answer.updatedInput, reviewer.answer.text);
  assert.equal((await reviewer.stop(typeof reply === "string" ? reply : reply(reviewer.prompt))).stdout, "");
  assert.match((await reviewer.returned()).text, /^harness: the review /);
  return reviewer.prompt;
}
