// The gates on content that is about to be committed or to leave the machine.
import { hasWorkflows } from "../config/policy.ts";
import { type Decision, NONE } from "../decision.ts";
import type { Outgoing } from "../git/outgoing.ts";
import { planOutgoing } from "../git/plan/mod.ts";
import { checkBeyondClone } from "../secrets/line.ts";
import { checkOutgoing } from "../secrets/outgoing.ts";
import type { Line } from "../shell/types.ts";
import { type Context, type RepositoryContext, requireHook, userCommand } from "./context.ts";
import type { Run } from "./run.ts";
import { runStages, type Stage } from "./stages.ts";

export async function checkLine(line: Line, { context, waivers, partial }: Run): Promise<Decision[]> {
  requireHook(context);
  return await runStages([
    () => partial ? NONE : checkBeyondClone(line, context),
    async () => runStages(await outgoingStages(await planOutgoing(line, context), context), waivers),
  ], waivers);
}

/** Each work tree's own policy judges what comes from it. Secrets go first, so that no check or model meets one. */
export async function outgoingStages(outgoing: readonly Outgoing[], context: Context): Promise<Stage[]> {
  const groups = await Promise.all(
    [...Map.groupBy(outgoing, ({ repository }) => repository.root).values()]
      .map(async (group) => [group, await context.at(group[0].repository)] as const),
  );
  const each = (gate: (group: readonly Outgoing[], context: RepositoryContext) => ReturnType<Stage>): Stage[] =>
    groups.map(([group, context]) => () => gate(group, context));
  return [
    ...each(checkOutgoing),
    ...each((_, context) => checkTrusted(context)),
    ...each(async (group, context) =>
      hasWorkflows(context.policy) ? (await import("../workflow/push.ts")).checkPushHeld(group, context) : NONE
    ),
    ...each(async (group, context) =>
      context.policy.checks.length > 0 ? (await import("../checks/gate.ts")).checkContent(group, context) : NONE
    ),
    ...each(async (group, context) =>
      context.policy.review ? (await import("../review/gate.ts")).checkReviewed(group, context) : NONE
    ),
  ];
}

/** Gates that nobody has put in force must not look as if they had passed. */
export function checkTrusted(context: Context): Decision {
  const { status, trusted, details } = context.policyState;
  if (trusted || status === "active") return NONE;
  const repair = status === "broken" ? `Repair it first:\n${details.join("\n")}\n` : "";
  return {
    kind: "confirm",
    rule: "policy.untrusted",
    reason: "nobody has trusted this clone's harness.yaml, so its checks and review have not run",
    next: `${repair}Ask the user to read it and run \`${userCommand(context, "trust")}\` in a terminal.`,
  };
}
