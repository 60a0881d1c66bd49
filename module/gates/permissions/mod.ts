// Refuses the commands of `permissions.deny`, and answers the host's permission requests for those of `permissions.allow`.
import { type Decision, isObjection } from "../../core/decision.ts";
import type { Context, GateEvent, GateModule } from "../../gate.ts";
import { isAllowed } from "../../shell/allowed.ts";
import { checkDenied } from "./rules.ts";

export const keys: GateModule["keys"] = () => import("./keys.ts");

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (event.kind !== "command" && event.kind !== "permission") return [];
  const { allow, deny } = context.policy.permissions;
  const denied = await checkDenied(event.ownLine, deny, context.home);
  if (event.kind === "command" || isObjection(denied)) return [denied];
  // An entry approves a command. Whether it may also leave the sandbox is for the user to say.
  return !event.leavesSandbox && isAllowed(event.line, allow, context) ? [{ kind: "approve" }] : [];
}
