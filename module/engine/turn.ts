// Follows a turn through every work tree that it reaches, so that the gates of each see it begin and end.
// They see it begin at the prompt, or else just before the first call that reaches the work tree.
import { type Decision, isObjection } from "../core/decision.ts";
import type { Event, EventOf } from "../core/event.ts";
import { messageOf } from "../core/text.ts";
import { type Context, inRepository, LeftToHook, type RepositoryContext, requireHook } from "../gate.ts";
import { GATES } from "../gates/mod.ts";
import type { Repository } from "../git/repository.ts";
import { type Visit, VISITS } from "../git/turns.ts";
import { ifExists } from "../marker/files.ts";
import type { Store } from "../marker/store.ts";
import { storeOf } from "./context.ts";
import { type IsApproved, walk } from "./walk.ts";

const MOST_NAMED_FILES = 500;

type TurnEvent = EventOf<"prompt" | "stop">;

/** A work tree that a call reaches, and what the call may write there. */
export interface Reach {
  readonly context: Context;
  readonly writes?: Visit["wrote"];
  /** For a command, the absolute paths that it plainly writes. */
  readonly named?: readonly string[];
}

/** Begins the turn in each of these work trees that it has not reached yet. Call it before any gate sees the call. */
export async function beginVisits(event: Event, reached: readonly Reach[]): Promise<Decision[]> {
  const decisions: Decision[] = [];
  for (const { context } of reached) {
    if (!followsTurns(event, context) || hasVisit(context)) continue;
    requireHook(context);
    if (wasAddedInTurn(context)) {
      // Gates that have no starting state count all that is uncommitted, which is right for a new work tree.
      openVisit(context);
      continue;
    }
    // Of two calls at once, the second must not take the first one's edit for the starting state.
    const begin = (): Promise<Decision[]> =>
      hasVisit(context) ? Promise.resolve([]) : throughGates(asPrompt(event), context);
    decisions.push(...await orNotice(context.repository, () => context.store.exclusively("turn", begin)));
  }
  return decisions;
}

/** Records what a call that no gate has refused may write. If the turn is interrupted, only that is the agent's. */
export function noteWrites(event: Event, reached: readonly Reach[]): void {
  for (const { context, writes, named = [] } of event.planMode ? [] : reached) {
    if (!writes || !inRepository(context)) continue;
    const { root } = context.repository;
    changeVisits(context, (visits) => {
      const visit = visits.get(root);
      if (!visit) return;
      const { wrote = [], since = 0 } = visit;
      const fresh = (writes === true ? named : writes).filter((path) => (visit.named?.[path] ?? -1) < since);
      visits.set(root, {
        ...visit,
        wrote: writes === true || wrote === true || [...new Set([...wrote, ...writes])],
        named: withTime(visit, fresh, Date.now()),
      });
    });
  }
}

/** Walks a prompt or a stop through one work tree's gates. Afterwards they have accounted for all that it wrote. */
export async function throughGates(event: TurnEvent, context: Context, isApproved?: IsApproved): Promise<Decision[]> {
  if (event.agent || !followsTurns(event, context)) return await walk([[event, context]], isApproved);
  const { store, session, repository } = context;
  const { scanCrowded, skipCrowdedChanges } = await import("../git/crowded.ts");
  if (event.kind === "stop" || visitsIn(store, session).get(repository.root)?.wrote) await scanCrowded(context);
  else skipCrowdedChanges(context);
  const decisions = await walk([[event, context]], isApproved);
  if (isOver(event, decisions)) openVisit(context);
  return decisions;
}

/** Takes a prompt or a stop to the work trees that the turn has reached, apart from `start`, where it happened. */
export async function inOtherWorkTrees(event: TurnEvent, home: Context, start?: Repository): Promise<Decision[]> {
  const decisions: Decision[] = [];
  for (const [root, { repository }] of visitsIn(home.store, home.session)) {
    if (root === start?.root) continue;
    const forget = (): void => changeVisits(home, (visits) => visits.delete(root));
    const isOwn = repository.commonDir === home.repository?.commonDir;
    if (!isOwn && home.handedOver) {
      // The hook that the host started sees to the other clones.
      if (event.kind === "stop") forget();
    } else if ((await home.findRepository(root))?.gitDir !== repository.gitDir) {
      forget();
    } else if (!isOwn) {
      decisions.push(...await orNotice(repository, () => home.handOver([repository])));
    } else {
      const there = event.kind === "prompt" ? asPrompt(event) : event;
      const results = await orNotice(repository, async () => throughGates(there, await home.at(repository)));
      if (event.kind === "stop" && isOver(event, results)) forget();
      decisions.push(...results.map((decision) => located(decision, root)));
    }
  }
  return decisions;
}

/**
 * Claude Code starts each hook in the folder that the agent last changed to, and so with another clone's store. The list
 * of work trees travels through the plugin's data folder, which the hooks for a command and a stop may write.
 */
export function shareVisits(event: Event, home: Context): void {
  const { store, session } = home;
  const shared = storeOf(undefined, home);
  if (shared.dir === store.dir || (event.kind === "stop" && home.handedOver)) return;
  if (Deno.permissions.querySync({ name: "write", path: shared.dir }).state !== "granted") return;
  const others = [...visitsIn(shared, session).values()].map(({ repository }) => repository);
  changeVisits(home, (visits) => addClones(visits, others, home.repository));
  if (event.kind === "stop") shared.attempt("forget a turn", () => shared.remove(VISITS, session));
  else changeVisits({ store: shared, session }, (visits) => addClones(visits, visited(home)));
  for (const problem of shared.problems) store.problems.add(problem);
}

