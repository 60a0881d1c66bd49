// A subagent's launch and end. One that is nobody's passes untouched.
import { hasWorkflows } from "../config/policy.ts";
import type { Decision } from "../decision.ts";
import type { Event } from "../host/event.ts";
import { atLaunch, atLaunched, atStop, type Owner } from "../review/subagents.ts";
import { type Context, inRepository } from "./context.ts";
import type { Run } from "./run.ts";

export async function onAgent(event: Event, { context }: Run): Promise<Decision[]> {
  if (!inRepository(context)) return [];
  switch (event.kind) {
    case "agent-launch":
      return [await atLaunch(event, await ownersOf(context), context)];
    case "agent-launched":
      return [await atLaunched(event, () => ownersOf(context), context)];
    case "agent-stop":
      return [await atStop(event, () => ownersOf(context), context)];
    default:
      return [];
  }
}

async function ownersOf(context: Context): Promise<Owner[]> {
  return hasWorkflows(context.policy) ? [(await import("../workflow/agents.ts")).gateOwner] : [];
}
