// The work trees that a session's turn has reached, and what the agent has set out to write in each.
import { isWithin, relative } from "../core/paths.ts";
import { ageMs, type MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import type { Writes } from "./attribution.ts";
import type { Repository } from "./repository.ts";

/** A turn that has shown no sign of life for this long has most likely been killed. */
const ABANDONED_MS = 60 * 60 * 1000;

export interface Visit {
  readonly repository: Repository;
  /** When the gates last saw a prompt or a stop here, as from `Date.now()`. */
  readonly since?: number;
  /** The absolute paths that edits have named since the turn began; `true` once a command may have written any file. */
  readonly wrote?: readonly string[] | true;
  /** When the session first came here. */
  readonly first?: number;
  /** The latest files that it has named in an edit or a command, in any turn, each with a time at or after that. */
  readonly named?: Readonly<Record<string, number>>;
  /** The end of its last turn in which a command may have written any file. */
  readonly ranUntil?: number;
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

export function visitOf(store: Store, { root }: Repository, session: string): Visit | undefined {
  return store.read(VISITS, session)?.data[root];
}

/** Whether `other` has done anything since `session` first came to the work tree. */
export function isConcurrent(store: Store, repository: Repository, other: string, session: string): boolean {
  return Date.parse(store.read(VISITS, other)?.at ?? "") > (visitOf(store, repository, session)?.first ?? Infinity);
}

/** Of the files that changed during the session's turn, those that another session wrote, each with that session. */
export async function otherAuthors(
  paths: readonly string[],
  { store, repository, session }: { readonly store: Store; readonly repository: Repository; readonly session: string },
): Promise<Map<string, string>> {
  const { root } = repository;
  const own = visitOf(store, repository, session);
  const since = own?.since ?? Date.now();
  const named = (visit?: Visit, from: number = since): string[] =>
    Object.entries(visit?.named ?? {}).flatMap(([path, at]) => at >= from ? path : []);
  // In doubt a change is this session's, so a turn that shows no life since this one began only counts if this one ran nothing.
  const couldBeOwn = own?.wrote === true;
  const others = (paths.length > 0 ? store.list(VISITS) : []).flatMap((marker) => {
    const visit = marker.data[root];
    if (!visit || marker.subject === session || (Date.parse(marker.at) < since && ageMs(marker) > ABANDONED_MS)) {
      return [];
    }
    const ran = !couldBeOwn && (visit.wrote === true || (visit.ranUntil ?? 0) >= since);
    return {
      session: marker.subject,
      ran,
      paths: named(visit, couldBeOwn ? since : Math.min(since, visit.since ?? since)),
    };
  }).filter(({ ran, paths }) => ran || paths.length > 0);
  if (others.length === 0) return new Map();

  const { resolveSymlinks } = await import("../process/alias.ts");
  const [ownPaths, ...theirs] = await Promise.all(
    [named(own), ...others.map((each) => each.paths)].map(async (some) => new Set(await resolveSymlinks(some))),
  );
  return new Map(
    paths.filter((path) => !ownPaths.has(`${root}/${path}`)).flatMap((path) => {
      const author = others.find((_, at) => theirs[at].has(`${root}/${path}`)) ?? others.find(({ ran }) => ran);
      return author ? [[path, author.session]] : [];
    }),
  );
}
