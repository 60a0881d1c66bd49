// Routes the events of the push review's subagent to the repository under review. Any other subagent passes untouched.
import { type Decision, NONE } from "../../core/decision.ts";
import { resolve } from "../../core/paths.ts";
import { type Context, inRepository } from "../../gate.ts";
import type { Repository } from "../../git/repository.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { AgentEvent } from "../../review/subagent.ts";
import { REVIEWER_AGENT } from "./settings.ts";

/** The other clones that a session has sent reviewers to, to which the reviewers' later events are handed. */
const SENT_TO: MarkerKind<readonly Repository[]> = { name: "reviewer-repositories" };

export async function onAgent(
  event: AgentEvent,
  context: Context,
): Promise<Decision[]> {
  if (event.agentType !== REVIEWER_AGENT) return [];
  if (event.kind !== "agent-launch") {
    return [
      await handle(event, context),
      ...await context.handOver(context.store.read(SENT_TO, event.session)?.data ?? []),
    ];
  }
  const dir = /^\s*-C\s+(["']?)(.+?)\1\s*$/m.exec(event.prompt)?.[2];
  const named = dir === undefined ? undefined : await context.findRepository(resolve(event.cwd, dir));
  if (named && named.commonDir !== context.repository?.commonDir) {
    context.store.update(SENT_TO, event.session, (old) => ({
      data: [...(old?.data ?? []).filter(({ root }) => root !== named.root), named],
    }));
    return await context.handOver([named]);
  }
  const there = named ? await context.at(named) : context;
  if (inRepository(there) && (named || dir === undefined)) return [await handle(event, there)];
  const reason = `"${resolve(event.cwd, dir ?? ".")}" is not in a git repository, so there is nothing to review`;
  return [{ kind: "deny", rule: "review.launch", reason, next: "Give `-C DIR` as the prompt." }];
}

async function handle(event: AgentEvent, context: Context): Promise<Decision> {
  if (!inRepository(context)) return NONE;
  const [{ onAgentEvent }, { assign, receive }] = await Promise.all([
    import("../../review/subagent.ts"),
    import("./assign.ts"),
  ]);
  return await onAgentEvent(
    event,
    { name: "review", assign: ({ prompt }) => assign(prompt, context), receive },
    context,
  );
}
