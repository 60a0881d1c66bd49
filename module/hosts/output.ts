// A Decision to a host's output. Codex goes ahead after any field that it does not know, so only shapes that both
// hosts accept are used, apart from `ask` and a subagent's brief, which Codex never meets.
import { type Decision, describe, isObjection } from "../core/decision.ts";
import type { Event, HookEvent } from "../core/event.ts";

type Output = Readonly<Record<string, unknown>>;

/** The text for the hook's stdout; "" when there is nothing to say. `event` is absent when the payload was unreadable. */
export function toOutput(name: HookEvent, decision: Decision, event?: Event): string {
  // At a stop there is no agent left to tell, so context goes to the user.
  const unheard = decision.kind === "context" && name.endsWith("Stop") ? [decision.text] : [];
  const systemMessage = [...unheard, decision.notice ?? ""].join("\n").trim();
  const output = { ...verdict(name, decision, event), ...systemMessage && { systemMessage } };
  return Object.keys(output).length === 0 ? "" : JSON.stringify(output);
}

function verdict(name: HookEvent, decision: Decision, event?: Event): Output {
  const specific = (fields: Output): Output => ({ hookSpecificOutput: { hookEventName: name, ...fields } });
  const reason = isObjection(decision) ? describe(decision) : undefined;
  const text = decision.kind === "context" ? decision.text : reason;
  switch (name) {
    case "PreToolUse":
      if (decision.kind === "brief" && event?.kind === "agent-launch") {
        const { model: _chosenByAgent, ...input } = event.input;
        return specific({ updatedInput: { ...input, prompt: decision.prompt, model: decision.model } });
      }
      if (reason) {
        const permissionDecision = decision.kind === "confirm" && event?.canAsk ? "ask" : "deny";
        return specific({ permissionDecision, permissionDecisionReason: reason });
      }
      return text ? specific({ additionalContext: text }) : {};
    case "PermissionRequest":
      if (decision.kind === "approve") return specific({ decision: { behavior: "allow" } });
      return decision.kind === "deny" ? specific({ decision: { behavior: "deny", message: reason } }) : {};
    case "Stop":
    case "SubagentStop":
      return reason ? { decision: "block", reason } : {};
    case "UserPromptSubmit":
      if (reason) return { decision: "block", reason };
      return text ? specific({ additionalContext: text }) : {};
    case "SessionStart":
    case "PostToolUse":
    case "PostToolUseFailure":
      return text ? specific({ additionalContext: text }) : {};
  }
}
