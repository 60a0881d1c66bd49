// Works out which work trees a host's event concerns, and walks it through the gates of each.
import { combine, type Decision } from "../core/decision.ts";
import type { Event, EventOf } from "../core/event.ts";
import { type Context, inRepository } from "../gate.ts";
import { inOrder, type IsApproved, type Placed, walk } from "./walk.ts";

export async function dispatch(event: Event, context: Context, isApproved: IsApproved): Promise<Decision[]> {
  switch (event.kind) {
    case "command":
      return await (await import("./command.ts")).onCommand(event, context, isApproved);
    case "permission":
      return await onPermission(event, await rechecked(context));
    case "command-done":
      return await (await import("./command_done.ts")).onCommandDone(event, context);
    case "edit":
    case "edit-done": {
      const { own, foreign } = await (await import("./places.ts")).placeFiles(event.paths, context);
      const events = own.map(({ context, paths }): Placed => [{ ...event, paths }, context]);
      return await inOrder([() => walk(events, isApproved), () => context.handOver(foreign)], isApproved);
    }
    case "session-start": {
      const { prune } = await import("../marker/prune.ts");
      context.store.attempt("prune old markers", () => prune(context.store));
      return await walk([[event, await rechecked(context)]]);
    }
    case "prompt":
      return await walk([[event, await rechecked(context)]], isApproved);
    case "stop":
      return event.planMode ? [] : await walk([[event, context]]);
    case "other":
      return [];
    default:
      return await walk([[event, context]]);
  }
}

/** The context after a comparison of the policy file's content, which can have changed while its age has not. */
async function rechecked(context: Context): Promise<Context> {
  return inRepository(context) ? await context.at(context.repository) : context;
}

/** A request that no gate denies or approves is left to the user, and so is one that Harness itself asks about. */
async function onPermission(event: EventOf<"permission">, context: Context): Promise<Decision[]> {
  const line = await (await import("./line.ts")).readLine(event, context);
  const decision = combine(await walk([[{ ...event, line, ownLine: line }, context]]));
  if (decision.kind === "deny") return [decision];
  if (decision.kind !== "approve" || await (await import("./settle.ts")).isAskedAbout(event, context)) return [];
  await context.log({ gate: "permissions", outcome: "passed", detail: event.command });
  return [decision];
}
