// Works out which gate a subagent's launch is for, and gives the subagent its task.
import type { Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { EventOf } from "../../core/event.ts";
import { reviewerFor } from "../../review/reviewer.ts";
import type { Assignment } from "../../review/subagent.ts";
import { requireRunnable } from "./actions.ts";
import { gather, heading, taskFor } from "./bundle.ts";
import type { Member, Step } from "./resolve.ts";
import { failed } from "./messages.ts";
import { refreshRun } from "./progress.ts";
import { answerKey, readRound, startWork, waitingMembers, type Work } from "./reports.ts";
import { inputsOf, isSettled, type Position } from "./position.ts";
import { nextDemand } from "./status.ts";
import { Refused } from "./syntax.ts";

export type MemberWork = Work & { readonly member: string };

interface GateMember {
  readonly gate: Step;
  readonly member: Member;
}

export async function assignGate(
  event: EventOf<"agent-launch">,
  context: RepositoryContext,
): Promise<Assignment<MemberWork> | Objection | undefined> {
  const position = await refreshRun(context, { byAgent: true });
  if (position.kind !== "running") return undefined;
  const found = gateMemberOf(event, position, context);
  if (!found) return undefined;
  const { gate, member } = found;
  try {
    if (!reviewerFor(member, context).needsLaunch) {
      throw new Refused(`"${member.name}" runs on Codex.\nRun: harness gate prep ${gate.skill} --brief`);
    }
    await requireRunnable(position, gate, context);
    const { run } = position;
    const bundle = await gather(position, gate, readRound(run, gate, context)?.pr, context);
    const work = startWork(run, bundle, context);
    const task = await taskFor(bundle, member, answerKey(work, member), context);
    return { task, repository: context.repository, data: { ...work, member: member.name } };
  } catch (error) {
    return failed(error);
  }
}

/** The gate and the member that a launch is for. One agent may serve several gates, or be launched for other work. */
function gateMemberOf(
  { agentType, prompt }: EventOf<"agent-launch">,
  position: Position,
  context: RepositoryContext,
): GateMember | undefined {
  const { workflow, run } = position;
  const candidates = workflow.gates.flatMap((gate) =>
    gate.members.filter(({ agent }) => agent === agentType).map((member) => ({ gate, member }))
  );
  const named = candidates.find(({ gate, member }) => prompt.includes(heading(gate, member)));
  // Without its heading, the code reviewer is the push review's.
  if (named || agentType === "harness:code-reviewer") return named;
  const step = nextDemand(position);
  const open = candidates.filter(({ gate, member }) =>
    waitingMembers(run, gate, inputsOf(position, gate), context).includes(member)
  );
  return open.find(({ gate }) => readRound(run, gate, context)) ??
    (agentType.startsWith("harness:")
      ? open.find(({ gate }) => step?.kind === "gate" && step.gate === gate) ??
        open.find(({ gate }) => !isSettled(position, gate))
      : undefined);
}
