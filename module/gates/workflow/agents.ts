// The subagents that run gates on Claude Code.
import type { Decision } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { EventOf } from "../../core/event.ts";
import { atLaunch, atLaunched, atStop, type Owner } from "../../review/subagents.ts";
import { readReport } from "./contracts.ts";
import type { Contract } from "./resolve.ts";
import type { Job } from "./reports.ts";
import { readRun } from "./state.ts";

export interface GateJob extends Job {
  readonly contract: Contract;
}

export function onAgent(
  event: EventOf<"agent-launch" | "agent-launched" | "agent-stop">,
  context: RepositoryContext,
): Promise<Decision> {
  if (event.kind === "agent-launch") return atLaunch(event, gateOwner, context);
  return event.kind === "agent-stop" ? atStop(event, gateOwner, context) : atLaunched(event, gateOwner, context);
}

const gateOwner: Owner<GateJob> = {
  name: "gate",

  async assign(event, home): ReturnType<Owner<GateJob>["assign"]> {
    const context = await namedContext(event, home);
    return mayRunGate(event, context) ? await (await import("./launch.ts")).assignGate(event, context) : undefined;
  },

  problemWith(report, { contract }): string | undefined {
    const parsed = readReport(contract, report);
    return parsed.kind === "malformed" ? parsed.problem : undefined;
  },

  async receive(delivery, job, context): Promise<string> {
    const { conclude, fileFailure, fileReport } = await import("./reports.ts");
    if (delivery.kind === "malformed") {
      return `harness: ${await fileFailure(job, `its report cannot be read: ${delivery.problem}.`, context)}`;
    }
    const counted = await fileReport(job, delivery.report, context);
    return `harness: ${counted ? "" : "this report came too late to count, and "}${await conclude(job, context)}`;
  },
};

/** The work tree of this clone that `harness gate prep` wrote into the launch. */
async function namedContext({ prompt }: EventOf<"agent-launch">, home: RepositoryContext): Promise<RepositoryContext> {
  const root = /^Harness gate ".*\nWork tree: (\/.*)/.exec(prompt)?.[1];
  const found = root === undefined || root === home.repository.root ? undefined : await home.findRepository(root);
  return found?.commonDir === home.repository.commonDir ? await home.at(found) : home;
}

function mayRunGate({ agentType }: EventOf<"agent-launch">, context: RepositoryContext): boolean {
  const stored = readRun(context);
  if (stored.kind !== "running") return stored.kind === "unstarted";
  return stored.workflow.gates.some(({ members }) => members.some(({ agent }) => agent === agentType));
}
