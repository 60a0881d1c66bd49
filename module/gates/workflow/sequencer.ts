// Gives the next state of a run from its workflow, its present state and an event. It reads and writes nothing.
import type { Baseline } from "../../git/attribution.ts";
import { type FileChange, followChanges, mergeChanges } from "../../git/changes.ts";
import { gateNamed, givesVerdict, type ResolvedWorkflow, type Step } from "./resolve.ts";
import {
  type Artifact,
  fingerprint,
  recordOf,
  type Result,
  type Run,
  runAfter,
  type StepInputs,
  type StepRecord,
  tokenOf,
  withWork,
} from "./run.ts";
import { awaited, type Demand, demandAtStop, inputsOf, type Position, sameInputs, stateOf } from "./position.ts";

/** How often a turn may be sent back beyond its gates' own limits, or in all for a missing ticket or an undo. */
const SPARE_BLOCKS = 5;

/** Stands for the user where a revision names the gate that asked for it. No gate's name has a space. */
export const USER = "the user";

export interface ClaimCheck {
  readonly artifact?: Artifact;
  readonly source?: string;
  /** A `verdict` judges the work that the gate read, and a `fault` the gate's own. */
  readonly failure?: { readonly kind: "verdict" | "fault" | "could-not-run"; readonly text: string };
}

export type StepEvent =
  /** From `harness gate pass`. */
  | { readonly kind: "claimed"; readonly token: string; readonly source?: string }
  | { readonly kind: "skipped"; readonly token: string; readonly reason: string }
  /** Every member has reported on `saw`. With `rejection`, they said no. */
  | {
    readonly kind: "reported";
    readonly saw: StepInputs;
    readonly artifact: Artifact;
    readonly rejection?: string;
    readonly advice?: string;
  }
  /** The engine has checked this claim. */
  | ({ readonly kind: "checked"; readonly claim: Result } & ClaimCheck)
  /** The artifact is no longer the one that passed. */
  | { readonly kind: "altered"; readonly recheck: boolean }
  /** The user has dismissed all that a rejection was for. */
  | { readonly kind: "cleared" }
  /** The user's yes to the report that waits, or what they said in its place. */
  | { readonly kind: "approved" }
  | { readonly kind: "feedback"; readonly text: string }
  /** The user has accepted a plan in the host's plan mode. */
  | { readonly kind: "plan-accepted"; readonly artifact: Artifact }
  | { readonly kind: "reset" };

export type RunEvent =
  | (StepEvent & { readonly skill: string })
  | {
    readonly kind: "observed";
    readonly seen: Baseline;
    readonly own: readonly FileChange[];
    readonly others: readonly FileChange[];
    /** The sessions that made `own`. */
    readonly by?: readonly string[];
  }
  | { readonly kind: "worked"; readonly session: string }
  | { readonly kind: "prompted"; readonly session: string }
  /** The agent sets out to change something. After a finished task, that begins the next one. */
  | { readonly kind: "next-task" }
  | { readonly kind: "released"; readonly notice: string };

export function advance(position: Position, event: RunEvent): Run {
  const { workflow, run } = position;
  switch (event.kind) {
    case "observed": {
      const { seen, own, others, by = [] } = event;
      const carried = { ...carryPasses(position, others), earlier: run.earlier && followChanges(run.earlier, others) };
      if (own.length === 0) return { ...carried, seen };
      const task = nextTask(carried);
      return by.reduce(withWork, { ...task, changes: mergeChanges(task.changes, own), seen, finished: undefined });
    }
    case "worked":
      return withWork(run, event.session);
    case "prompted": {
      const activity = Object.entries(run.activity ?? {})
        .filter(([session, state]) => session !== event.session || state === "worked");
      const turn = { working: false, turnBlocks: 0, release: undefined, activity: Object.fromEntries(activity) };
      return { ...run, ...turn, finished: run.finished && "prompted" };
    }
    case "next-task":
      return nextTask(run);
    case "released":
      return { ...run, release: event.notice };
    default: {
      const gate = gateNamed(workflow, event.skill);
      return gate && !refusalOf(position, gate, event) ? atGate(position, gate, event) : run;
    }
  }
}

/** The run for the next task if this one's is finished, or else this one. */
function nextTask(run: Run): Run {
  if (run.finished !== "prompted") return run;
  const { id, side, sessions, working, committed, ticket, ticketFrom, earlier = [], changes } = run;
  return {
    ...runAfter(run, fingerprint(id).slice(0, 8)),
    side,
    sessions: sessions?.slice(-1),
    working,
    committed,
    earlier: mergeChanges(earlier, changes),
    ticketFrom: ticketFrom ?? (ticket && id),
  };
}

