// The history of a clone: one entry for each call that changed or removed files.
import { ABSENT, type FileChange, mergeChanges, type Version } from "../../git/changes.ts";
import type { Marker, MarkerKind } from "../../marker/marker.ts";
import type { Store } from "../../marker/store.ts";
import { worktreeId } from "../../policy/state.ts";
import type { Vault } from "./vault.ts";

/** The id of the empty blob starts so, in SHA-1 and in SHA-256. */
const EMPTY = / (?:e69de29bb2d1d6434b8b29ae775ad8c2|473a0f4c3be8a93681a267e3b1e9a7dc)/;

export interface Entry {
  /**
   * - `call`: from the start of a call, or of `harness undo`, to its end.
   * - `unfinished`: from the start of a call whose end is not known, so later work may be among the changes.
   * - `between`: while no call was known to run.
   */
  readonly kind: "call" | "unfinished" | "between";
  readonly summary: string;
  readonly workTree: string;
  /** A version's mode holds all of a file's permissions. */
  readonly changes: readonly FileChange[];
}

export const ENTRY: MarkerKind<Entry> = { name: "undo" };
const LAST_ID: MarkerKind<number> = { name: "undo-id", permanent: true };

/** The entries of all work trees, newest first. The subject of each is its id. */
export function readHistory(store: Store): Marker<Entry>[] {
  return store.list(ENTRY).sort((a, b) => b.at.localeCompare(a.at) || Number(b.subject) - Number(a.subject));
}

/** Stores an entry, or adds its changes to the entry `id`, and gives the stored one. */
export function writeEntry({ store, repository }: Vault, entry: Omit<Entry, "workTree">, id?: string): Marker<Entry> {
  const earlier = id === undefined ? [] : store.read(ENTRY, id)?.data.changes ?? [];
  const subject = id ?? String(store.update(LAST_ID, "last", (last) => ({ data: (last?.data ?? 0) + 1 }))!.data);
  const data = { ...entry, workTree: worktreeId(repository), changes: mergeChanges(earlier, entry.changes) };
  return store.write(ENTRY, subject, { data });
}

export function isEmpty(version: Version): boolean {
  return EMPTY.test(version);
}

export type Effect = "created" | "removed" | "emptied" | "changed";

export function effectOf({ before, after }: FileChange): Effect {
  if (before === ABSENT) return "created";
  return after === ABSENT ? "removed" : isEmpty(after) && !isEmpty(before) ? "emptied" : "changed";
}

export function isLoss(change: FileChange): boolean {
  return /^(?:removed|emptied)$/.test(effectOf(change));
}

/** Whether any file that existed has been changed or removed. */
export function altersFiles(changes: readonly FileChange[]): boolean {
  return changes.some(({ before }) => before !== ABSENT);
}
