import type { Decision } from "../decision.ts";
import type { Event } from "../host/event.ts";
import type { Run } from "./run.ts";

/** Before a tool call. Each kind of tool loads only its own gates. */
export async function onTool(event: Event, run: Run): Promise<readonly Decision[]> {
  switch (event.kind) {
    case "command":
      if ((await import("./harmless.ts")).meetsNoGate(event, run.context)) return [];
      return (await import("./on_command.ts")).onCommand(event, run);
    case "edit":
      return (await import("./on_edit.ts")).onEdit(event, run);
    case "agent-launch":
      return (await import("./on_agent.ts")).onAgent(event, run);
    default:
      return [];
  }
}
