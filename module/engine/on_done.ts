// After a tool call. Nothing here can undo it, so the gates only tell the agent.
import { POLICY_FILE } from "../config/policy.ts";
import type { Decision } from "../decision.ts";
import type { Event, EventOf } from "../host/event.ts";
import { clearAfter, expectsAfter, noteAfter } from "../marker/after.ts";
import { inRepository } from "./context.ts";
import { placeFiles } from "./places.ts";
import type { Run } from "./run.ts";

export async function onDone(event: Event, run: Run): Promise<readonly Decision[]> {
  switch (event.kind) {
    case "command-done":
      return await afterCommand(event, run);
    case "edit-done":
      return await afterEdit(event, run);
    case "agent-launched":
      return (await import("./on_agent.ts")).onAgent(event, run);
    default:
      return [];
  }
}

async function afterCommand(event: EventOf<"command-done">, run: Run): Promise<Decision[]> {
  const { context } = run;
  const { store } = context;
  try {
    if (!expectsAfter(store, event.call)) return [];
    const { WAITING_REPOSITORIES } = await import("./handover.ts");
    const decisions = await run.handOver(noteAfter(store, event.call, WAITING_REPOSITORIES) ?? []);
    decisions.push(await (await import("../secrets/afterwards.ts")).checkAfterwards(context));
    if (!inRepository(context)) return decisions;
    return [
      ...decisions,
      await (await import("../checks/afterwards.ts")).checkCommitted(context),
      await (await import("../workflow/commands.ts")).afterAgentCommand(event, context),
    ];
  } finally {
    clearAfter(store, event.call);
  }
}

async function afterEdit(event: EventOf<"edit-done">, run: Run): Promise<Decision[]> {
  const { own, foreign } = await placeFiles(event.paths, run);
  const decisions: Decision[] = [];
  for (const { context, paths } of own) {
    if (paths.includes(`${context.repository.root}/${POLICY_FILE}`)) {
      decisions.push(await (await import("./policy_edit.ts")).afterPolicyEdit(context));
    }
    if (context.policy.format.length > 0) {
      decisions.push(await (await import("../checks/format.ts")).formatEdited(paths, context));
    }
  }
  return [...decisions, ...await run.handOver(foreign)];
}
