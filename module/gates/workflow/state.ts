// Reads and writes a work tree's run in the store.
import { worktreeId } from "../../policy/state.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { migrate } from "./migrate.ts";
import { defaultWorkflow, resolveWorkflow } from "./resolve.ts";
import type { Run } from "./run.ts";
import type { Position } from "./position.ts";

const RUN: MarkerKind<Run> = { name: "workflow", permanent: true };
/** The run of a session that works while another one has the work tree's. */
const SIDE_RUN: MarkerKind<Run> = { name: "workflow-side" };

export type Stored =
  /** No workflow is in force. */
  | { readonly kind: "idle" }
  /** The default workflow is in force, and its run has yet to be recorded. `left` is a run of a dropped workflow. */
  | { readonly kind: "unstarted"; readonly workflow: string; readonly left?: Run }
  /** There is a record that cannot be read, so no gate counts as passed. */
  | { readonly kind: "damaged" }
  | ({ readonly kind: "running" } & Position);

/** The session's run. A person in a terminal gets the one that has changed last. */
export function readRun(context: RepositoryContext): Stored {
  const { store, policy } = context;
  const [kind, id] = placeOf(context, sideOf(context));
  const existed = store.has(kind, id);
  const run = store.read(kind, id)?.data;
  if (run === undefined ? existed && store.has(kind, id) : !isRun(run)) return { kind: "damaged" };
  const workflow = defaultWorkflow(policy);
  if (run && Object.hasOwn(policy.workflows, run.workflow) && (run.chosen || run.workflow === workflow)) {
    return { kind: "running", ...positionOf(run, context) };
  }
  return workflow === undefined ? { kind: "idle" } : { kind: "unstarted", workflow, left: run };
}

/** The clone's runs apart from the session's: those of other work trees, and those of other sessions in this one. */
export function otherRuns(context: RepositoryContext): Position[] {
  const { store, policy } = context;
  const [ownKind, ownId] = placeOf(context, sideOf(context));
  return [RUN, SIDE_RUN].flatMap((kind) =>
    store.list(kind).filter(({ subject }) => kind !== ownKind || subject !== ownId)
  )
    .filter(({ data }) => isRun(data) && Object.hasOwn(policy.workflows, data.workflow))
    .map(({ data }) => positionOf(data, context));
}

export function hasSideRun(context: RepositoryContext, session: string): boolean {
  return context.store.has(...placeOf(context, session));
}

/** The session whose side run this context means; undefined for the work tree's run. */
function sideOf(context: RepositoryContext): string | undefined {
  const { store, session, repository } = context;
  if (session !== "") return hasSideRun(context, session) ? session : undefined;
  const sides = store.list(SIDE_RUN).filter(({ data }) => data?.root === repository.root);
  const all = [...sides, sides.length > 0 && store.read(...placeOf(context)) || []].flat();
  return all.sort((a, b) => a.at < b.at ? -1 : 1).at(-1)?.data.side;
}

function placeOf({ repository }: RepositoryContext, side?: string): [MarkerKind<Run>, string] {
  return side === undefined ? [RUN, worktreeId(repository)] : [SIDE_RUN, `${worktreeId(repository)}-${side}`];
}

function positionOf(run: Run, { policy, store }: RepositoryContext): Position {
  const workflow = resolveWorkflow(policy, run.workflow);
  return { workflow, run: run.hash ? run : migrate({ workflow, run }, store) };
}

function isRun(run: Run | null): boolean {
  return typeof run?.workflow === "string" && Array.isArray(run.changes) && Boolean(run.gates && run.seen?.tree);
}

/** Puts `run` in place of whatever was there. */
export function writeRun(context: RepositoryContext, run: Run): void {
  const { store, repository } = context;
  store.locked(() => store.write(...placeOf(context, run.side), { data: { ...run, root: repository.root } }));
}

export function removeRun(context: RepositoryContext): void {
  context.store.remove(...placeOf(context, sideOf(context)));
}

/** Changes the run under the lock, starting from its stored form. A run that has ended meanwhile is left alone. */
export function updateRun(context: RepositoryContext, known: Position, change: (position: Position) => Run): Position {
  return context.store.locked(() => {
    const stored = readRun(context);
    if (stored.kind !== "running" || stored.run.id !== known.run.id) return known;
    const run = change(stored);
    if (JSON.stringify(run) !== JSON.stringify(stored.run)) writeRun(context, run);
    return { workflow: stored.workflow, run };
  });
}

/** Keeps other hooks out while `work` takes a snapshot and records it. Calls must not be nested. */
export function withRunLock<T>({ store, repository }: RepositoryContext, work: () => Promise<T>): Promise<T> {
  return store.exclusively(`workflow-${worktreeId(repository)}`, work);
}
