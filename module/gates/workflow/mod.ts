// Leads the agent through the steps of a workflow, and holds edits, stops and pushes until they have passed.
import type { Decision } from "../../core/decision.ts";
import {
  type Context,
  type GateEvent,
  type GateModule,
  inRepository,
  type OutgoingEvent,
  type Preview,
  type RepositoryContext,
  type SelfTest,
} from "../../gate.ts";

/** The commands that Harness tells the agent to run. Where one needs the user's yes, the hook before it asks. */
const OWN_STEPS = ["flow", "gate prep", "gate pass", "gate pause", "status", "map"].map((words) => `harness ${words}`);

export const keys: GateModule["keys"] = () => import("./keys.ts");

export const diagnose: GateModule["diagnose"] = async (context) => (await import("./diagnose.ts")).diagnose(context);

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (!inRepository(context)) return [];
  switch (event.kind) {
    case "session-start":
      return [await (await import("./turn.ts")).atSessionStart(event, context)];
    case "prompt":
      return [await (await import("./prompt.ts")).atPrompt(event, context)];
    case "user-command":
      return [await (await import("./prompt.ts")).atUserCommand(event.words, context)];
    case "plan-accepted":
      return [await (await import("./approval.ts")).atPlanAccepted(event.plan, context)];
    case "ticket-wanted":
      return [{ kind: "none", details: { ticket: (await import("./status.ts")).currentTicket(context) } }];
    case "permission": {
      const { isAllowed } = await import("../../shell/allowed.ts");
      return !event.leavesSandbox && isAllowed(event.line, OWN_STEPS, context) ? [{ kind: "approve" }] : [];
    }
    case "stop":
      return [await (await import("./turn.ts")).atStop(event, context)];
    case "edit":
      return [await (await import("./edits.ts")).checkEdit(event, context)];
    case "command":
      return [await (await import("./edits.ts")).checkShellWrites(event.line, event, context)];
    case "harness-command":
      return [await (await import("./commands.ts")).runAgentCommands(event.line, context)];
    case "command-done":
      return [await (await import("./commands.ts")).afterAgentCommand(event, context)];
    case "commit":
    case "push":
      return [await (await import("./push.ts")).checkPushHeld(event.outgoing, context)];
    case "agent-launch":
    case "agent-launched":
    case "agent-stop":
      return [await (await import("./agents.ts")).onAgent(event, context)];
    default:
      return [];
  }
}

export async function preview({ kind }: OutgoingEvent, context: RepositoryContext): Promise<Preview[]> {
  const why = kind === "push" && (await (await import("./status.ts")).describeRun(context)).pushHeld;
  return why ? [{ gate: "workflow", state: "stops", why }] : [];
}

export function selfTests(): SelfTest[] {
  const policy = "workflows: {work: {default: true, entry: {gates: [{skill: plan, agent: planner}]}}}";
  return [{ what: "an edit before a plan", policy, family: "workflow" }];
}
