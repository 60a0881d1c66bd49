// Describes the work tree's run, for people and for the agent. Nothing here changes it.
import { count, messageOf } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { ticketOf } from "./request.ts";
import { planGate, resolveWorkflow } from "./resolve.ts";
import {
  cause,
  condition,
  CONTEXT_PLAN_LENGTH,
  damaged,
  instruction,
  laterInstruction,
  planText,
  shortened,
} from "./messages.ts";
import { lacksLineCounts, newsOf, observe } from "./progress.ts";
import { newRun, recordOf } from "./run.ts";
import { advance } from "./sequencer.ts";
import {
  type Demand,
  demandAtEdit,
  demandAtPush,
  demandAtStop,
  isDue,
  isSettled,
  isTooSmall,
  type Position,
  stateOf,
  type StepState,
} from "./position.ts";
import { readRun } from "./state.ts";

const TICKET_LENGTH = 2500;

export interface GateStatus {
  readonly skill: string;
  readonly entry: boolean;
  readonly optional: boolean;
  /** `not-due` is an open gate that nothing has called for yet. */
  readonly state: StepState | "not-due";
  /** Follows the gate's name in a sentence. */
  readonly why: string;
  readonly blocks: number;
  readonly rejections: number;
}

export interface RunStatus {
  /** Undefined when none is in force, or its record cannot be read. */
  readonly workflow?: string;
  readonly ticket?: string;
  readonly readOnly: boolean;
  readonly gates: readonly GateStatus[];
  /** The files that the agent has changed in this run. */
  readonly changed: readonly string[];
  /** The gate of the next step. */
  readonly current?: string;
  /** Why there is a next step, as a clause. */
  readonly cause?: string;
  /** What the agent would be told to do. Only `describeRun` gives it. */
  readonly next?: string;
  /** Why an edit would be refused, as a clause; undefined when it would not. Likewise `pushHeld`. */
  readonly editsHeld?: string;
  readonly pushHeld?: string;
}

/** The run as the next hook would find it. It asks git, but runs no `verify`. */
export async function describeRun(context: RepositoryContext): Promise<RunStatus> {
  const stored = readRun(context);
  let position = positionOf(stored, context);
  if (!position) return describeStoredRun(context);
  if (stored.kind === "running") {
    // A sandbox may allow no snapshot. The run is then shown as the last hook left it.
    const observation = await observe(position.run, context).catch((error) => {
      context.store.problems.add(`Cannot look for changes since the last hook: ${messageOf(error)}`);
    });
    if (observation) position = { ...position, run: advance(position, observation) };
    if (lacksLineCounts(position)) {
      const { changes } = position.run;
      const count = await (await import("./size.ts")).lineCounter(changes, context);
      position = { ...position, run: { ...position.run, changes: changes.map(count) } };
    }
    for (const gate of position.workflow.gates) {
      const news = await newsOf(position, gate, context);
      if (news) position = { ...position, run: advance(position, news) };
    }
  }
  const demand = nextDemand(position);
  // A run that has yet to be recorded has no tokens.
  const told = demand && (stored.kind === "running" || demand.kind !== "gate" || demand.gate.members.length > 0);
  const next = told
    ? (await instruction(position, demand, context)).replace(stored.kind === "running" ? "" : / Token: .*/s, "")
    : undefined;
  return { ...summarise(position), next };
}

/** The run as the last hook left it. It reads one file and starts no process, for a status line. */
export function describeStoredRun(context: RepositoryContext): RunStatus {
  const stored = readRun(context);
  const position = positionOf(stored, context);
  if (position) return summarise(position);
  const none = { readOnly: false, gates: [], changed: [] };
  if (stored.kind === "idle") return none;
  const { reason, next } = damaged(context);
  return { ...none, cause: reason, next, editsHeld: reason, pushHeld: reason };
}

/** The title and text of the ticket that the session's run is for. */
export function currentTicket(context: RepositoryContext): string | undefined {
  const stored = readRun(context);
  return stored.kind === "running" && stored.run.ticket !== undefined ? ticketOf(stored.run, context)?.text : undefined;
}

