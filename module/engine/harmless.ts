import { hasWorkflows } from "../config/policy.ts";
import type { EventOf } from "../host/event.ts";
import { basename } from "../paths.ts";
import { skim } from "../shell/skim.ts";
import type { Context } from "./context.ts";

/** Whether the line is plainly harmless, and the policy has nothing to say of any program on it. */
export function meetsNoGate({ command, cwd, dialect }: EventOf<"command">, { policy, policyState }: Context): boolean {
  const line = dialect === "posix" ? skim(command, cwd) : undefined;
  if (!line || (policyState.status !== "active" && !policyState.told)) return false;
  const named = [...policy.guard.rules.map((rule) => rule.command), ...policy.permissions.deny]
    .map((pattern) => basename(pattern.trim().split(/\s/)[0]).toLowerCase());
  return (line.onlyReads || !hasWorkflows(policy)) &&
    named.every((name) => /^[\w.-]+$/.test(name) && !line.programs.includes(name));
}