/** What a hook tells the one that handed it the event: where the turn is still open. */
export function reportVisits(home: Context): Decision {
  const visits = visited(home).filter(({ commonDir }) => !home.partial || commonDir === home.repository?.commonDir);
  return { kind: "none", details: { visits } };
}

/** Takes over what the hooks in these clones have reported with `reportVisits`. */
export function noteReportedVisits(decisions: readonly Decision[], clones: readonly Repository[], home: Context): void {
  const reported = decisions.flatMap(({ details }) => details?.visits as Repository[] | undefined ?? []);
  changeVisits(home, (visits) => {
    for (const [root, { repository }] of visits) {
      if (clones.some(({ commonDir }) => commonDir === repository.commonDir)) visits.delete(root);
    }
    addClones(visits, reported, home.repository);
  });
}

/** A failure in a work tree that a call only reaches must not refuse the call, or lose what other gates decided. */
export async function orNotice({ root }: Repository, work: () => Promise<Decision[]>): Promise<Decision[]> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof LeftToHook) throw error;
    return [{ kind: "none", notice: `harness: cannot follow the agent's changes in "${root}": ${messageOf(error)}` }];
  }
}

/** Whether any gate of this work tree looks at the end of a turn. */
function followsTurns(event: Event, context: Context): context is RepositoryContext {
  if (!inRepository(context) || context.repository.root === context.repository.gitDir) return false;
  return GATES.some((gate) => gate.concerns({ ...event, kind: "stop", sentBack: false, running: [] }, context));
}

/** The start of a turn, without the user's words: only the work tree where they were typed may act on those. */
function asPrompt(event: Event): EventOf<"prompt"> {
  return { ...event, kind: "prompt", text: "", agent: undefined };
}

/** After a refusal, the gates behind it have not seen the event. A subagent that still runs may go on writing. */
function isOver(event: TurnEvent, decisions: readonly Decision[]): boolean {
  return !decisions.some(isObjection) && (event.kind === "prompt" || event.running.length === 0);
}

function located(decision: Decision, root: string): Decision {
  const notice = decision.notice?.replace(/^harness: /, () => `harness: in "${root}", `);
  if (!isObjection(decision)) return { ...decision, notice };
  const next = `${decision.next}\nThis is about "${root}", so run any command for it there.`;
  return { ...decision, notice, reason: `in "${root}", ${decision.reason}`, next };
}

function visitsIn(store: Store, session: string): Map<string, Visit> {
  return new Map(Object.entries(store.read(VISITS, session)?.data ?? {}));
}

function hasVisit({ store, session, repository }: RepositoryContext): boolean {
  return visitsIn(store, session).has(repository.root);
}

function openVisit(context: RepositoryContext): void {
  const { repository } = context;
  changeVisits(context, (visits) => {
    const now = Date.now();
    const visit = visits.get(repository.root) ?? { repository };
    const { first = now, since = 0, wrote, ranUntil, named = {} } = visit;
    // A file is noted once a turn, and may have been written again until the turn's end.
    const ofTurn = Object.keys(named).filter((path) => named[path] >= since);
    const past = { named: withTime(visit, ofTurn, now - 1), ranUntil: wrote === true ? now - 1 : ranUntil };
    visits.set(repository.root, { repository, first, since: now, ...past });
  });
}

/** The visit's named files, with these set to `time`. */
function withTime({ named = {} }: Visit, paths: readonly string[], time: number): Visit["named"] {
  const others = Object.entries(named).filter(([path]) => !paths.includes(path));
  return Object.fromEntries([...others, ...paths.map((path) => [path, time])].slice(-MOST_NAMED_FILES));
}

/** Whether one of the turn's commands made this work tree. That command may have written in it too. */
function wasAddedInTurn({ store, session, repository }: RepositoryContext): boolean {
  const added = Number(ifExists(() => Deno.statSync(`${repository.gitDir}/commondir`))?.mtime);
  return visitsIn(store, session).values().some(({ wrote, since = Infinity }) => wrote === true && since < added);
}

function visited({ store, session }: Context): Repository[] {
  return [...visitsIn(store, session).values()].map(({ repository }) => repository);
}

function addClones(visits: Map<string, Visit>, repositories: readonly Repository[], except?: Repository): void {
  for (const repository of repositories) {
    if (repository.commonDir !== except?.commonDir) visits.getOrInsert(repository.root, { repository });
  }
}

/** It neither locks nor creates the store unless `change` changes something. */
function changeVisits(
  { store, session }: Pick<Context, "store" | "session">,
  change: (visits: Map<string, Visit>) => void,
): void {
  function changed(): { data: Record<string, Visit> } | undefined {
    const visits = visitsIn(store, session);
    const before = JSON.stringify(Object.fromEntries(visits));
    change(visits);
    const data = Object.fromEntries(visits);
    return JSON.stringify(data) === before ? undefined : { data };
  }
  if (changed()) store.attempt("note the agent's turn", () => store.update(VISITS, session, changed));
}