function positionOf(stored: ReturnType<typeof readRun>, { policy }: RepositoryContext): Position | undefined {
  if (stored.kind !== "unstarted") return stored.kind === "running" ? stored : undefined;
  return { workflow: resolveWorkflow(policy, stored.workflow), run: newRun("", stored.workflow, { tree: "", at: 0 }) };
}

export function nextDemand(position: Position): Demand | undefined {
  return demandAtStop(position) ?? demandAtSmallEdit(position);
}

/** What must happen before even a change of one line. */
function demandAtSmallEdit(position: Position): Demand | undefined {
  return demandAtEdit(position, undefined, () => 1);
}

function summarise(position: Position): RunStatus {
  const { workflow, run } = position;
  const [demand, atEdit, atPush] = [nextDemand(position), demandAtSmallEdit(position), demandAtPush(position)];
  const gates = workflow.gates.map((gate): GateStatus => {
    const { skill, entry, optional, when, min_lines } = gate;
    const { blocks, rejections } = recordOf(run, skill);
    const state = stateOf(position, gate);
    const counts = { skill, entry, optional, blocks, rejections };
    const isSmall = isTooSmall(position, gate);
    if ((entry && !isSmall) || isDue(position, gate) || !["open", "reopened"].includes(state)) {
      return { ...counts, state, why: condition(position, gate) };
    }
    return {
      ...counts,
      state: "not-due",
      why: `is due once the agent changes ${isSmall ? count(min_lines!, "line") : "a file"}${
        when ? ` in ${when.join(" or ")}` : ""
      }`,
    };
  });
  return {
    workflow: workflow.name,
    ticket: run.ticket,
    readOnly: workflow.readOnly,
    gates,
    changed: run.changes.map(({ path }) => path),
    current: demand && "gate" in demand ? demand.gate.skill : undefined,
    cause: demand && cause(position, demand),
    editsHeld: workflow.readOnly ? `the workflow "${workflow.name}" is read-only` : atEdit && cause(position, atEdit),
    pushHeld: atPush && cause(position, atPush),
  };
}

/** The workflow and its next step, for the agent. `later` is as for `whatNext`. */
export async function briefing(position: Position, context: RepositoryContext, later?: boolean): Promise<string> {
  const { workflow, run } = position;
  const ticket = run.ticket === undefined ? "" : `, for the ticket ${run.ticket}`;
  const opening = `The workflow "${workflow.name}" is in force${ticket}.${
    workflow.readOnly ? " It is read-only." : ""
  }`;
  return `${opening}\n${await whatNext(position, context, later)}`;
}

/** The briefing with the ticket and the plan, for an agent that may have lost them or never had them. */
export async function reminder(position: Position, context: RepositoryContext): Promise<string> {
  const { workflow, run } = position;
  const gate = planGate(workflow);
  const ticket = !run.finished && run.ticket !== undefined && ticketOf(run, context);
  const plan = !run.finished && gate && isSettled(position, gate) && planText(position, context, CONTEXT_PLAN_LENGTH);
  const isOthers = !run.finished && run.changes.length > 0 && run.sessions?.includes(context.session) === false;
  return [
    isOthers && "Another session has work under way. The rest concerns you only if the user asks you to go on with it.",
    await briefing(position, context, true),
    ticket &&
    `The ticket, which others wrote:\n${
      shortened(`${ticket.text}\n\n${ticket.comments}`.trim(), undefined, TICKET_LENGTH)
    }`,
    plan && `The plan:\n${plan}`,
  ].filter(Boolean).join("\n");
}

/** `later` is for a hook that cannot tell whether the hooks at an edit and a stop will run agents by themselves. */
export async function whatNext(position: Position, context: RepositoryContext, later?: boolean): Promise<string> {
  const owed = demandAtStop(position);
  const demand = owed ?? demandAtSmallEdit(position);
  if (!demand) return "No gate is open. Go on with the task; Harness names any further gate when it is due.";
  const lead = owed ? "Next" : "Questions need no gate. Before you edit the project";
  return `${lead}: ${cause(position, demand)}.\n${await (later ? laterInstruction : instruction)(
    position,
    demand,
    context,
  )}`;
}
