// What `harness flow` and `harness gate` do, whether a hook does it for the agent or the command for a person.
import { UsageError } from "../../core/verb.ts";
import { suggest } from "../../core/nearest.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Baseline } from "../../git/attribution.ts";
import { scanCrowded } from "../../git/crowded.ts";
import { shellQuote } from "../../core/text.ts";
import { defaultWorkflow, gateNamed, hasWorkflows, type Step } from "./resolve.ts";
import { continues, endRun, prepareStart, startRun } from "./lifecycle.ts";
import { cause, damaged, instruction, needsArtifact, PAUSED } from "./messages.ts";
import { currentBaseline, record, refreshRun } from "./progress.ts";
import { namedWorkflow, type Ticket } from "./request.ts";
import { adoptAcceptedPlan, approve } from "./approval.ts";
import { forgetRounds } from "./board.ts";
import { runDueGates, takePlan } from "./run_gates.ts";
import { joinRun } from "./sessions.ts";
import { recordOf } from "./run.ts";
import { type Refusal, refusalOf, type StepEvent } from "./sequencer.ts";
import { awaited, type Demand, demandAtEdit, demandAtStop, type Position, stateOf, strayPaths } from "./position.ts";
import { readRun, updateRun } from "./state.ts";
import { briefing, describeStoredRun, nextDemand } from "./status.ts";
import { type ActionOf, Refused, type Reply, type RunAction } from "./syntax.ts";

/** An action, with all that carrying it out needs. */
export interface Plan {
  readonly action: RunAction;
  readonly issue?: Ticket;
  /** The work tree as it was when the action was planned. */
  readonly seen?: Baseline;
  /** Set when the user must agree, as when gates are open. It says why, as a clause. */
  readonly question?: string;
  /** Set in the hook before a command, which may start agents and wait for them. */
  readonly runsGates?: boolean;
}

/** Takes a snapshot and fetches what the action needs. It checks claims, as a stop would, and changes no gate. */
export async function plan(action: RunAction, context: RepositoryContext): Promise<Plan> {
  if (!hasWorkflows(context.policy)) throw new UsageError(noWorkflows(context));
  const issue = action.kind === "start" ? await prepareStart(action, context) : undefined;
  const leaves = action.kind === "start" || action.kind === "done";
  await scanCrowded(context);
  const current = await refreshRun(context, {
    byAgent: context.call !== "" || isAgentsShell(context),
    check: action.kind !== "pause",
  });
  if (current.kind === "damaged") {
    const { reason, next } = damaged(context);
    if (action.kind === "done") return { action, question: reason };
    throw new Refused(`${reason}. ${next}`);
  }
  if (current.kind === "idle") return leaves ? { action, issue, seen: await currentBaseline(context) } : { action };
  const position = await joinRun(current, action.kind === "start" ? "start" : "gate", context);
  if (!leaves) return { action };
  const stays = action.kind === "start" && continues(position.run, action);
  const demand = stays ? undefined : demandAtStop(position);
  const question = demand
    ? cause(position, demand)
    : action.kind === "start" && action.workflow !== position.workflow.name
    ? await laxness(action.workflow, context)
    : undefined;
  return { action, issue, seen: position.run.seen, question };
}

function isAgentsShell({ host, session }: RepositoryContext): boolean {
  return host === "cli" && session !== "";
}

/** Why the agent may not choose this workflow by itself, as a clause. */
async function laxness(workflow: string, context: RepositoryContext): Promise<string | undefined> {
  const usual = defaultWorkflow(context.policy);
  if (usual === undefined || context.session === "" || namedWorkflow(context) === workflow) return undefined;
  if (!(await import("./keys.ts")).isLaxer(context.policy, workflow, usual)) return undefined;
  return `"${workflow}" asks for less than the default workflow "${usual}"`;
}

export function noWorkflows({ policyState: { status, details } }: RepositoryContext): string {
  if (status === "active") return "This project has no workflows. `harness init` adds two to harness.yaml.";
  if (status === "broken") return `No workflow is in force, since harness.yaml has errors:\n${details.join("\n")}`;
  return "No workflow is in force. Those of harness.yaml wait until the user runs `harness trust`.";
}

/** Performs a planned action. Only `prep` reads anything but the store. */
export async function carryOut(
  { action, issue, seen, question, runsGates }: Plan,
  context: RepositoryContext,
): Promise<Reply> {
  const reply = (text: string): Reply => ({ data: { ...describeStoredRun(context), message: text }, text });
  if (action.kind === "start") {
    const position = adoptAcceptedPlan(await startRun(action, { issue, seen: seen! }, context), context);
    const ran = runsGates ? await runDueGates(position, dueEntryGate, context) : { position, context };
    const plan = dueEntryGate(ran.position) ? undefined : takePlan(ran.position, context);
    return reply(
      [await briefing(ran.position, ran.context), plan && `Follow the approved plan:\n\n${plan}`].filter(Boolean).join(
        "\n",
      ),
    );
  }
  const stored = readRun(context);
  if (action.kind === "done") {
    if (stored.kind === "idle") return reply("No workflow is running.");
    await endRun(context, question === undefined ? "done" : `left, although ${question}`);
    const next = describeStoredRun(context).workflow;
    return reply(`The run has ended.${next ? ` The default workflow "${next}" starts afresh.` : ""}`);
  }
  if (stored.kind !== "running") throw new Refused("No workflow is running. `harness flow` lists them.");
  const isLook = action.kind === "pause" || (action.kind === "prep" && context.session === "");
  if (!isLook) record(context, stored, { kind: "worked", session: context.session });
  switch (action.kind) {
    case "prep": {
      const gate = requireGate(stored, action.skill);
      const position = gate.entry && !isLook ? record(context, stored, { kind: "next-task" }) : stored;
      await requireRunnable(position, gate, context);
      return await (await import("./prep.ts")).prep(position, gate, action, context);
    }
    case "approve":
      return reply(await approve(action.skill && requireGate(stored, action.skill) || undefined, stored, context));
    case "pass":
      return reply(await pass(action, stored, context));
    case "pause":
      return reply(await pause(stored, context));
    case "reset":
      return reply(await reset(action, stored, context));
  }
}

