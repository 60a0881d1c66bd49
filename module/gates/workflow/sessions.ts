// Decides which run a session works in when another session has the work tree's: it goes on with that one, or gets its own.
import { type RepositoryContext, requireHook } from "../../gate.ts";
import { isConcurrent, visitOf } from "../../git/turns.ts";
import { hasBegun, type Position } from "./position.ts";
import { newRunId, refreshRun } from "./progress.ts";
import { runAfter } from "./run.ts";
import { updateRun, writeRun } from "./state.ts";

/** What the session is about to do: write these files, start a workflow, or deal with a gate. */
export type Intent = readonly string[] | "start" | "gate";

export async function joinRun(known: Position, intent: Intent, context: RepositoryContext): Promise<Position> {
  const { store, repository, session } = context;
  const owner = known.run.sessions?.at(-1);
  if (session === "" || owner === undefined || owner === session) return known;
  requireHook(context);
  const position = await refreshRun(context, { byAgent: true });
  if (position.kind !== "running") return known;
  const { workflow, run } = position;
  const isAtWork = visitOf(store, repository, owner)?.wrote !== undefined;
  // An owner that has been silent since this session began was most likely closed or cleared, and this one follows it.
  const follows = !isConcurrent(store, repository, owner, session);
  const continues = typeof intent === "string" ||
    (run.changes.length === 0 && !isAtWork) || run.changes.some(({ path }) => intent.includes(path));
  const isFree = !isAtWork && (!hasBegun(run) || run.finished !== undefined);
  if (isFree || run.sessions?.includes(session) || (follows && continues)) {
    const before = isFree ? [] : run.sessions!.filter((each) => each !== session);
    return updateRun(context, position, ({ run }) => ({ ...run, sessions: [...before, session] }));
  }
  if (intent === "gate") return position;
  const entries = Object.entries(run.gates).filter(([name]) =>
    workflow.gates.some((gate) => gate.entry && gate.skill === name)
  );
  const side = {
    ...runAfter(run, newRunId()),
    ...follows && !run.finished &&
      { gates: Object.fromEntries(entries), ticket: run.ticket, ticketFrom: run.ticketFrom ?? run.id },
    side: session,
    sessions: [...follows ? run.sessions! : [], session],
  };
  writeRun(context, side);
  return { workflow, run: side };
}