export type Refusal = "token" | "required" | "breaker" | "waiting" | "no-report" | "outdated";

/** Why the gate cannot accept the event; undefined when it can. */
export function refusalOf(position: Position, gate: Step, event: StepEvent): Refusal | undefined {
  const { tripped, revision, result } = recordOf(position.run, gate.skill);
  if ("token" in event && event.token !== tokenOf(position.run, gate.skill)) return "token";
  if (event.kind === "skipped") return gate.optional ? undefined : "required";
  if (event.kind === "reset" || event.kind === "altered") return undefined;
  if (event.kind === "cleared") return result?.kind === "rejected" ? undefined : "outdated";
  if (event.kind === "approved" || event.kind === "feedback") {
    return stateOf(position, gate) === "unapproved" ? undefined : "outdated";
  }
  if (event.kind === "plan-accepted") return undefined;
  if (tripped) return "breaker";
  if (awaited(position, gate)) return "waiting";
  const inputs = inputsOf(position, gate);
  switch (event.kind) {
    case "claimed": {
      const reported = !revision && result?.artifact && result.kind !== "rejected" && sameInputs(result.saw, inputs);
      return gate.members.length === 0 || reported ? undefined : "no-report";
    }
    case "reported":
      if (hasRejected(position.run, gate, event.saw)) return "outdated";
      return event.saw.gate === inputs.gate && event.saw.read === inputs.read ? undefined : "outdated";
    case "checked":
      return stateOf(position, gate) === "claimed" && claimKey(result!) === claimKey(event.claim)
        ? undefined
        : "outdated";
  }
}

/** Whether the gate has rejected these very inputs. It is not asked again, or it could be asked until it agrees. */
export function hasRejected(run: Run, gate: Step, { shown }: StepInputs): boolean {
  return shown !== undefined && (recordOf(run, gate.skill).refused?.includes(shown) ?? false);
}

function claimKey({ source, artifact }: Result): string {
  return `${artifact?.fingerprint} ${source}`;
}

function atGate(position: Position, gate: Step, event: StepEvent): Run {
  const { run } = position;
  const { result, refused } = recordOf(run, gate.skill);
  const saw = inputsOf(position, gate);
  const put = (change: Partial<StepRecord>): Run => withRecord(run, gate.skill, change);
  const fresh = { blocks: 0, rejections: 0, tripped: undefined };
  switch (event.kind) {
    case "claimed":
      if (gate.members.length > 0) {
        return result?.kind === "unmet" ? put({ result: { ...result, kind: "claimed", note: undefined } }) : run;
      }
      return put({ revision: undefined, result: { kind: "claimed", saw, source: event.source } });
    case "skipped":
      return put({ ...fresh, revision: undefined, result: { kind: "skipped", saw, note: event.reason } });
    case "reported": {
      const { artifact, rejection, advice } = event;
      const kind = rejection === undefined ? "claimed" : "rejected";
      const reported = put({
        revision: undefined,
        refused: rejection !== undefined && event.saw.shown ? [...refused ?? [], event.saw.shown] : refused,
        result: { kind, saw: event.saw, artifact, note: rejection ?? advice },
      });
      const next = { ...reported, release: undefined };
      return rejection === undefined ? next : reject({ ...position, run: next }, gate, rejection);
    }
    case "checked": {
      const { failure, artifact = result!.artifact, source } = event;
      if (failure === undefined) {
        return put({ ...fresh, result: { ...result!, kind: "passed", saw, artifact, source } });
      }
      const next = put({ result: { ...result!, kind: "unmet", artifact, note: failure.text } });
      if (failure.kind === "could-not-run") {
        return { ...next, release: `the gate "${gate.skill}" could not run. ${failure.text}` };
      }
      return reject({ ...position, run: next }, gate, failure.kind === "verdict" ? failure.text : undefined);
    }
    case "altered":
      if (!event.recheck) return put({ result: undefined });
      if (!["passed", "unapproved"].includes(stateOf(position, gate))) return run;
      return put({ result: { ...result!, kind: "claimed", approved: undefined } });
    case "cleared": {
      const cleared = { ...result!, kind: gate.verify ? "claimed" : "passed", note: undefined } as const;
      return put({ ...fresh, refused: refused?.filter((shown) => shown !== result!.saw.shown), result: cleared });
    }
    case "approved":
      return put({ result: { ...result!, approved: true } });
    case "feedback": {
      const read = gateNamed(position.workflow, gate.reads);
      // What the user says about a review of the code is for the agent, whose changes then reopen the gate.
      const author = !givesVerdict(gate) ? gate : read && judges(gate, read) ? read : undefined;
      return author ? withRecord(run, author.skill, { revision: { from: USER, feedback: event.text } }) : run;
    }
    case "plan-accepted": {
      const accepted = {
        kind: gate.verify ? "claimed" : "passed",
        saw,
        artifact: event.artifact,
        approved: true,
      } as const;
      return { ...put({ ...fresh, revision: undefined, result: accepted }), planUntold: undefined };
    }
    case "reset":
      return { ...put({ ...fresh, refused: undefined }), turnBlocks: 0 };
  }
}

