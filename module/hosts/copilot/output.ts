// What a hook prints for Copilot CLI.
import { type Decision, describe, isObjection } from "../../core/decision.ts";
import type { Event, HookEvent } from "../../core/event.ts";
import type { Fields } from "../../core/json.ts";
import type { HookAnswer } from "../host.ts";
import { promptWithCall } from "../shared/calls.ts";
import { respellSkills } from "../shared/output.ts";

export function toOutput(name: HookEvent, decision: Decision, event?: Event): string {
  // At a stop there is no agent left to tell, so context goes to the user.
  const unheard = decision.kind === "context" && name === "Stop" ? [decision.text] : [];
  const message = respellSkills([...unheard, decision.notice ?? ""].join("\n").trim());
  // Copilot ignores `systemMessage`, but shows a line of progress that comes before the answer.
  const lines = [...message ? [{ type: "progress", message }] : [], verdict(name, decision, event)];
  return lines.map((line) => JSON.stringify(line)).join("\n");
}

export function readOutput(stdout: string): HookAnswer {
  const { permissionDecision = "pass", permissionDecisionReason = "" } = JSON.parse(stdout.trim().split("\n").at(-1)!);
  return { verdict: permissionDecision, reason: permissionDecisionReason };
}

function verdict(name: HookEvent, decision: Decision, event?: Event): Fields {
  const reason = isObjection(decision) ? respellSkills(describe(decision)) : undefined;
  const text = decision.kind === "context" ? respellSkills(decision.text) : reason;
  switch (name) {
    case "PreToolUse":
      if (decision.kind === "brief" && event?.kind === "agent-launch") {
        // The agent's choice of model is dropped. In the foreground, it cannot message the subagent either.
        const { name, description, agent_type } = event.input;
        const prompt = promptWithCall(decision.prompt, event.call);
        const updatedInput = { name, description, agent_type, prompt, mode: "sync" };
        return { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput } };
      }
      if (reason) return { permissionDecision: "deny", permissionDecisionReason: reason };
      return text ? { hookSpecificOutput: { hookEventName: name, additionalContext: text } } : {};
    case "PermissionRequest":
      if (decision.kind === "approve") return { behavior: "allow" };
      return decision.kind === "deny" ? { behavior: "deny", message: reason } : {};
    case "SubagentStop":
      if (reason) return { decision: "block", reason };
      return text && event?.kind === "agent-stop" ? { modifiedResponse: `${event.report}\n\n${text}` } : {};
    case "Stop":
      return reason ? { decision: "block", reason } : {};
    case "UserPromptSubmit":
      return reason ? { decision: "block", reason } : { additionalContext: text };
    case "SessionStart":
    case "PostToolUse":
    case "PostToolUseFailure":
      return { additionalContext: text };
  }
}
