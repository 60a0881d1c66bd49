// Brings a run up to date with the work tree, and checks what has been claimed.
import type { RepositoryContext } from "../../gate.ts";
import { attributeChanges, type Baseline, type Writes } from "../../git/attribution.ts";
import { mergeChanges } from "../../git/changes.ts";
import { sharedSnapshot, snapshotWorkTree } from "../../git/snapshot.ts";
import { otherAuthors, unfinishedWrites } from "../../git/turns.ts";
import { POLICY_FILE } from "../../policy/policy.ts";
import { alteration } from "./artifacts.ts";
import { resolveWorkflow, type Step } from "./resolve.ts";
import { newRun, recordOf, type Run } from "./run.ts";
import { advance, type RunEvent } from "./sequencer.ts";
import { type Position, stateOf } from "./position.ts";
import { hasSideRun, readRun, type Stored, updateRun, withRunLock, writeRun } from "./state.ts";

export type Current = Exclude<Stored, { kind: "unstarted" }>;

export interface RefreshOptions {
  /** Whether new changes are the agent's. Otherwise they are only if its last turn was interrupted. */
  readonly byAgent: boolean;
  /** Whether to check artifacts and claims too, which may run `verify`. */
  readonly check?: boolean;
  /** Set when the agent's work may already be on disk, so that a run which nobody recorded starts from HEAD. */
  readonly late?: boolean;
}

/** Applies an event to the stored run. */
export function record(context: RepositoryContext, position: Position, event: RunEvent): Position {
  return updateRun(context, position, (current) => advance(current, event));
}

export function newRunId(): string {
  return crypto.randomUUID().slice(0, 8);
}

export function beginRun(workflow: string, seen: Baseline): Run {
  return newRun(newRunId(), workflow, seen);
}

/** Records what has changed in the work tree, and starts the default workflow's run if there is none. */
export function refreshRun(context: RepositoryContext, { byAgent, check, late }: RefreshOptions): Promise<Current> {
  return withRunLock(context, async () => {
    const stored = readRun(context);
    if (stored.kind === "idle" || stored.kind === "damaged") return stored;
    let position = stored.kind === "running" ? stored : await startDefault(stored, context, late);
    if (stored.kind === "running" || late || stored.left) {
      position = record(context, position, await observe(position.run, context, byAgent || undefined));
    }
    position = await withLineCounts(position, context);
    for (const gate of check ? position.workflow.gates : []) {
      if (!recordOf(position.run, gate.skill).result) continue;
      position = await checkGate(position, gate, context);
    }
    return { ...position, kind: "running" };
  });
}

async function withLineCounts(position: Position, context: RepositoryContext): Promise<Position> {
  if (!lacksLineCounts(position)) return position;
  const count = await (await import("./size.ts")).lineCounter(position.run.changes, context);
  return updateRun(context, position, ({ run }) => ({ ...run, changes: run.changes.map(count) }));
}

export function lacksLineCounts({ workflow, run }: Position): boolean {
  return workflow.gates.some(({ min_lines }) => min_lines) && run.changes.some(({ lines }) => lines === undefined);
}

async function startDefault(
  { workflow, left }: Extract<Stored, { kind: "unstarted" }>,
  context: RepositoryContext,
  late?: boolean,
): Promise<Position> {
  const seen = await currentBaseline(context);
  let run = beginRun(workflow, late && seen.head ? { head: seen.head, tree: seen.head, at: seen.at } : seen);
  run = { ...run, side: left?.side };
  // Work that was done under a workflow which has since been renamed or replaced still needs its gates.
  if (left?.changes.length) {
    const { seen, changes, committed, working, sessions, activity } = left;
    run = { ...run, seen, changes, committed, working, sessions, activity };
  }
  writeRun(context, run);
  return { run, workflow: resolveWorkflow(context.policy, workflow) };
}

