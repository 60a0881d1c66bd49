// The work trees that a session's turn has reached, and what the agent has set out to write in each.
import { isWithin, relative } from "../core/paths.ts";
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import type { Writes } from "./attribution.ts";
import type { Repository } from "./repository.ts";

export interface Visit {
  readonly repository: Repository;
  /** When the gates last saw a prompt or a stop here, as from `Date.now()`. */
  readonly since?: number;
  /** The absolute paths that edits have named since the turn began; `true` once a command may have written any file. */
  readonly wrote?: readonly string[] | true;
}

/** By session, and then by the work tree's root. An entry for another clone only says that its store has one. */
export const VISITS: MarkerKind<Readonly<Record<string, Visit>>> = { name: "turn" };

/** What these sessions may have written in turns that no stop has ended. Without `session`, every session counts. */
export async function unfinishedWrites(store: Store, { root }: Repository, session?: string): Promise<Writes> {
  const markers = session === undefined ? store.list(VISITS) : [store.read(VISITS, session)];
  const paths: string[] = [];
  for (const wrote of markers.map((marker) => marker?.data[root]?.wrote ?? [])) {
    if (wrote === true) return true;
    paths.push(...wrote);
  }
  if (paths.length === 0) return [];
  const real = await (await import("../process/alias.ts")).resolveSymlinks(paths);
  return real.filter((path) => isWithin(root, path)).map((path) => relative(root, path));
}
