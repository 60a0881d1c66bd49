// Records what the agent's edits do to each file, so that the guard can let the agent undo them.
import type { Decision } from "../../../core/decision.ts";
import { isWithin } from "../../../core/paths.ts";
import { type Context, type GateEvent, inRepository } from "../../../gate.ts";
import { expectAfter, noteAfter } from "../../../marker/after.ts";
import type { MarkerKind } from "../../../marker/marker.ts";
import { recordAfter, recordBefore } from "./versions.ts";

/** The files that a command edits. */
const EDITED: MarkerKind<readonly string[]> = { name: "own-edits" };
/** A call that edits more files than this is not recorded. */
const MOST_FILES = 100;
/** The note of a declined call has a hook run after every command until it is stale. */
const STALE_MS = 2 * 60_000;

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (!inRepository(context)) return [];
  const { store, call, repository } = context;
  function inWorkTree(paths: readonly string[]): string[] {
    const inside = paths.filter((path) => isWithin(repository.root, path) && !isWithin(repository.commonDir, path));
    return inside.length > MOST_FILES ? [] : inside;
  }

  if (event.kind === "edit") await recordBefore(inWorkTree(event.paths), context);
  if (event.kind === "edit-done") await recordAfter(inWorkTree(event.paths), context);
  if (event.kind === "command-done") await recordAfter(noteAfter(store, call, EDITED) ?? [], context);
  if (event.kind === "command" && call !== "") {
    const paths = inWorkTree((await import("./line.ts")).editedByLine(event.line));
    await recordBefore(paths, context);
    if (paths.length > 0) store.attempt("note an edit", () => expectAfter(store, call, EDITED, paths, STALE_MS));
  }
  return [];
}
