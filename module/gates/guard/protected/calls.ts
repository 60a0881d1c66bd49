// No host reports the answer to a question, but a call that was asked about ends only after a yes. So what it was asked
// about is noted before the call, and what it did there is accepted after it.
import { isWithin } from "../../../core/paths.ts";
import { type Context, type RepositoryContext, requireHook } from "../../../gate.ts";
import type { FileChange } from "../../../git/changes.ts";
import type { Repository } from "../../../git/repository.ts";
import { clearAfter, expectAfter, noteAfter } from "../../../marker/after.ts";
import type { MarkerKind } from "../../../marker/marker.ts";

/** What a yes to a call allows in one work tree. */
export interface Allowed {
  /** The files and folders that the call may change, relative to the root. */
  readonly paths: readonly string[];
  /** The changes that are made already, and that it commits or pushes. */
  readonly changes?: readonly FileChange[];
}

/** What is allowed, with the work tree as it was before the call. */
export interface Note extends Allowed {
  readonly repository: Repository;
  readonly tree: string;
}

const NOTES: MarkerKind<readonly Note[]> = { name: "protected-paths" };
/** By session: the call whose notes git's hooks go by. */
const LAST_CALL: MarkerKind<string> = { name: "protected-call" };

export async function noteCall(allowed: Allowed, context: RepositoryContext): Promise<void> {
  const { store, session, call } = context;
  if (call === "") return;
  requireHook(context);
  const note = await (await import("./accepted.ts")).beforeCall(allowed, context);
  expectAfter(store, call, NOTES, [...noteAfter(store, call, NOTES) ?? [], note]);
  store.write(LAST_CALL, session, { data: call });
}

/** Call this before each command, so that a question which the user declined allows nothing. */
export function forgetLastCall({ store, session, call }: Context): void {
  const last = store.read(LAST_CALL, session)?.data;
  if (last !== undefined && last !== call) store.remove(LAST_CALL, session);
}

/** For git's hooks: whether the call that the session is running may change this file. */
export function allowedNow(path: string, { store, session, repository }: RepositoryContext): boolean {
  const notes = noteAfter(store, store.read(LAST_CALL, session)?.data ?? "", NOTES) ?? [];
  return notes.some((note) => note.repository.root === repository.root && allows(note, path));
}

export function allows({ paths }: Allowed, path: string): boolean {
  return paths.some((each) => isWithin(each, path));
}

export async function acceptCall(kind: "edit-done" | "command-done", context: Context): Promise<void> {
  const notes = noteAfter(context.store, context.call, NOTES);
  if (!notes) return;
  requireHook(context);
  for (const note of notes) await (await import("./accepted.ts")).afterCall(note, await context.at(note.repository));
  // The engine does this after a command.
  if (kind === "edit-done") clearAfter(context.store, context.call);
}
