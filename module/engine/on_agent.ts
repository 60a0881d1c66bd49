// A subagent's launch and end. One that is nobody's passes untouched.
import { hasWorkflows } from "../config/policy.ts";
import type { Decision } from "../decision.ts";
import type { Repository } from "../git/repository.ts";
import type { Event, EventOf } from "../host/event.ts";
import type { MarkerKind } from "../marker/marker.ts";
import { resolve } from "../paths.ts";
import { REVIEWER_AGENT } from "../review/settings.ts";
import { atLaunch, atLaunched, atStop, type Owner } from "../review/subagents.ts";
import { type Context, inRepository } from "./context.ts";
import { isForeign, type Run } from "./run.ts";

/** The other clones that a session has sent reviewers to, which must hear of their end. */
const SENT_TO: MarkerKind<readonly Repository[]> = { name: "reviewer-repositories" };

export async function onAgent(event: Event, run: Run): Promise<Decision[]> {
  if (event.kind === "agent-launch") return await onLaunch(event, run);
  if (event.kind !== "agent-launched" && event.kind !== "agent-stop") return [];
  const { context } = run;
  const owners = (): Promise<Owner[]> => ownersOf(event.agentType, context);
  const here = event.kind === "agent-stop" ? atStop(event, owners, context) : atLaunched(event, owners, context);
  const others = event.agentType === REVIEWER_AGENT && context.store.read(SENT_TO, event.session)?.data || [];
  return [await here, ...await run.handOver(others)];
}

async function onLaunch(event: EventOf<"agent-launch">, run: Run): Promise<Decision[]> {
  const isReviewer = event.agentType === REVIEWER_AGENT;
  const dir = isReviewer ? /^\s*-C\s+(["']?)(.+?)\1\s*$/m.exec(event.prompt)?.[2] : undefined;
  const named = dir === undefined ? undefined : await run.context.findRepository(resolve(event.cwd, dir));
  if (named && isForeign(named, run.context)) {
    run.context.store.update(SENT_TO, event.session, (old) => ({
      data: [...(old?.data ?? []).filter(({ root }) => root !== named.root), named],
    }));
    return await run.handOver([named]);
  }
  const context = named ? await run.context.at(named) : run.context;
  if (inRepository(context) && (named || dir === undefined)) {
    return [await atLaunch(event, await ownersOf(event.agentType, context), context)];
  }
  const reason = `"${resolve(event.cwd, dir ?? ".")}" is not in a git repository, so there is nothing to review`;
  return isReviewer ? [{ kind: "deny", rule: "review.launch", reason, next: "Give `-C DIR` as the prompt." }] : [];
}

/** A workflow's gate may use the reviewer too, and then comes first. */
async function ownersOf(agentType: string, context: Context): Promise<Owner[]> {
  return [
    ...hasWorkflows(context.policy) ? [(await import("../workflow/agents.ts")).gateOwner] : [],
    ...agentType === REVIEWER_AGENT ? [(await import("../review/by_subagent.ts")).reviewOwner] : [],
  ];
}
