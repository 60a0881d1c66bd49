// Runs the gates that have agents, from a hook and with no turn of the main agent.
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { messageOf } from "../../core/text.ts";
import { type RepositoryContext, requireHook } from "../../gate.ts";
import { worktreeId } from "../../policy/state.ts";
import { planText, runsByItself } from "./messages.ts";
import { type Demand, inputsOf, isSettled, type Position, sameInputs } from "./position.ts";
import { record, refreshRun } from "./progress.ts";
import { planGate, type Step } from "./resolve.ts";
import { recordOf } from "./run.ts";
import { updateRun } from "./state.ts";
import { VerdictStands } from "./syntax.ts";

export interface Ran {
  readonly position: Position;
  /** The context for messages about what is left. It lacks the host's module if that has failed. */
  readonly context: RepositoryContext;
}

/** Runs the gates that `demandOf` names, with their revisions, until the next step is the main agent's or the user's. */
export async function runDueGates(
  known: Position,
  demandOf: (position: Position) => Demand | undefined,
  context: RepositoryContext,
): Promise<Ran> {
  const runnable = (position: Position): Step | undefined => {
    const demand = demandOf(position);
    if (demand?.kind !== "gate" || !runsByItself(demand.gate, context)) return undefined;
    // An agent would write the same report again, and `verify` fail on it again.
    const { result } = recordOf(position.run, demand.gate.skill);
    const isStuck = result?.kind === "unmet" && sameInputs(result.saw, inputsOf(position, demand.gate));
    return isStuck ? undefined : demand.gate;
  };
  if (!runnable(known)) return { position: known, context };
  requireHook(context);
  const lock = `workflow-agents-${worktreeId(context.repository)}-${known.run.side ?? ""}`;
  return await context.store.exclusively(lock, async () => {
    let position = record(context, known, { kind: "worked", session: context.session });
    // Gates can reopen each other without end, as when something else keeps writing files.
    const most = position.workflow.gates.reduce((sum, gate) => sum + 2 * gate.max_blocks, 0);
    for (let runs = 0, outcome: Outcome = "reported";; runs++) {
      const current = await refreshRun(context, { byAgent: true, check: true });
      if (current.kind === "running") position = current;
      const gate = outcome === "reported" && runs < most && current.kind === "running" && runnable(position);
      if (!gate) {
        return { position, context: outcome === "needs-launch" ? { ...context, runAgent: undefined } : context };
      }
      outcome = await runGate(position, gate, context);
    }
  });
}

type Outcome = "reported" | "needs-launch" | "stopped";

async function runGate(position: Position, gate: Step, context: RepositoryContext): Promise<Outcome> {
  const [{ gather }, { askMembers, recordFailure }] = await Promise.all([
    import("./bundle.ts"),
    import("./reports.ts"),
  ]);
  const fail = async (failure: CouldNotRun): Promise<Outcome> => {
    await recordFailure({ run: position.run.id, skill: gate.skill }, undefined, failure, context);
    return "stopped";
  };
  try {
    const bundle = await gather(position, gate, undefined, context);
    context.progress?.(`Running the gate "${gate.skill}"`);
    const { failure, launch } = await askMembers(position.run, bundle, context);
    if (failure || launch.length > 0) return failure ? "stopped" : "needs-launch";
    if (gate.skill === planGate(position.workflow)?.skill) {
      updateRun(context, position, ({ run }) => ({ ...run, planUntold: true }));
    }
    return "reported";
  } catch (error) {
    if (error instanceof VerdictStands) return "stopped";
    const [cause, ...remedy] = messageOf(error).split("\n");
    return await fail(couldNotRun(cause.replace(/\.$/, ""), remedy.join(" ")));
  }
}

/** The plan that Harness has had made, unless the agent already has it or its gate is open. */
export function takePlan(position: Position, context: RepositoryContext, most?: number): string | undefined {
  const gate = planGate(position.workflow);
  if (!position.run.planUntold || (gate && !isSettled(position, gate))) return undefined;
  updateRun(context, position, ({ run }) => ({ ...run, planUntold: undefined }));
  return planText(position, context, most);
}
