// Keeps track of where the agent started from. That is the session's first prompt, and with `on: [stop]` checks it moves
// on to each later prompt, except for a check that has yet to accept the work so far.
import type { EventOf } from "../../core/event.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { worktreeId } from "../../policy/state.ts";
import type { Check } from "./keys.ts";

/** A work tree at a moment when it held nothing that the agent answers for. */
export interface Start {
  readonly head?: string;
  /** With the uncommitted changes. Undefined when no snapshot was taken. */
  readonly tree?: string;
  /** As from `Date.now()`. */
  readonly at: number;
}

interface Starts {
  readonly latest: Start;
  /** By name, the checks whose start is an earlier one. */
  readonly behind: Readonly<Record<string, Start>>;
}

export interface SessionStarts {
  /** When the session was first seen in this clone. */
  readonly since: number;
  /** Whether that was at a prompt. If not, the agent may have been at work before. */
  readonly isCertain: boolean;
  readonly workTrees: Readonly<Record<string, Starts>>;
}

const STARTS: MarkerKind<SessionStarts> = { name: "check-start" };

export function readStarts({ store, session, repository }: RepositoryContext): Partial<SessionStarts & Starts> {
  const all = store.read(STARTS, session)?.data;
  return { ...all, ...all?.workTrees[worktreeId(repository)] };
}

/** Records the latest start. `byPrompt` says that the user's prompt is the occasion. */
export function noteStart({ head, tree, at }: Start, context: RepositoryContext, byPrompt: boolean = false): void {
  const { since = at, isCertain = byPrompt, behind = {} } = readStarts(context);
  save({ since, isCertain }, { latest: { head, tree, at }, behind }, context);
}

/** For a policy whose checks do not follow turns. Later prompts start no process. */
export async function noteFirstPrompt({ agent, text }: EventOf<"prompt">, context: RepositoryContext): Promise<void> {
  const { root, gitDir } = context.repository;
  if (agent || root === gitDir || readStarts(context).latest) return;
  // Without a start, more counts as the agent's, which is no reason to disturb a prompt.
  const now = await (await import("../../git/snapshot.ts")).sharedSnapshot(context).catch(() => undefined);
  if (now) noteStart(now, context, text !== "");
}

/** After a turn that changed something. Only the checks that have accepted the work tree, as it is `now`, may move on. */
export async function holdBackStarts(
  accepting: readonly Check[],
  now: Start,
  context: RepositoryContext,
): Promise<void> {
  const { since, isCertain = false, latest, behind } = readStarts(context);
  if (since === undefined || !latest) return;
  const earlier = new Map(Object.entries(behind ?? {}));
  const held = Object.fromEntries(context.policy.checks.map(({ name }) => [name, earlier.get(name) ?? latest]));
  for (const { name } of accepting) {
    // A new commit may hold a failure that is mended only on disk.
    if (held[name].head === now.head || await isAllCommitted(held[name], now, context)) delete held[name];
  }
  save({ since, isCertain }, { latest, behind: held }, context);
}

/** Whether all that is uncommitted `now` was so at `start` too, and is therefore the user's. */
async function isAllCommitted(start: Start, now: Start, { repository }: RepositoryContext): Promise<boolean> {
  const { fileChanges } = await import("../../git/changes.ts");
  async function uncommitted({ head, tree }: Start): Promise<Set<string>> {
    const changes = tree ? await fileChanges(repository.root, head, tree) : [];
    return new Set(changes.map(({ path, after }) => `${after} ${path}`));
  }
  // The start's snapshot may have been pruned.
  return (await uncommitted(now)).isSubsetOf(await uncommitted(start).catch(() => new Set()));
}

function save(head: Omit<SessionStarts, "workTrees">, starts: Starts, context: RepositoryContext): void {
  const { store, session, repository } = context;
  if (session === "") return;
  store.attempt("note where the agent started", () =>
    store.update(STARTS, session, (old) => ({
      data: { ...head, workTrees: { ...old?.data.workTrees, [worktreeId(repository)]: starts } },
    })));
}