function dueEntryGate(position: Position): Demand | undefined {
  const demand = demandAtStop(position);
  return demand && "gate" in demand && !demand.gate.entry ? undefined : demand;
}

function requireGate({ workflow }: Position, skill: string): Step {
  const gate = gateNamed(workflow, skill);
  if (gate) return gate;
  throw new UsageError(
    `The workflow "${workflow.name}" has no gate "${skill}"; ${
      suggest(skill, workflow.gates.map((each) => each.skill))
    }`,
  );
}

/** Throws unless the gate's agents may start. */
export async function requireRunnable(position: Position, gate: Step, context: RepositoryContext): Promise<void> {
  const demand = demandAtEdit(position);
  if (demand?.kind === "ticket") {
    throw new Refused(
      `No gate can run, since ${cause(position, demand)}.\n${await instruction(position, demand, context)}`,
    );
  }
  const blocker = recordOf(position.run, gate.skill).tripped ? "breaker" : awaited(position, gate) && "waiting";
  if (blocker) throw await refused(blocker, position, gate, context);
}

async function pass(
  { skill, token, artifact: source, skip }: ActionOf<"pass">,
  position: Position,
  context: RepositoryContext,
): Promise<string> {
  const gate = requireGate(position, skill);
  const event: StepEvent = skip === undefined
    ? { kind: "claimed", token, source }
    : { kind: "skipped", token, reason: skip };
  const refusal = refusalOf(position, gate, event);
  if (refusal) throw await refused(refusal, position, gate, context);
  if (skip === undefined && gate.members.length === 0 && needsArtifact(gate) && !gate.output && source === undefined) {
    throw new Refused(
      `The gate "${skill}" needs its report: harness gate pass ${shellQuote(skill)} ${token} --artifact FILE`,
    );
  }
  const next = record(context, position, { ...event, skill });
  if (skip !== undefined) {
    await context.log({ gate: "workflow", outcome: "skipped", name: skill, detail: skip });
    return `The gate "${skill}" is skipped.`;
  }
  if (stateOf(next, gate) === "passed") return `The gate "${skill}" has passed.`;
  return `The claim on "${skill}" is filed. Go on: Harness checks it at your next edit or stop.`;
}

async function refused(
  refusal: Refusal,
  position: Position,
  gate: Step,
  context: RepositoryContext,
): Promise<Refused> {
  const name = `"${gate.skill}"`;
  const first = awaited(position, gate) ?? gate;
  const problem: Record<Refusal, string> = {
    token: `That is not the token of the gate ${name} in this run.`,
    required: `The gate ${name} is not optional, so it cannot be skipped.`,
    breaker: `The circuit breaker of the gate ${name} is open.`,
    waiting: `The gate ${name} reads "${gate.reads}", which is not finished. Run "${first.skill}" first.`,
    "no-report":
      `The gate ${name} passes only on its agent's own report, and has no passing one for the work as it is.`,
    outdated: `The gate ${name} has moved on.`,
  };
  const target = refusal === "breaker" ? gate : first;
  const kind = recordOf(position.run, target.skill).tripped ? "breaker" : "gate";
  return new Refused(`${problem[refusal]}\n${await instruction(position, { kind, gate: target }, context)}`);
}

async function pause(position: Position, context: RepositoryContext): Promise<string> {
  const demand = nextDemand(position);
  if (!demand) {
    // The task is not finished, so the user's answer must not begin a new one.
    record(context, position, { kind: "released", notice: `${PAUSED}.` });
    return "No gate is open, so the turn can end as it is.";
  }
  const still = cause(position, demand);
  record(context, position, { kind: "released", notice: `${PAUSED}, and ${still}.` });
  await context.log({
    gate: "workflow",
    outcome: "noted",
    name: "gate" in demand ? demand.gate.skill : undefined,
    detail: "paused",
  });
  return `This turn may end; ask your question now. Afterwards ${still}.`;
}

async function reset({ skill }: ActionOf<"reset">, position: Position, context: RepositoryContext): Promise<string> {
  const { workflow, run } = position;
  const gates = skill === undefined ? workflow.gates : [requireGate(position, skill)];
  const tripped = gates.filter((gate) => recordOf(run, gate.skill).tripped).map((gate) => gate.skill);
  const strays = new Set(skill === undefined ? strayPaths(position) : []);
  for (const gate of gates) {
    record(context, position, { kind: "reset", skill: gate.skill });
    forgetRounds(run, gate, context);
  }
  updateRun(context, position, ({ run }) => ({ ...run, changes: run.changes.filter(({ path }) => !strays.has(path)) }));
  const done = [
    ...tripped.map((name) => `The circuit breaker of "${name}" is reset. The gate has yet to pass.`),
    ...strays.size > 0 ? ["The changes made during the read-only workflow are accepted."] : [],
  ].join("\n") || "No circuit breaker was open. The counts start again, and rejected work may be judged again.";
  await context.log({ gate: "workflow", outcome: "granted", name: skill ?? workflow.name, detail: done });
  return done;
}
