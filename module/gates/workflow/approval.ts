// The user's say on a report: their yes or their feedback, and a plan that they accepted in the host's plan mode.
import { type Decision, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { gateFile, keepArtifact } from "./artifacts.ts";
import { CONTEXT_PLAN_LENGTH } from "./messages.ts";
import { demandAtEdit, type Position, stateOf } from "./position.ts";
import { record, refreshRun } from "./progress.ts";
import { ACCEPTED_PLAN } from "./request.ts";
import { planGate, type Step } from "./resolve.ts";
import { takePlan } from "./run_gates.ts";
import { joinRun } from "./sessions.ts";
import { whatNext } from "./status.ts";
import { Refused } from "./syntax.ts";

const YES = /^(?:(?:y|yes|yep|ok|okay|approved?|i approve|lgtm|looks good|go ahead)(?:[\s,]+please)?[\s,.!]*)+$/i;

function waitingGates(position: Position): Step[] {
  return position.workflow.gates.filter((gate) => stateOf(position, gate) === "unapproved");
}

/** Records the user's yes to the gate's report, or to all that wait. Gives the text for the agent and the user. */
export async function approve(gate: Step | undefined, known: Position, context: RepositoryContext): Promise<string> {
  const gates = waitingGates(known).filter(({ skill }) => !gate || skill === gate.skill);
  if (gates.length === 0) throw new Refused(`No report${gate ? ` of "${gate.skill}"` : ""} waits for the user's yes.`);
  for (const { skill } of gates) {
    record(context, known, { kind: "approved", skill });
    await context.log({ gate: "workflow", outcome: "granted", name: skill, detail: "the user approved its report" });
  }
  return `The user has approved the report of ${gates.map(({ skill }) => `"${skill}"`).join(" and ")}.`;
}

/** Takes a prompt as the answer to a report that waits. Only a session of the run can have been shown that report. */
export async function answerReport(text: string, known: Position, context: RepositoryContext): Promise<Decision> {
  const { session } = context;
  const [gate] = waitingGates(known);
  if (!gate || !(known.run.sessions?.includes(session) ?? true)) return NONE;
  if (YES.test(text.trim())) {
    const done = `harness: ${await approve(undefined, known, context)}`;
    const position = record(context, known, { kind: "worked", session });
    const plan = demandAtEdit(position) ? undefined : takePlan(position, context, CONTEXT_PLAN_LENGTH);
    return {
      kind: "context",
      text: [done, await whatNext(position, context), plan].filter(Boolean).join("\n"),
      notice: done,
    };
  }
  const position = record(context, known, { kind: "feedback", skill: gate.skill, text: maskSecrets(text) });
  const lead = `harness: this prompt is no yes to the report of "${gate.skill}", so it counts as feedback on it.`;
  if (stateOf(position, gate) === "unapproved") {
    return {
      kind: "context",
      text: `${lead} Act on it. The report waits until the work changes or the user says yes.`,
    };
  }
  return {
    kind: "context",
    text: `${lead}\n${await whatNext(record(context, position, { kind: "worked", session }), context, true)}`,
  };
}

export async function atPlanAccepted(plan: string, context: RepositoryContext): Promise<Decision> {
  context.store.write(ACCEPTED_PLAN, context.session, { data: maskSecrets(plan) });
  const current = await refreshRun(context, { byAgent: true });
  if (current.kind === "running") adoptAcceptedPlan(await joinRun(current, [], context), context);
  return NONE;
}

/** Makes the plan that the user has accepted the report of the plan gate, if there are both. */
export function adoptAcceptedPlan(known: Position, context: RepositoryContext): Position {
  const { store, session } = context;
  const [gate, plan] = [planGate(known.workflow), store.read(ACCEPTED_PLAN, session)?.data];
  if (!gate || plan === undefined) return known;
  store.remove(ACCEPTED_PLAN, session);
  const position = record(context, record(context, known, { kind: "next-task" }), { kind: "worked", session });
  const artifact = keepArtifact(context, gateFile(position.run, gate, session), plan);
  return record(context, position, { kind: "plan-accepted", skill: gate.skill, artifact });
}
