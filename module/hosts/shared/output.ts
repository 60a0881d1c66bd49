// The output format that Claude Code and Codex share. Codex lets a call through after any field that it does not know,
// so only shapes that both accept are used, apart from `ask` and a subagent's brief, which never arise in Codex.
import { type Decision, describe, isObjection } from "../../core/decision.ts";
import type { Event, HookEvent } from "../../core/event.ts";
import type { Fields } from "../../core/json.ts";
import type { HookAnswer } from "../host.ts";

export function toOutput(name: HookEvent, decision: Decision, event?: Event): string {
  // At a stop there is no agent left to tell, so context goes to the user.
  const unheard = decision.kind === "context" && name.endsWith("Stop") ? [decision.text] : [];
  const systemMessage = [...unheard, decision.notice ?? ""].join("\n").trim();
  const output = { ...verdict(name, decision, event), ...systemMessage && { systemMessage } };
  return Object.keys(output).length === 0 ? "" : JSON.stringify(output);
}

/** Messages name a skill as Claude Code does, as in `/harness:review`. This names it in words, with the host's prefix. */
export function respellSkills(text: string, prefix: string = ""): string {
  return text.replace(/(`?)\/harness:(?=[a-z])/g, `the skill $1${prefix}`);
}

export function readOutput(stdout: string): HookAnswer {
  const { permissionDecision = "pass", permissionDecisionReason = "" } = JSON.parse(stdout).hookSpecificOutput ?? {};
  return { verdict: permissionDecision, reason: permissionDecisionReason };
}

function verdict(name: HookEvent, decision: Decision, event?: Event): Fields {
  const specific = (fields: Fields): Fields => ({ hookSpecificOutput: { hookEventName: name, ...fields } });
  const reason = isObjection(decision) ? describe(decision) : undefined;
  const text = decision.kind === "context" ? decision.text : reason;
  switch (name) {
    case "PreToolUse":
      if (decision.kind === "brief" && event?.kind === "agent-launch") {
        const { prompt, model, effort } = decision;
        return specific({ updatedInput: { ...event.input, prompt, model, effort } });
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
