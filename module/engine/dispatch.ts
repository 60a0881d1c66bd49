// Works out which work trees a host's event concerns, and walks it through the gates of each.
import { combine, type Decision, isObjection } from "../core/decision.ts";
import type { Event, EventOf } from "../core/event.ts";
import { type AboutToRun, type Context, inRepository } from "../gate.ts";
import { beginVisits, noteWrites, orNotice, type Reach, throughGates } from "./turn.ts";
import { inOrder, type IsApproved, type Placed, walk } from "./walk.ts";

export async function dispatch(event: Event, context: Context, isApproved: IsApproved): Promise<Decision[]> {
  switch (event.kind) {
    case "command":
      return await inOrder([() => onCommand(event, context, isApproved)], isApproved);
    case "permission":
      return await onPermission(event, await rechecked(context));
    case "command-done":
      return await (await import("./command_done.ts")).onCommandDone(event, context);
    case "edit":
    case "edit-done": {
      const { own, foreign } = await (await import("./places.ts")).placeFiles(event.paths, context);
      const events = own.map(({ context, paths }): Placed => [{ ...event, paths }, context]);
      const steps = [() => walk(events, isApproved), () => context.handOver(foreign)];
      const reached = own.map(({ context, paths }) => ({ context, writes: paths }));
      if (event.kind === "edit-done") return await inOrder(steps, isApproved);
      return await judgeCall(event, withinTurn(event, reached, steps), own.map(({ context }) => context), isApproved);
    }
    case "session-start":
      await prune(context);
      return await walk([[event, await rechecked(context)]]);
    case "prompt":
      return await throughGates(event, await rechecked(context), isApproved);
    case "stop":
      await prune(context);
      return await throughGates(event, context);
    case "other":
      return [];
    default:
      return await walk([[event, context]]);
  }
}

type Steps = readonly (() => Promise<Decision[]>)[];

/** The steps of judging a call, between those that keep track of the turn. */
function withinTurn(event: Event, reached: readonly Reach[], steps: Steps): Steps {
  return [() => beginVisits(event, reached), ...steps, () => {
    noteWrites(event, reached);
    return Promise.resolve([]);
  }];
}

/** Runs the steps of judging a call. Unless they refuse it, the gates of `places` then hear that it is about to run. */
async function judgeCall(
  call: AboutToRun["call"],
  steps: Steps,
  places: readonly Context[],
  isApproved: IsApproved,
): Promise<Decision[]> {
  const decisions = await inOrder(steps, isApproved);
  const objections = decisions.filter(isObjection);
  for (const each of objections) {
    if ((each.kind === "deny" || !call.canAsk) && !await isApproved(each)) return decisions;
  }
  const event: AboutToRun = { kind: "about-to-run", call, questioned: objections.length > 0 };
  return [...decisions, ...await walk(places.map((context) => [event, context]))];
}

async function onCommand(event: EventOf<"command">, context: Context, isApproved: IsApproved): Promise<Decision[]> {
  const command = { ...event, line: await (await import("./line.ts")).readLine(event, context) };
  const { own, foreign } = await (await import("./line_places.ts")).placeLine(command.line, context);
  const steps = [
    async () => (await import("./command.ts")).onCommand(command, context, isApproved),
    ...foreign.map((repository) => () => orNotice(repository, () => context.handOver([repository]))),
  ];
  const { changesNothing } = await import("../shell/effects.ts");
  const places = new Set(own.filter(({ writes }) => writes).map(({ context }) => context));
  // A program can write in the project from any folder.
  if (!context.partial && !command.line.invocations.every(changesNothing)) places.add(context);
  return await judgeCall(command, withinTurn(event, own, steps), [...places], isApproved);
}

async function prune({ store }: Context): Promise<void> {
  const { prune } = await import("../marker/prune.ts");
  store.attempt("prune old data", () => prune(store));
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
