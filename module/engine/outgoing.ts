// Turns commits and pushes into events, for hosts' hooks, git's hooks and the CLI alike.
import type { Context, OutgoingEvent, RepositoryContext } from "../gate.ts";
import type { Outgoing } from "../git/outgoing.ts";
import { planOutgoing } from "../git/plan/mod.ts";
import type { Line } from "../shell/types.ts";

export function outgoingEvent(outgoing: readonly Outgoing[]): OutgoingEvent {
  return { kind: outgoing.every(({ kind }) => kind === "commit") ? "commit" : "push", outgoing };
}

/** One event for each work tree that the line commits in or pushes from, since each has its own policy. */
export async function eventsOfLine(line: Line, context: Context): Promise<[OutgoingEvent, RepositoryContext][]> {
  const groups = Map.groupBy(await planOutgoing(line, context), ({ repository }) => repository.root);
  return await Promise.all(
    [...groups.values()].map(async (group) => [outgoingEvent(group), await context.at(group[0].repository)]),
  );
}
