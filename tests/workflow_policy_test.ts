// What a policy may say of workflows, and the agents that ship with them.
import assert from "assert";
import { parse } from "yaml";
import { parsePolicy } from "../module/engine/policy.ts";
import { BUILT_IN_AGENTS } from "../module/gates/workflow/resolve.ts";
import { PLUGIN_ROOT } from "./support/sandbox.ts";
import { exitGates } from "./support/workflow.ts";

Deno.test("a workflow that could not run is an error with its line", () => {
  const cases = [
    [exitGates("{ skill: a, reads: b }", "{ skill: b, reads: a }"), /cycle/],
    [exitGates("{ skill: a, reads: a }"), /cycle/],
    [exitGates("{ skill: a, agent: 'harness:planer' }"), /no built-in agent.*harness:planner/],
    [exitGates("{ skill: a, personas: [qa-reviewer, qa-reviewer] }"), /already taken/],
    [exitGates("{ skill: a, when: [] }"), /never be demanded/],
    [exitGates("{ skill: a, output: 'docs/{ticket}.md' }"), /"\{ticket\}" stands for nothing/],
    ["personas: { qa: { agent: 'harness:qa' } }", /no built-in agent/],
    ["workflows: { done: {} }", /needs another name/],
  ] as const;
  for (const [text, problem] of cases) {
    const parsed = parsePolicy(text);
    const problems = parsed.kind === "problems" ? parsed.problems.join("\n") : "";
    assert.match(problems, problem);
    assert.match(problems, /^harness\.yaml:\d+/);
  }
});

Deno.test("every built-in agent ships under its name, with no tool that writes", () => {
  for (const agent of BUILT_IN_AGENTS.keys()) {
    const name = agent.replace("harness:", "");
    const front = parse(Deno.readTextFileSync(`${PLUGIN_ROOT}/agents/${name}.md`).split("---\n")[1]) as {
      name: string;
      tools: string;
    };
    assert.equal(front.name, name);
    assert.deepEqual(front.tools.split(", ").filter((tool) => !["Read", "Grep", "Glob"].includes(tool)), []);
  }
});
