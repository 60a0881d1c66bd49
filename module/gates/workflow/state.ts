// Reads and writes a work tree's run in the store.
import { worktreeId } from "../../policy/state.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { migrate } from "./migrate.ts";
import { defaultWorkflow, resolveWorkflow } from "./resolve.ts";
import type { Run } from "./run.ts";
import type { Position } from "./position.ts";

const RUN: MarkerKind<Run> = { name: "workflow", permanent: true };

export type Stored =
  /** No workflow is in force. */
  | { readonly kind: "idle" }
  /** The default workflow is in force, and its run has yet to be recorded. `left` is a run of a dropped workflow. */
  | { readonly kind: "unstarted"; readonly workflow: string; readonly left?: Run }
  /** There is a record that cannot be read, so no gate counts as passed. */
  | { readonly kind: "damaged" }
  | ({ readonly kind: "running" } & Position);

export function readRun(context: RepositoryContext): Stored {
  const { store, policy, repository } = context;
  const id = worktreeId(repository);
  const existed = store.has(RUN, id);
  const run = store.read(RUN, id)?.data;
  if (run === undefined ? existed && store.has(RUN, id) : !isRun(run)) return { kind: "damaged" };
  const workflow = defaultWorkflow(policy);
  if (run && Object.hasOwn(policy.workflows, run.workflow) && (run.chosen || run.workflow === workflow)) {
    return { kind: "running", ...positionOf(run, context) };
  }
  return workflow === undefined ? { kind: "idle" } : { kind: "unstarted", workflow, left: run };
}

/** The runs of the clone's other work trees. */
export function otherRuns(context: RepositoryContext): Position[] {
  const { store, policy, repository } = context;
  return store.list(RUN)
    .filter(({ subject, data }) =>
      subject !== worktreeId(repository) && isRun(data) && Object.hasOwn(policy.workflows, data.workflow)
    )
    .map(({ data }) => positionOf(data, context));
}

function positionOf(run: Run, { policy, store }: RepositoryContext): Position {
  const workflow = resolveWorkflow(policy, run.workflow);
  return { workflow, run: run.hash ? run : migrate({ workflow, run }, store) };
}

function isRun(run: Run | null): boolean {
  return typeof run?.workflow === "string" && Array.isArray(run.changes) && Boolean(run.gates && run.seen?.tree);
}

/** Puts `run` in place of whatever was there. */
export function writeRun({ store, repository }: RepositoryContext, run: Run | undefined): void {
  const id = worktreeId(repository);
  store.locked(() => run ? store.write(RUN, id, { data: { ...run, root: repository.root } }) : store.remove(RUN, id));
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
