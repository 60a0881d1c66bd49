// What the schema cannot see in `personas` and `workflows`: names that must exist, be unique or come in order.
import { suggest } from "../../core/nearest.ts";
import { type KeyError, type KeyPath, repeats } from "../../policy/keys.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Workflow } from "./keys.ts";
import { BUILT_IN_AGENTS, gatesOf, memberOf } from "./resolve.ts";

export function personaErrors(personas: Policy["personas"]): KeyError[] {
  return Object.entries(personas).flatMap(([name, { agent }]) =>
    agentProblems(agent).map((message) => ({ path: [name, "agent"], message }))
  );
}

export function workflowErrors(workflows: Policy["workflows"], policy: Policy): KeyError[] {
  const defaults = Object.keys(workflows).filter((name) => workflows[name].default);
  return [
    ...defaults.slice(1).map((name) => ({
      path: [name, "default"],
      message: `"${defaults[0]}" is already the default workflow`,
    })),
    ...Object.hasOwn(workflows, "done")
      ? [{ path: ["done"], message: "`harness flow done` ends a run, so a workflow needs another name" }]
      : [],
    ...Object.entries(workflows).flatMap(([name, workflow]) => stepErrors(name, workflow, policy)),
  ];
}

/** Whether a project's own agent exists is for `harness doctor` to say, since its file may be on another branch. */
function agentProblems(agent: string): string[] {
  if (!agent.startsWith("harness:") || BUILT_IN_AGENTS.has(agent)) return [];
  return [`"${agent}" is no built-in agent; ${suggest(agent, [...BUILT_IN_AGENTS.keys()])}`];
}

function stepErrors(name: string, workflow: Workflow, policy: Policy): KeyError[] {
  const steps = gatesOf(workflow);
  const skills = steps.map(({ skill }) => skill);
  const entries = workflow.entry.gates.length;
  const pathOf = (
    index: number,
    key: string,
  ): KeyPath => [name, ...index < entries ? ["entry", "gates", index] : ["gates", index - entries], key];
  const errors = repeats(skills, (index) => pathOf(index, "skill"));
  for (const [index, step] of steps.entries()) {
    const report = (key: string, message: string): number => errors.push({ path: pathOf(index, key), message });
    const sets = Object.keys(policy.paths);
    for (const set of step.when ?? []) {
      if (!sets.includes(set)) report("when", `"${set}" is not in paths; ${suggest(set, sets)}`);
    }
    if (step.agent && step.personas) report("personas", "a gate has either an agent or personas");
    if (step.when?.length === 0) report("when", "it is empty, so the gate would never be demanded");
    const members = step.personas ?? (step.agent ? [step.agent] : []);
    const key = step.personas ? "personas" : "agent";
    for (const member of members.filter((each) => !Object.hasOwn(policy.personas, each))) {
      for (const problem of agentProblems(memberOf(policy, member).agent)) report(key, problem);
    }
    errors.push(...repeats(members, (at) => [...pathOf(index, key), at]));
    const placeholder = step.output?.match(/\{(?!date\}|slug\})\w*\}/)?.[0];
    if (placeholder) report("output", `"${placeholder}" stands for nothing; use {date} or {slug}`);
    if (step.reads === undefined) continue;
    if (!skills.includes(step.reads)) {
      report("reads", `"${step.reads}" is no gate of this workflow; ${suggest(step.reads, skills)}`);
    } else if (skills.indexOf(step.reads) >= index) {
      report(
        "reads",
        `"${step.reads}" does not come before this gate, so the two would wait for each other in a cycle`,
      );
    }
  }
  return errors;
}
