// Which gate a subagent's launch is for, and the prompt that it gets in place of the main agent's.
import type { Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { EventOf } from "../../core/event.ts";
import type { Assignment } from "../../review/subagents.ts";
import { requireRunnable } from "./actions.ts";
import type { GateJob } from "./agents.ts";
import { gather, heading, promptFor } from "./bundle.ts";
import type { Member, Step } from "./resolve.ts";
import { failed } from "./messages.ts";
import { refreshRun } from "./progress.ts";
import { PREPARED, prepKey, unheard } from "./reports.ts";
import { modelOf, runsOnCodex } from "./runners.ts";
import { inputsOf, isSettled, type Position } from "./position.ts";
import { nextDemand } from "./status.ts";
import { Refused } from "./syntax.ts";

interface Seat {
  readonly gate: Step;
  readonly member: Member;
}

export async function assignGate(
  event: EventOf<"agent-launch">,
  context: RepositoryContext,
): Promise<Assignment<GateJob> | Objection | undefined> {
  const position = await refreshRun(context, { byAgent: true });
  if (position.kind !== "running") return undefined;
  const seat = seatOf(event, position, context);
  if (!seat) return undefined;
  const { gate, member } = seat;
  try {
    if (runsOnCodex(member, context)) {
      throw new Refused(`"${member.name}" runs on Codex.\nRun: harness gate prep ${gate.skill} --brief`);
    }
    await requireRunnable(position, gate, context);
    const pr = context.store.read(PREPARED, prepKey(position.run, gate))?.data.pr;
    const bundle = await gather(position, gate, pr, context);
    return {
      kind: "assignment",
      prompt: await promptFor(bundle, member, context),
      model: modelOf(member, context),
      repository: context.repository,
      data: { run: position.run.id, skill: gate.skill, member: member.name, saw: bundle.saw, contract: gate.contract! },
    };
  } catch (error) {
    return failed(error);
  }
}

/** The same agent may serve several gates, or be wanted for something else altogether. */
function seatOf(
  { agentType, prompt }: EventOf<"agent-launch">,
  position: Position,
  { store }: RepositoryContext,
): Seat | undefined {
  const { workflow, run } = position;
  const seats = workflow.gates.flatMap((gate) =>
    gate.members.filter(({ agent }) => agent === agentType).map((member) => ({ gate, member }))
  );
  const named = seats.find(({ gate, member }) => prompt.includes(heading(gate, member)));
  // Without its heading, the code reviewer is the push review's.
  if (named || agentType === "harness:code-reviewer") return named;
  const step = nextDemand(position);
  const open = seats.filter(({ gate, member }) => unheard(run, gate, inputsOf(position, gate)).includes(member));
  return open.find(({ gate }) => store.has(PREPARED, prepKey(run, gate))) ??
    (agentType.startsWith("harness:")
      ? open.find(({ gate }) => step?.kind === "gate" && step.gate === gate) ??
        open.find(({ gate }) => !isSettled(position, gate))
      : undefined);
}
