// What a workflow does at the session's start and at the agent's stop.
import { type Decision, NONE } from "../../core/decision.ts";
import { type RepositoryContext, userCommand } from "../../gate.ts";
import type { EventOf } from "../../core/event.ts";
import { refreshRun } from "./progress.ts";
import { stop, type StopOutcome } from "./sequencer.ts";
import { demandAtStop, type Position } from "./position.ts";
import { readRun, updateRun } from "./state.ts";

export async function atSessionStart(event: EventOf<"session-start">, context: RepositoryContext): Promise<Decision> {
  // Compaction may come in the middle of a turn or between two, so it cannot tell whose changes it would see.
  const stored = readRun(context);
  const isCompaction = event.source === "compact" && stored.kind === "running";
  const current = isCompaction ? stored : await refreshRun(context, { byAgent: false });
  if (current.kind === "idle") return NONE;
  if (current.kind === "damaged") return await tellDamaged(context);
  return { kind: "context", text: `harness: ${await (await import("./status.ts")).reminder(current, context)}` };
}

export async function atStop(event: EventOf<"stop">, caller: RepositoryContext): Promise<Decision> {
  if (event.message && !event.agent) (await import("./request.ts")).noteMessage(event.message, caller);
  const stored = readRun(caller);
  if (stored.kind === "idle" || (stored.kind === "running" && awaitsReviewer(event, stored))) return NONE;
  const current = await refreshRun(caller, { byAgent: true, check: true, late: true });
  if (current.kind === "idle") return NONE;
  if (current.kind === "damaged") return await tellDamaged(caller);
  const { session } = caller;
  const { activity = {}, sessions = [session], release } = current.run;
  // A subagent in the background may go on writing after the turn.
  const isWriting = event.running.length > 0;
  if (!activity[session] && !activity[""]) {
    if (!isWriting && sessions.at(-1) === session) {
      updateRun(caller, current, ({ run }) => ({ ...run, working: false }));
    }
    return NONE;
  }

  const demand = demandAtStop(current);
  let [position, context]: [Position, RepositoryContext] = [current, caller];
  if (demand?.kind === "gate" && demand.gate.members.length > 0 && release === undefined) {
    const { CONTEXT_PLAN_LENGTH, runsByItself } = await import("./messages.ts");
    // The host wakes the agent when the subagent ends, and the gate runs at the stop after that.
    if (isWriting && runsByItself(demand.gate, caller)) return NONE;
    const { runDueGates, takePlan } = await import("./run_gates.ts");
    ({ position, context } = await runDueGates(current, demandAtStop, caller));
    const plan = position.run.changes.length === 0 && !demandAtStop(position) &&
      takePlan(position, context, CONTEXT_PLAN_LENGTH);
    if (plan) {
      return {
        kind: "deny",
        rule: "workflow.gate",
        reason: "the task now has an approved plan",
        next: `Follow it.\n\n${plan}`,
      };
    }
  }

  let outcome: StopOutcome = { kind: "end" };
  position = updateRun(context, position, (latest) => {
    const result = stop(latest);
    outcome = result.outcome;
    const { "": _anyone, ...others } = latest.run.activity ?? {};
    const run = { ...result.run, activity: { ...others, [session]: "stopped" } } as const;
    return isWriting ? { ...run, working: latest.run.working, finished: undefined } : run;
  });
  return outcome.kind === "end" ? NONE : await announce(outcome, position, context);
}

/** Whether a gate's agent is still running. The host wakes the main agent when it ends, and another stop follows. */
function awaitsReviewer({ running }: EventOf<"stop">, { workflow }: Position): boolean {
  const agents = workflow.gates.flatMap(({ members }) => members.map(({ agent }) => agent));
  return running.some(({ type }) => type.startsWith("harness:") || agents.includes(type));
}

async function announce(outcome: StopOutcome, position: Position, context: RepositoryContext): Promise<Decision> {
  const { approvalRequest, breakerRemedy, cause, PAUSE_HINT, refusal } = await import("./messages.ts");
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
    case "approval":
      return { kind: "none", notice: `harness: ${approvalRequest(position, outcome.gate, context)}` };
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
