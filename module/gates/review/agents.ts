// The launch and the end of the subagent that reviews a push. Any other subagent passes untouched.
import type { Decision } from "../../core/decision.ts";
import type { EventOf } from "../../core/event.ts";
import { resolve } from "../../core/paths.ts";
import { type Context, inRepository } from "../../gate.ts";
import type { Repository } from "../../git/repository.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { atLaunch, atLaunched, atStop } from "../../review/subagents.ts";
import { REVIEWER_AGENT } from "./settings.ts";

/** The other clones that a session has sent reviewers to, which must hear of their end. */
const SENT_TO: MarkerKind<readonly Repository[]> = { name: "reviewer-repositories" };

export async function onAgent(
  event: EventOf<"agent-launch" | "agent-launched" | "agent-stop">,
  context: Context,
): Promise<Decision[]> {
  if (event.agentType !== REVIEWER_AGENT) return [];
  const { reviewOwner } = await import("./by_subagent.ts");
  if (event.kind !== "agent-launch") {
    const here = event.kind === "agent-stop"
      ? atStop(event, reviewOwner, context)
      : atLaunched(event, reviewOwner, context);
    return [await here, ...await context.handOver(context.store.read(SENT_TO, event.session)?.data ?? [])];
  }
  const dir = /^\s*-C\s+(["']?)(.+?)\1\s*$/m.exec(event.prompt)?.[2];
  const named = dir === undefined ? undefined : await context.findRepository(resolve(event.cwd, dir));
  if (named && named.commonDir !== context.repository?.commonDir) {
    context.store.update(SENT_TO, event.session, (old) => ({
      data: [...(old?.data ?? []).filter(({ root }) => root !== named.root), named],
    }));
    return await context.handOver([named]);
  }
  const target = named ? await context.at(named) : context;
  if (inRepository(target) && (named || dir === undefined)) return [await atLaunch(event, reviewOwner, target)];
  const reason = `"${resolve(event.cwd, dir ?? ".")}" is not in a git repository, so there is nothing to review`;
  return [{ kind: "deny", rule: "review.launch", reason, next: "Give `-C DIR` as the prompt." }];
}
