import { BUILT_IN_AGENTS, memberOf } from "./resolve.ts";
import { suggest } from "../../core/nearest.ts";
import { gatesOf } from "./resolve.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Workflow } from "./keys.ts";
import { type Fault, type KeyPath, repeats } from "../../policy/references.ts";

export function workflowFaults(policy: Policy): Fault[] {
  const workflows = Object.entries(policy.workflows);
  const defaults = workflows.filter(([, workflow]) => workflow.default).map(([name]) => name);
  return [
    ...defaults.slice(1).map((name) => ({
      path: ["workflows", name, "default"],
      message: `"${defaults[0]}" is already the default workflow`,
    })),
    ...Object.hasOwn(policy.workflows, "done")
      ? [{ path: ["workflows", "done"], message: "`harness flow done` ends a run, so a workflow needs another name" }]
      : [],
    ...Object.entries(policy.personas).flatMap(([name, { agent }]) =>
      agentProblems(agent).map((message) => ({ path: ["personas", name, "agent"], message }))
    ),
    ...workflows.flatMap(([name, workflow]) => gateFaults(name, workflow, policy)),
  ];
}

/** Whether a project's own agent exists is for `harness doctor` to say, since its file may be on another branch. */
function agentProblems(agent: string): string[] {
  if (!agent.startsWith("harness:") || BUILT_IN_AGENTS.has(agent)) return [];
  return [`"${agent}" is no built-in agent; ${suggest(agent, [...BUILT_IN_AGENTS.keys()])}`];
}

function gateFaults(name: string, workflow: Workflow, policy: Policy): Fault[] {
  const gates = gatesOf(workflow);
  const skills = gates.map(({ skill }) => skill);
  const entries = workflow.entry.gates.length;
  const pathOf = (
    index: number,
    key: string,
  ): KeyPath => ["workflows", name, ...index < entries ? ["entry", "gates", index] : ["gates", index - entries], key];
  const faults = repeats(skills, (index) => pathOf(index, "skill"));
  for (const [index, gate] of gates.entries()) {
    const fault = (key: string, message: string): number => faults.push({ path: pathOf(index, key), message });
    const sets = Object.keys(policy.paths);
    for (const set of gate.when ?? []) {
      if (!sets.includes(set)) fault("when", `"${set}" is not in paths; ${suggest(set, sets)}`);
    }
    if (gate.agent && gate.personas) fault("personas", "a gate has either an agent or personas");
    if (gate.when?.length === 0) fault("when", "it is empty, so the gate would never be demanded");
    const members = gate.personas ?? (gate.agent ? [gate.agent] : []);
    const key = gate.personas ? "personas" : "agent";
    for (const member of members.filter((each) => !Object.hasOwn(policy.personas, each))) {
      for (const problem of agentProblems(memberOf(policy, member).agent)) fault(key, problem);
    }
    faults.push(...repeats(members, (at) => [...pathOf(index, key), at]));
    const placeholder = gate.output?.match(/\{(?!date\}|slug\})\w*\}/)?.[0];
    if (placeholder) fault("output", `"${placeholder}" stands for nothing; use {date} or {slug}`);
    if (gate.reads === undefined) continue;
    if (!skills.includes(gate.reads)) {
      fault("reads", `"${gate.reads}" is no gate of this workflow; ${suggest(gate.reads, skills)}`);
    } else if (skills.indexOf(gate.reads) >= index) {
      fault("reads", `"${gate.reads}" does not come before this gate, so the two would wait for each other in a cycle`);
    }
  }
  return faults;
}
