// Works out each gate's state in a run, and what the agent must do next. It reads and writes nothing.
import { gateNamed, givesVerdict, type ResolvedWorkflow, type Step } from "./resolve.ts";
import { fingerprint, recordOf, type Run, type StepInputs } from "./run.ts";

export type StepState =
  | "passed"
  | "skipped"
  /** Nothing has been handed in. */
  | "open"
  /** It had a result, but its inputs have changed since. */
  | "reopened"
  /** A gate that reads it wants it done again. */
  | "revise"
  | "claimed"
  | "rejected"
  /** It has passed but for the user's yes. */
  | "unapproved"
  | "breaker";

/** The one thing that the agent must do next. */
export type Demand =
  | { readonly kind: "ticket" }
  /** Files have changed in a read-only workflow. */
  | { readonly kind: "undo"; readonly paths: readonly string[] }
  | { readonly kind: "gate"; readonly gate: Step }
  | { readonly kind: "approval"; readonly gate: Step }
  | { readonly kind: "breaker"; readonly gate: Step };

/** A run together with the workflow that it follows. */
export interface Position {
  readonly workflow: ResolvedWorkflow;
  readonly run: Run;
}

export function inputsOf({ run }: Position, gate: Step): StepInputs {
  const { members, contract, verify, output, reads } = gate;
  const changes = coveredChanges(run, gate);
  return {
    gate: JSON.stringify([members.map(({ name, agent }) => [name, agent]), contract, verify, output, reads]),
    files: changes && fingerprint(changes),
    read: reads === undefined ? "" : recordOf(run, reads).result?.artifact?.fingerprint ?? "",
  };
}

/** The agent's changes that reopen the gate, as one text. An entry gate has none. */
export function coveredChanges(run: Run, gate: Step): string {
  const changes = gate.entry ? [] : run.changes.filter(({ path }) => gate.concerns(path));
  return changes.map(({ path, after }) => `${after} ${path}`).join("\0");
}

export function sameInputs(a: StepInputs, b: StepInputs): boolean {
  return a.gate === b.gate && a.files === b.files && a.read === b.read;
}

export function stateOf(position: Position, gate: Step): StepState {
  const { tripped, revision, result } = recordOf(position.run, gate.skill);
  if (tripped) return "breaker";
  if (revision) return "revise";
  if (!result) return "open";
  if (result.kind === "rejected" || result.kind === "unmet") return "rejected";
  const inputs = inputsOf(position, gate);
  // The main agent's claim is about the files as they are when it is checked.
  const unbound = result.kind === "claimed" && gate.members.length === 0;
  if (!sameInputs(unbound ? { ...result.saw, files: inputs.files } : result.saw, inputs)) return "reopened";
  if (result.kind === "skipped") return gate.optional ? "skipped" : "open";
  if (awaited(position, gate)) return "reopened";
  return result.kind === "passed" && gate.approve && !result.approved ? "unapproved" : result.kind;
}

export function isSettled(position: Position, gate: Step): boolean {
  return ["passed", "skipped"].includes(stateOf(position, gate));
}

/** The earliest unfinished gate in the chain that this one reads. A report can be read before the user has approved it. */
export function awaited(position: Position, gate: Step): Step | undefined {
  const read = gateNamed(position.workflow, gate.reads);
  const isReadable = !read || ["passed", "skipped", "unapproved"].includes(stateOf(position, read));
  return isReadable ? undefined : awaited(position, read) ?? read;
}

/** Whether the workflow was named, a file has changed or a gate has run. Until then no gate is due. */
export function hasBegun(run: Run): boolean {
  return (run.chosen && !run.dormant) || run.changes.length > 0 ||
    Object.values(run.gates).some(({ result }) => result !== undefined);
}

