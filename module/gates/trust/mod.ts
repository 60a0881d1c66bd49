// Tells the user and the agent when harness.yaml is not in force, and keeps that from looking like a pass.
import { type Decision, isObjection, NONE } from "../../core/decision.ts";
import {
  type Context,
  type GateEvent,
  inRepository,
  type OutgoingEvent,
  type Preview,
  previewOf,
  userCommand,
} from "../../gate.ts";
import { POLICY_FILE } from "../../policy/policy.ts";
import { policyTrouble, tellOnce } from "./notices.ts";

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (!inRepository(context)) return [];
  const editsPolicy = "paths" in event && event.paths.includes(`${context.repository.root}/${POLICY_FILE}`);
  switch (event.kind) {
    case "session-start": {
      const trouble = policyTrouble(context);
      return trouble ? [{ kind: "context", text: `harness: ${trouble}` }, tellOnce(context)] : [];
    }
    case "edit":
      if (editsPolicy) await (await import("./edit.ts")).beforePolicyEdit(context);
      return [tellOnce(context)];
    case "edit-done":
      return editsPolicy ? [await (await import("./edit.ts")).afterPolicyEdit(context)] : [];
    case "prompt":
    case "command":
      return [tellOnce(context)];
    case "commit":
    case "push":
      return [checkTrusted(context)];
    default:
      return [];
  }
}

export function preview(_event: OutgoingEvent, context: Context): Promise<Preview[]> {
  return Promise.resolve([checkTrusted(context)].filter(isObjection).map((each) => previewOf("trust", each)));
}

/** Gates that nobody has put in force must not look as if they had passed. */
function checkTrusted(context: Context): Decision {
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
