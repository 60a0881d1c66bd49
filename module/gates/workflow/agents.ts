// Routes the events of the subagents that run a workflow's gates.
import type { Decision } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import { type AgentEvent, onAgentEvent } from "../../review/subagent.ts";
import type { MemberWork } from "./launch.ts";
import { readRun } from "./state.ts";

export function onAgent(event: AgentEvent, home: RepositoryContext): Promise<Decision> {
  return onAgentEvent<MemberWork, RepositoryContext>(event, {
    name: "workflow",
    async assign(launch) {
      const context = await namedContext(launch.prompt, home);
      if (mayRunGate(launch.agentType, context)) return (await import("./launch.ts")).assignGate(launch, context);
    },
    async receive(answer, work, context) {
      const { decideIfAnswered, describeOutcome, recordFailure } = await import("./reports.ts");
      if (answer.kind === "could-not-run") return `harness: ${await recordFailure(work, work.member, answer, context)}`;
      const late = await decideIfAnswered(work, context) ? "" : "this report came too late to count, and ";
      return `harness: ${late}${await describeOutcome(work, context)}`;
    },
  }, home);
}

/** The context of the work tree that `harness gate prep` named in the launch's prompt, if it belongs to this clone. */
async function namedContext(prompt: string, home: RepositoryContext): Promise<RepositoryContext> {
  const root = /^Harness gate ".*\nWork tree: (\/.*)/.exec(prompt)?.[1];
  const found = root === undefined || root === home.repository.root ? undefined : await home.findRepository(root);
  return found?.commonDir === home.repository.commonDir ? await home.at(found) : home;
}

function mayRunGate(agentType: string, context: RepositoryContext): boolean {
  const stored = readRun(context);
  if (stored.kind !== "running") return stored.kind === "unstarted";
  return stored.workflow.gates.some(({ members }) => members.some(({ agent }) => agent === agentType));
}