/** The work tree as it is now. Another gate's snapshot serves, unless a hook has recorded one after `notBefore`. */
export async function currentBaseline(context: RepositoryContext, notBefore?: number): Promise<Baseline> {
  const { head, tree, at } = await sharedSnapshot(context, notBefore);
  return { head, tree, at };
}

/** What has changed since the run's last snapshot. Without `writes`, only an interrupted turn's changes are the agent's. */
export async function observe(run: Run, context: RepositoryContext, writes?: Writes): Promise<RunEvent> {
  const seen = await currentBaseline(context, run.seen.at);
  const session = context.session || (run.sessions?.at(-1) ?? "");
  writes ??= await interruptedWrites(run, context);
  const known = { ...run, changes: mergeChanges(run.earlier ?? [], run.changes) };
  // Work that stays behind on a branch can still be pushed, so the run goes on owing its gates for it.
  const { own: byAgents, others } = await attributeChanges(context.repository, known, { now: seen, writes });
  const work = byAgents.filter(({ path }) => path !== POLICY_FILE);
  const authors = await otherAuthors(work.map(({ path }) => path), { ...context, session });
  const { own = [], apart = [] } = Object.groupBy(work, ({ path }) => {
    const author = authors.get(path);
    const hasOwnRun = author !== undefined && (run.side !== undefined || hasSideRun(context, author));
    // A file that both runs have changed reopens the gates of both.
    return hasOwnRun && !run.changes.some((change) => change.path === path) ? "apart" : "own";
  });
  const by = [...new Set(own.map(({ path }) => authors.get(path) ?? session))];
  return { kind: "observed", seen, own, others: [...others, ...apart], by };
}

/** A run outlives its session, so a turn that another session left unfinished counts too. */
async function interruptedWrites(run: Run, { store, repository, session }: RepositoryContext): Promise<Writes> {
  const writes = await unfinishedWrites(store, repository, run.working ? undefined : session);
  return writes !== true && writes.length > 0 ? writes : writes === true || run.working || [];
}

async function checkGate(known: Position, gate: Step, context: RepositoryContext): Promise<Position> {
  const news = await newsOf(known, gate, context);
  let position = news ? record(context, known, news) : known;
  if (stateOf(position, gate) !== "claimed") return news ? await ifPassed(position, gate, context) : position;

  const claim = recordOf(position.run, gate.skill).result!;
  const started = Date.now();
  const check = await (await import("./evidence.ts")).checkClaim(position, gate, context);
  position = record(context, position, { kind: "checked", skill: gate.skill, claim, ...check });
  // What `verify` itself wrote, such as a coverage file, must not reopen the gate that it has just passed.
  if (gate.verify) {
    await snapshotWorkTree(context);
    position = record(context, position, await observe(position.run, context, []));
  }
  const { failure } = check;
  const outcome = !failure ? "passed" : failure.kind === "could-not-run" ? failure.kind : "rejected";
  await context.log({ gate: "workflow", outcome, name: gate.skill, detail: failure?.text, ms: Date.now() - started });
  return await ifPassed(position, gate, context);
}

/** The event to record when the gate's report has been altered, or the user has dismissed what it rejected. */
export async function newsOf(
  position: Position,
  gate: Step,
  context: RepositoryContext,
): Promise<RunEvent | undefined> {
  if (recordOf(position.run, gate.skill).result?.kind !== "rejected") return await alteration(position, gate, context);
  const isCleared = await (await import("./board.ts")).isCleared(position, gate, context);
  return isCleared ? { kind: "cleared", skill: gate.skill } : undefined;
}

/** Keeps what a gate that has just passed means beyond its run. */
async function ifPassed(position: Position, gate: Step, context: RepositoryContext): Promise<Position> {
  const { result } = recordOf(position.run, gate.skill);
  if (result?.kind !== "passed" || !result.artifact) return position;
  if (gate.contract === "findings") await (await import("./board.ts")).countAsPushReview(position, gate, context);
  if (position.workflow.readOnly && gate.output) {
    (await import("./request.ts")).noteReport(result.artifact.file, context);
  }
  return position;
}
