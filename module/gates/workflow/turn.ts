// What a workflow does at the session's start, at the user's prompt and at the agent's stop.
import { type Decision, NONE } from "../../core/decision.ts";
import { type RepositoryContext, userCommand } from "../../gate.ts";
import type { EventOf } from "../../core/event.ts";
import { record, refreshRun } from "./progress.ts";
import { stop, type StopOutcome } from "./sequencer.ts";
import type { Position } from "./position.ts";
import { readRun, updateRun } from "./state.ts";

export async function atSessionStart(event: EventOf<"session-start">, context: RepositoryContext): Promise<Decision> {
  // Compaction may come in the middle of a turn or between two, so it cannot tell whose changes it would see.
  const stored = readRun(context);
  const isCompaction = event.source === "compact" && stored.kind === "running";
  const current = isCompaction ? stored : await refreshRun(context, { byAgent: false });
  if (current.kind === "idle") return NONE;
  if (current.kind === "damaged") return await tellDamaged(context);
  return { kind: "context", text: `harness: ${await (await import("./status.ts")).briefing(current, context)}` };
}

export async function atPrompt(event: EventOf<"prompt">, context: RepositoryContext): Promise<Decision> {
  const current = await refreshRun(context, { byAgent: false });
  if (current.kind === "running") {
    const position = record(context, current, { kind: "prompted" });
    if (position.run.changes.length > 0) await (await import("./pushed.ts")).endIfPushed(position, context);
  }
  // A turn that reaches this work tree from another brings no text.
  if (event.text !== "") (await import("./request.ts")).notePrompt(event.text, context);
  return NONE;
}

export async function atStop(event: EventOf<"stop">, context: RepositoryContext): Promise<Decision> {
  const stored = readRun(context);
  if (stored.kind === "idle" || (stored.kind === "running" && awaitsReviewer(event, stored))) return NONE;
  const current = await refreshRun(context, { byAgent: true, check: true, late: true });
  if (current.kind === "idle") return NONE;
  if (current.kind === "damaged") return await tellDamaged(context);

  let outcome: StopOutcome = { kind: "end" };
  const position = updateRun(context, current, (latest) => {
    const result = stop(latest);
    outcome = result.outcome;
    // A subagent in the background may go on writing after the turn.
    return event.running.length > 0 ? { ...result.run, working: latest.run.working } : result.run;
  });
  return outcome.kind === "end" ? NONE : await announce(outcome, position, context);
}

/** Whether a gate's agent is still running. The host wakes the main agent when it ends, and another stop follows. */
function awaitsReviewer({ running }: EventOf<"stop">, { workflow }: Position): boolean {
  const agents = workflow.gates.flatMap(({ members }) => members.map(({ agent }) => agent));
  return running.some(({ type }) => type.startsWith("harness:") || agents.includes(type));
}

async function announce(outcome: StopOutcome, position: Position, context: RepositoryContext): Promise<Decision> {
  const { breakerRemedy, cause, PAUSE_HINT, refusal } = await import("./messages.ts");
  switch (outcome.kind) {
    case "end":
      return NONE;
    case "block": {
      const { demand } = outcome;
      const early = demand.kind === "ticket" || (demand.kind === "gate" && demand.gate.entry);
      const slipped = early && position.run.changes.some(({ path }) => !position.workflow.isOutput(path));
      const what = slipped ? "files have changed, and the work cannot end yet" : "the work cannot end yet";
      const objection = await refusal(position, demand, { context, rule: "workflow.gate", what });
      return { ...objection, next: `${objection.next}\n${PAUSE_HINT}` };
    }
    case "released":
      return { kind: "none", notice: `harness: ${outcome.notice}` };
    case "breaker": {
      const { gate, opened } = outcome;
      if (opened) {
        await context.log({
          gate: "workflow",
          outcome: "noted",
          name: gate.skill,
          detail: "the circuit breaker opened",
        });
      }
      return {
        kind: "none",
        notice: `harness: ${cause(position, { kind: "breaker", gate })}. ${breakerRemedy(gate, context)}`,
      };
    }
    case "exhausted": {
      const still = cause(position, outcome.demand);
      await context.log({
        gate: "workflow",
        outcome: "noted",
        name: position.workflow.name,
        detail: `the turn reached its bound: ${still}`,
      });
      const notice = `harness: the agent was sent back too often, so this turn ends although ${still}. ` +
        `\`${userCommand(context, "status")}\` shows what is left.`;
      return { kind: "none", notice };
    }
  }
}

async function tellDamaged(context: RepositoryContext): Promise<Decision> {
  const { reason } = (await import("./messages.ts")).damaged(context);
  const notice = `harness: ${reason}. Edits and pushes are refused until you run \`${
    userCommand(context, "flow done")
  }\`.`;
  return { kind: "none", notice };
}
