// Turns commits and pushes into events, for hosts' hooks, git's hooks and the CLI alike.
import type { Decision } from "../core/decision.ts";
import type { Context, OutgoingEvent, RepositoryContext } from "../gate.ts";
import type { Outgoing } from "../git/outgoing.ts";
import { planOutgoing } from "../git/plan/mod.ts";
import { newWorkTrees } from "../git/plan/new_work_trees.ts";
import { commitsOrSends } from "../git/plan/simulate.ts";
import { whyUnreadable } from "../git/repository.ts";
import { placeOf, withScripts } from "../shell/place.ts";
import type { Line } from "../shell/types.ts";

export function outgoingEvent(outgoing: readonly Outgoing[]): OutgoingEvent {
  return { kind: outgoing.every(({ kind }) => kind === "commit") ? "commit" : "push", outgoing };
}

type Events = Promise<[OutgoingEvent, RepositoryContext][]>;

export async function eventsOfLine(line: Line, context: Context): Events {
  return await eventsOf(await planOutgoing(line, context), context);
}

/**
 * The events for a line with its stored scripts spelt out. An agent cannot split a script into steps that can be
 * foreseen, as it can a line, so whatever is only known at run time is left to git's own hooks.
 */
export async function eventsOfScripts(line: Line, context: Context): Events {
  const planned = await planOutgoing({ invocations: withScripts(line.invocations) }, context);
  return await eventsOf(planned.filter(isKnown), context);
}

function isKnown(outgoing: Outgoing): boolean {
  if (outgoing.kind === "commit") return outgoing.tree !== undefined;
  return outgoing.updates !== undefined && !(outgoing.kind === "pr" && (outgoing.nameUnknown || !outgoing.head));
}

/** One event for each work tree that is committed in or pushed from, since each has its own policy. */
async function eventsOf(outgoing: readonly Outgoing[], context: Context): Events {
  const groups = Map.groupBy(outgoing, ({ repository }) => repository.root);
  return await Promise.all(
    [...groups.values()].map(async (group) => [outgoingEvent(group), await context.at(group[0].repository)]),
  );
}

/** Refuses a commit, a push or a pull request in a repository that git does not open for a hook. */
export async function refuseUnreadable(line: Line, context: Context): Promise<Decision[]> {
  const made = await newWorkTrees(line, context);
  for (const invocation of line.invocations.filter((each) => commitsOrSends(each) && !made.has(each))) {
    const dir = placeOf(invocation);
    const found = dir === undefined ? undefined : await context.findRepository(dir);
    // Git passes over a `.git` that it may not enter, and another user's git would not.
    const isOtherUser = invocation.via.some((program) => /^(?:sudo|su|doas|runuser|pkexec|run0)$/.test(program));
    const cause = dir !== undefined && (!found || isOtherUser) && await whyUnreadable(dir, found?.root);
    if (!cause) continue;
    return [{
      kind: "deny",
      rule: "harness.unreadable-repository",
      reason:
        `git cannot open the repository at "${dir}", so what this would commit or send cannot be checked: ${cause}`,
      next: cause.includes("dubious ownership")
        ? "Tell the user. If they trust that repository, they can add it to `safe.directory` in their global git config."
        : "Mend that in a command of its own, or tell the user.",
    }];
  }
  return [];
}
