import { type Decision, isObjection } from "../decision.ts";
import { guardLine } from "../guard/guard.ts";
import { checkDenied, isAllowed } from "./permissions.ts";
import type { Event } from "../host/event.ts";
import { inRepository } from "./context.ts";
import { guardContext, readLine } from "./line.ts";
import { ASKED, askedSubject } from "./policy_notes.ts";
import type { Run } from "./run.ts";

/** Answers a permission request from `permissions`, and otherwise leaves it to the user. */
export async function onPermission(event: Event, run: Run): Promise<Decision[]> {
  if (event.kind !== "permission") return [];
  const context = inRepository(run.context) ? await run.context.at(run.context.repository) : run.context;
  const { allow, deny } = context.policy.permissions;
  if (allow.length === 0 && deny.length === 0) return [];
  const line = await readLine(event, context);
  const denied = checkDenied(line, deny);
  if (isObjection(denied)) return [denied];
  if (context.store.remove(ASKED, await askedSubject(event)) || !isAllowed(line, allow, run.project)) return [];
  if (isObjection(await guardLine(line, guardContext(context, run.project)))) return [];
  await context.log({ gate: "permissions", outcome: "passed", detail: event.command });
  return [{ kind: "approve" }];
}
