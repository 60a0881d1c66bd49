import assert from "assert";
import type { Agent } from "./hooks.ts";

/** Asserts that each command gets `verdict`, and that a question or a refusal matches `text`. None of them runs. */
export async function expectVerdict(agent: Agent, verdict: string, commands: string[], text = /(?:)/) {
  const wrong = [];
  for (const command of commands) {
    const answer = await agent.bash(command);
    if (answer.verdict !== verdict || !text.test(answer.text)) {
      wrong.push(`${command}: ${answer.verdict} ${answer.text}`);
    }
  }
  assert.deepEqual(wrong, []);
}

/** Runs a command that must neither be asked about nor fail. */
export async function runSilently(agent: Agent, command: string) {
  const { before, result } = await agent.run(command);
  assert.equal(before.verdict, "pass", `${command}: ${before.text}`);
  assert.equal(result.code, 0, `${command}: ${result.stdout}${result.stderr}`);
}