/** Counts a rejection, and hands its `feedback` to the gate whose report was at fault. */
function reject({ workflow, run }: Position, gate: Step, feedback: string | undefined): Run {
  const rejections = recordOf(run, gate.skill).rejections + 1;
  const counted = withRecord(run, gate.skill, { rejections, tripped: rejections >= gate.max_blocks || undefined });
  const read = gateNamed(workflow, gate.reads);
  if (!read || feedback === undefined || !recordOf(run, read.skill).result?.artifact) return counted;
  return judges(gate, read) ? withRecord(counted, read.skill, { revision: { from: gate.skill, feedback } }) : counted;
}

/** Whether the gate's rejection is about the report that it reads. A code review that only consults the plan's is not. */
export function judges(gate: Step, read: Step): boolean {
  return read.entry === gate.entry || gate.contract === "approval";
}

function withRecord(run: Run, skill: string, change: Partial<StepRecord>): Run {
  return { ...run, gates: { ...run.gates, [skill]: { ...recordOf(run, skill), ...change } } };
}

/** Applies others' changes to the agent's files, and keeps each result valid that was valid before. */
function carryPasses(position: Position, others: readonly FileChange[]): Run {
  const { workflow, run } = position;
  let next = { ...run, changes: followChanges(run.changes, others) };
  if (next.changes === run.changes) return run;
  for (const gate of workflow.gates) {
    const { result } = recordOf(run, gate.skill);
    if (!result || !sameInputs(result.saw, inputsOf(position, gate))) continue;
    next = withRecord(next, gate.skill, { result: { ...result, saw: inputsOf({ workflow, run: next }, gate) } });
  }
  return next;
}

export type StopOutcome =
  | { readonly kind: "end" }
  | { readonly kind: "block"; readonly demand: Demand }
  /** The turn ends although a demand is unmet, and the user is told. */
  | { readonly kind: "released"; readonly notice: string }
  | { readonly kind: "approval"; readonly gate: Step }
  | { readonly kind: "breaker"; readonly gate: Step; readonly opened: boolean }
  | { readonly kind: "exhausted"; readonly demand: Demand };

/** The most times that one turn is sent back. It ends gates that keep reopening each other. */
export function turnBound(workflow: ResolvedWorkflow): number {
  return workflow.gates.reduce((sum, gate) => sum + gate.max_blocks, SPARE_BLOCKS);
}

/** Decides whether the turn may end. Every claim must have been checked. */
export function stop(position: Position): { readonly run: Run; readonly outcome: StopOutcome } {
  const { workflow, run } = position;
  const end = (outcome: StopOutcome, from: Run = run): ReturnType<typeof stop> => ({
    run: { ...from, working: false, turnBlocks: 0, release: undefined },
    outcome,
  });
  const demand = demandAtStop(position);
  if (demand?.kind === "breaker") return end({ kind: "breaker", gate: demand.gate, opened: false });
  if (demand?.kind === "approval") return end(demand);
  if (!demand) {
    const wasPlanned = workflow.gates.some((gate) => gate.entry && stateOf(position, gate) === "passed");
    const isFinished = wasPlanned && run.changes.length > 0 && run.release === undefined;
    return end({ kind: "end" }, isFinished ? { ...run, finished: run.finished ?? "stopped" } : run);
  }
  if (run.release !== undefined) return end({ kind: "released", notice: run.release });
  let next = run;
  if (demand.kind === "gate") {
    const { gate } = demand;
    const { blocks } = recordOf(run, gate.skill);
    if (blocks >= gate.max_blocks) {
      return end({ kind: "breaker", gate, opened: true }, withRecord(run, gate.skill, { tripped: true }));
    }
    next = withRecord(run, gate.skill, { blocks: blocks + 1 });
  }
  if (run.turnBlocks >= (demand.kind === "gate" ? turnBound(workflow) : SPARE_BLOCKS)) {
    return end({ kind: "exhausted", demand });
  }
  return { run: { ...next, turnBlocks: run.turnBlocks + 1 }, outcome: { kind: "block", demand } };
}