/** Whether the change, with `more` lines, is too small for the gate. Once an entry gate has run, none is for those. */
export function isTooSmall({ workflow, run }: Position, gate: Step, more: number = 0): boolean {
  if (gate.min_lines === undefined) return false;
  if (gate.entry && workflow.gates.some(({ entry, skill }) => entry && recordOf(run, skill).result)) return false;
  const covered = run.changes.filter(({ path }) => gate.concerns(path));
  return covered.reduce((sum, { lines = Infinity }) => sum + lines, more) < gate.min_lines;
}

/** Whether the run needs this gate to pass, whether or not it has. */
export function isDue(position: Position, gate: Step): boolean {
  const { workflow, run } = position;
  if (isTooSmall(position, gate)) return false;
  if (run.changes.some(({ path }) => gate.concerns(path))) return true;
  if (gate.when || !hasBegun(run)) return false;
  if (gate.entry || workflow.readOnly) return gate.entry || !judgesDiff(gate);
  // In a workflow with entry gates, the other gates wait for the first edit.
  const awaitsEdits = !gate.output && workflow.gates.some(({ entry }) => entry);
  return !awaitsEdits && !judgesDiff(gate);
}

/** Whether the gate's agents review the diff, and so have nothing to do until there is one. */
export function judgesDiff(gate: Step): boolean {
  return !gate.entry && gate.members.length > 0 && givesVerdict(gate) && gate.reads === undefined;
}

/** What must happen before the turn may end. */
export function demandAtStop(position: Position): Demand | undefined {
  return firstDemand(position, position.workflow.gates);
}

/** What must happen before a push. */
export function demandAtPush(position: Position): Demand | undefined {
  return firstDemand(position, position.workflow.gates.filter(({ optional }) => !optional));
}

/**
 * What must happen before these paths may be edited; without `paths`, before any may. It ignores read-only. `linesFor`
 * gives the size of the edit in a gate's files; the default is an edit of any size.
 */
export function demandAtEdit(
  position: Position,
  paths?: readonly string[],
  linesFor: (gate: Step) => number = () => Infinity,
): Demand | undefined {
  const { workflow, run } = position;
  const edited = paths?.filter((path) => !workflow.gates.some((gate) => gate.entry && gate.isOutput(path)));
  if (edited?.length === 0) return undefined;
  if (workflow.needsTicket && run.ticket === undefined) return { kind: "ticket" };
  const guards = (gate: Step): boolean =>
    (!gate.when || (edited?.some(gate.concerns) ?? true)) && !isTooSmall(position, gate, linesFor(gate));
  return firstOpen(position, workflow.gates.filter((gate) => gate.entry && guards(gate)));
}

/** The files that a read-only workflow should not have changed. */
export function strayPaths({ workflow, run }: Position): string[] {
  return workflow.readOnly ? run.changes.map(({ path }) => path).filter((path) => !workflow.isOutput(path)) : [];
}

function firstDemand(position: Position, gates: readonly Step[]): Demand | undefined {
  const { workflow, run } = position;
  const strays = strayPaths(position);
  if (strays.length > 0) return { kind: "undo", paths: strays };
  if (workflow.needsTicket && run.ticket === undefined && hasBegun(run)) return { kind: "ticket" };
  return firstOpen(position, gates.filter((gate) => isDue(position, gate)));
}

function firstOpen(position: Position, gates: readonly Step[]): Demand | undefined {
  const open = gates.filter((gate) => !isSettled(position, gate)).flatMap((
    gate,
  ) => [awaited(position, gate) ?? [], gate]).flat();
  // A revision is wasted work while the gate that asked for it can no longer pass.
  const tripped = open.find(({ skill }) => recordOf(position.run, skill).tripped);
  if (tripped) return { kind: "breaker", gate: tripped };
  const [first] = open;
  if (!first || stateOf(position, first) !== "unapproved") return first && { kind: "gate", gate: first };
  // The user is asked about a report only when the agents that judge it have no more to say.
  const reader = open.find((gate) => gate.reads === first.skill && gate.entry === first.entry && givesVerdict(gate));
  return reader && stateOf(position, reader) !== "unapproved"
    ? { kind: "gate", gate: reader }
    : { kind: "approval", gate: first };
}
