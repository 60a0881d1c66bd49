// The events around a turn: the session's start, the user's prompt and the agent's stop.
import { hasWorkflows } from "../config/policy.ts";
import { type Decision, isObjection, NONE } from "../decision.ts";
import type { Event } from "../host/event.ts";
import { type Context, inRepository } from "./context.ts";
import type { Run } from "./run.ts";
import { isWaived } from "./stages.ts";

/** A session or a turn starts by comparing the policy file's content, which its age alone could hide. */
async function checked({ context }: Run): Promise<Context> {
  return inRepository(context) ? await context.at(context.repository) : context;
}

function checksAtStop({ policy }: Context): boolean {
  return policy.checks.some((check) => check.on.includes("stop"));
}

export async function onSessionStart(event: Event, run: Run): Promise<Decision[]> {
  if (event.kind !== "session-start") return [];
  const context = await checked(run);
  const { prune } = await import("../marker/prune.ts");
  context.store.attempt("prune old markers", () => prune(context.store));
  if (!inRepository(context)) return [];

  const decisions: Decision[] = [];
  if (context.policyState.status !== "active") {
    const { policyTrouble, tellOnce } = await import("./policy_notes.ts");
    decisions.push({ kind: "context", text: `harness: ${policyTrouble(context)}` }, tellOnce(context));
  }
  if (hasWorkflows(context.policy)) {
    decisions.push(await (await import("../workflow/turn.ts")).atSessionStart(event, context));
  }
  if (context.policy.context.length > 0) {
    const used = decisions.reduce((sum, each) => sum + (each.kind === "context" ? each.text.length : 0), 0);
    decisions.push(await (await import("./context_files.ts")).sessionContext(context, used));
  }
  return decisions;
}

export async function onPrompt(event: Event, run: Run): Promise<Decision[]> {
  if (event.kind !== "prompt") return [];
  const [context, { checkPrompt }] = await Promise.all([checked(run), import("../secrets/prompt.ts")]);
  const scanned = await checkPrompt(event.text, context);
  if (!inRepository(context) || (isObjection(scanned) && !isWaived(scanned, await run.waivers()))) return [scanned];

  const decisions = [scanned];
  if (context.policyState.status !== "active") decisions.push((await import("./policy_notes.ts")).tellOnce(context));
  // Each of these looks at the whole work tree.
  const [, fromWorkflow] = await Promise.all([
    checksAtStop(context) && (await import("../checks/stop.ts")).noteTurnStart(event, context),
    hasWorkflows(context.policy) ? (await import("../workflow/turn.ts")).atPrompt(event, context) : NONE,
  ]);
  return [...decisions, fromWorkflow];
}

export async function onStop(event: Event, { context }: Run): Promise<Decision[]> {
  if (event.kind !== "stop" || event.planMode || !inRepository(context)) return [];
  const decisions: Decision[] = [];
  if (checksAtStop(context)) decisions.push(await (await import("../checks/stop.ts")).checkAtStop(event, context));
  if (hasWorkflows(context.policy) && !decisions.some(isObjection)) {
    decisions.push(await (await import("../workflow/turn.ts")).atStop(event, context));
  }
  return decisions;
}
