import { suggest } from "./nearest.ts";
import { gatesOf, type Policy, type Workflow } from "./policy.ts";
import { type Fault, type KeyPath, repeats } from "./references.ts";

export function workflowFaults(policy: Policy): Fault[] {
  const workflows = Object.entries(policy.workflows);
  const defaults = workflows.filter(([, workflow]) => workflow.default).map(([name]) => name);
  return [
    ...defaults.slice(1).map((name) => ({
      path: ["workflows", name, "default"],
      message: `"${defaults[0]}" is already the default workflow`,
    })),
    ...workflows.flatMap(([name, workflow]) => gateFaults(name, workflow, policy)),
  ];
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
    if (gate.reads === undefined) continue;
    if (!skills.includes(gate.reads)) {
      fault("reads", `"${gate.reads}" is no gate of this workflow; ${suggest(gate.reads, skills)}`);
    } else if (skills.indexOf(gate.reads) >= index) {
      fault("reads", `"${gate.reads}" does not come before this gate, so the two would wait for each other in a cycle`);
    }
  }
  return faults;
}
