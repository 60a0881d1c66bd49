// A workflow of the policy, with its names resolved.
import { globMatcher } from "../../policy/globs.ts";
import type { Persona, StepSettings, Workflow } from "./keys.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Contract } from "../../review/contracts.ts";

/** The plugin's own agents, each with the contract of its report. */
export const BUILT_IN_AGENTS: ReadonlyMap<string, Contract> = new Map([
  ["harness:planner", "plan"],
  ["harness:plan-reviewer", "approval"],
  ["harness:qa-reviewer", "findings"],
  ["harness:po-reviewer", "findings"],
  ["harness:architect-reviewer", "findings"],
  ["harness:security-reviewer", "findings"],
  ["harness:code-reviewer", "findings"],
]);

export interface Member extends Persona {
  /** The persona or agent, as harness.yaml spells it. */
  readonly name: string;
}

/** One of a workflow's gates. The type `Gate` is the engine's. */
export interface Step extends StepSettings {
  readonly entry: boolean;
  /** Who runs it. With none, the main agent does. */
  readonly members: readonly Member[];
  readonly contract: Contract | undefined;
  /** Whether a later gate reads its report. */
  readonly isRead: boolean;
  /** Whether a change to this path, relative to the root, makes the gate due. */
  concerns(path: string): boolean;
  isOutput(path: string): boolean;
}

export interface ResolvedWorkflow {
  readonly name: string;
  readonly readOnly: boolean;
  readonly needsTicket: boolean;
  /** The entry gates, then the others. */
  readonly gates: readonly Step[];
  isOutput(path: string): boolean;
}

export function defaultWorkflow(policy: Policy): string | undefined {
  return Object.keys(policy.workflows).find((name) => policy.workflows[name].default);
}

export function resolveWorkflow(policy: Policy, name: string): ResolvedWorkflow {
  const workflow = policy.workflows[name];
  const all = gatesOf(workflow);
  const outputs = all.map(({ output }) => output === undefined ? undefined : outputPattern(output));
  const isOutput = (path: string): boolean => outputs.some((pattern) => pattern?.test(path));
  const gates = all.map((gate, index): Step => {
    const members = (gate.personas ?? (gate.agent ? [gate.agent] : [])).map((each) => memberOf(policy, each));
    const isWatched = gate.when ? setMatcher(policy, gate.when) : (): boolean => true;
    const entry = index < workflow.entry.gates.length;
    return {
      ...gate,
      entry,
      min_lines: entry ? entryLimit(gate, all) : gate.min_lines,
      members,
      contract: gate.expect ?? contractOf(gate, members),
      isRead: all.some(({ reads }) => reads === gate.skill),
      // One gate's output never reopens another, or two gates that write would reopen each other for ever.
      concerns: (path) => !isOutput(path) && isWatched(path),
      isOutput: (path) => outputs[index]?.test(path) ?? false,
    };
  });
  return {
    name,
    readOnly: workflow.permissions === "read-only",
    needsTicket: workflow.entry.require_ticket,
    gates,
    isOutput,
  };
}

export function gateNamed(workflow: ResolvedWorkflow, skill: string | undefined): Step | undefined {
  return workflow.gates.find((gate) => gate.skill === skill);
}

/** The entry gate whose report is the task's plan. */
export function planGate(workflow: ResolvedWorkflow): Step | undefined {
  return workflow.gates.find(({ entry, contract }) => entry && contract === "plan");
}

/** Whether its report is a yes or no on someone else's work. */
export function givesVerdict({ contract }: Step): boolean {
  return contract === "approval" || contract === "findings";
}

/** `name` is a persona, a built-in agent with or without `harness:`, or any other agent. */
export function memberOf(policy: Policy, name: string): Member {
  const persona: Persona = Object.hasOwn(policy.personas, name)
    ? policy.personas[name]
    : { agent: name, context: [], reviewer: "auto" };
  const builtIn = `harness:${persona.agent}`;
  return { ...persona, name, agent: BUILT_IN_AGENTS.has(builtIn) ? builtIn : persona.agent };
}

/** A change that needs no plan needs no review of one, so an entry gate has the `min_lines` of the gate that it reads. */
function entryLimit({ min_lines, reads }: StepSettings, all: readonly StepSettings[]): number | undefined {
  const read = all.find(({ skill }) => skill === reads);
  return min_lines ?? (read && entryLimit(read, all));
}

function contractOf(gate: StepSettings, members: readonly Member[]): Contract | undefined {
  if (members.length === 0) return undefined;
  const [first, ...others] = members.map(({ agent }) => BUILT_IN_AGENTS.get(agent));
  return first && others.every((each) => each === first) ? first : gate.personas ? "findings" : "text";
}

function setMatcher(policy: Policy, names: readonly string[]): (path: string) => boolean {
  const sets = names.map((name) => [policy.paths[name].include, policy.paths[name].exclude].map(globMatcher));
  return (path) => sets.some(([included, excluded]) => included(path) && !excluded(path));
}

function outputPattern(output: string): RegExp {
  const parts = output.replace(/^(\.\/)+/, "").split(/(\{date\}|\{slug\})/).map((part) =>
    part === "{date}" ? "\\d{4}-\\d{2}-\\d{2}" : part === "{slug}" ? "[^/]+" : RegExp.escape(part)
  );
  return new RegExp(`^${parts.join("")}$`);
}

export function hasWorkflows(policy: Policy): boolean {
  return Object.keys(policy.workflows).length > 0;
}

/** A workflow's entry gates, then the others. */
export function gatesOf(workflow: Workflow): StepSettings[] {
  return [...workflow.entry.gates, ...workflow.gates];
}
