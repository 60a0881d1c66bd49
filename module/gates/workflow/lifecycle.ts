// Starts and ends a run. Both use a snapshot from before the command, so that what the command changes still counts.
import { UsageError } from "../../core/verb.ts";
import { suggest } from "../../core/nearest.ts";
import type { RepositoryContext } from "../../gate.ts";
import { defaultWorkflow, resolveWorkflow } from "./resolve.ts";
import { beginRun, record } from "./progress.ts";
import { closeRequest, keepTicket, reopenRequest, type Ticket } from "./request.ts";
import type { Baseline } from "../../git/attribution.ts";
import { type Run, withWork } from "./run.ts";
import type { Position } from "./position.ts";
import { readRun, removeRun, writeRun } from "./state.ts";
import type { ActionOf } from "./syntax.ts";

type Start = ActionOf<"start">;

export const ISSUE = /^(?:\d+|https:\/\/[^\s/]+\/[^\s/]+\/[^\s/]+\/issues\/\d+)$/;

/** Whether `start` asks for the run that is already under way. */
export function continues(run: Run, { workflow, ticket }: Start): boolean {
  return run.workflow === workflow && (ticket === undefined || run.ticket === undefined || run.ticket === ticket);
}

/** Throws unless the workflow can start. Gives its ticket's text when that is a GitHub issue which the run lacks. */
export async function prepareStart(start: Start, context: RepositoryContext): Promise<Ticket | undefined> {
  const { workflow, ticket } = start;
  const { workflows } = context.policy;
  if (!Object.hasOwn(workflows, workflow)) {
    throw new UsageError(`There is no workflow "${workflow}"; ${suggest(workflow, Object.keys(workflows))}`);
  }
  const stored = readRun(context);
  const hasTicket = stored.kind === "running" && stored.run.ticket !== undefined &&
    stored.run.finished !== "prompted" &&
    (stored.run.sessions?.includes(context.session) ?? true);
  if (hasTicket && continues(stored.run, start)) return undefined;
  if (ticket !== undefined && ISSUE.test(ticket)) {
    return await (await import("../../github/tickets.ts")).fetchIssue(ticket, context);
  }
  const keepsTicket = stored.kind === "running" && stored.run.ticket !== undefined && continues(stored.run, start);
  if (workflows[workflow].entry.require_ticket && !keepsTicket) {
    throw new UsageError(
      `The workflow "${workflow}" needs the number of a GitHub issue: harness flow ${workflow} NUMBER`,
    );
  }
  return undefined;
}

export async function startRun(
  start: Start,
  { issue, seen }: { readonly issue?: Ticket; readonly seen: Baseline },
  context: RepositoryContext,
): Promise<Position> {
  const { workflow, ticket } = start;
  const before = readRun(context);
  const run = context.store.locked(() => {
    const stored = readRun(context);
    const old = stored.kind === "running" ? record(context, stored, { kind: "next-task" }).run : undefined;
    const { working = false, side, earlier } = old ?? {};
    let next: Run = { ...beginRun(workflow, seen), chosen: true, ticket, working, side, earlier };
    if (old && continues(old, start)) {
      // Gates that passed without the ticket must run again. The agent's changes are kept.
      next = ticket !== undefined && old.ticket === undefined
        ? { ...next, seen: old.seen, changes: old.changes }
        : { ...old, chosen: true, dormant: undefined };
    } else if (old?.chosen) closeRequest(stored, context);
    reopenRequest(context);
    next = withWork(next, context.session);
    if (issue) keepTicket(next, issue, context);
    writeRun(context, next);
    return next;
  });
  if (before.kind !== "running" || before.run.id !== run.id) {
    await context.log({
      gate: "workflow",
      outcome: "noted",
      name: workflow,
      detail: `started${ticket ? ` for ${ticket}` : ""}`,
    });
  }
  return { run, workflow: resolveWorkflow(context.policy, workflow) };
}

/** Ends the run. A default workflow starts afresh at once, so that the next edit has a snapshot to compare with. */
export async function endRun(context: RepositoryContext, how: string): Promise<void> {
  const workflow = defaultWorkflow(context.policy);
  const old = context.store.locked(() => {
    const stored = readRun(context);
    const run = stored.kind === "running" ? stored.run : undefined;
    if (!run || run.side !== undefined || workflow === undefined) removeRun(context);
    else {
      // Or else a large change could pass under `min_lines` in parts, with `harness flow done` between them.
      const staysSmall = how === "done" && context.session !== "" && run.workflow === workflow &&
        Object.values(run.gates).every(({ result }) => !result);
      writeRun(context, { ...beginRun(workflow, run.seen), changes: staysSmall ? run.changes : [] });
    }
    closeRequest(stored, context);
    return run;
  });
  await context.log({ gate: "workflow", outcome: "noted", name: old?.workflow, detail: `ended: ${how}` });
}
