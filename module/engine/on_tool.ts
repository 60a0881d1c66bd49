import { hasWorkflows } from "../config/policy.ts";
import type { Decision } from "../decision.ts";
import type { Event, EventOf } from "../host/event.ts";
import { basename } from "../paths.ts";
import { skim } from "../shell/skim.ts";
import type { Context } from "./context.ts";
import type { Run } from "./run.ts";

/** Before a tool call. Each kind of tool loads only its own gates. */
export async function onTool(event: Event, run: Run): Promise<readonly Decision[]> {
  switch (event.kind) {
    case "command":
      return meetsNoGate(event, run.context) ? [] : (await import("./on_command.ts")).onCommand(event, run);
    case "edit":
      return (await import("./on_edit.ts")).onEdit(event, run);
    case "agent-launch":
      return (await import("./on_agent.ts")).onAgent(event, run);
    default:
      return [];
  }
}

/** Whether the line is plainly harmless, and the policy has nothing to say of any program on it. */
function meetsNoGate({ command, cwd, dialect }: EventOf<"command">, { policy, policyState }: Context): boolean {
  const line = dialect === "posix" ? skim(command, cwd) : undefined;
  if (!line || (policyState.status !== "active" && !policyState.told)) return false;
  const named = [...policy.guard.rules.map((rule) => rule.command), ...policy.permissions.deny]
    .map((pattern) => basename(pattern.trim().split(/\s/)[0]).toLowerCase());
  return (line.onlyReads || !hasWorkflows(policy)) &&
    named.every((name) => /^[\w.-]+$/.test(name) && !line.programs.includes(name));
}
