// What a hook prints for Gemini CLI. It never asks, since a session without a terminal would wait for ever.
import { type Decision, describe, isObjection } from "../../core/decision.ts";
import type { Event, HookEvent } from "../../core/event.ts";
import type { HookAnswer } from "../host.ts";
import { promptWithCall } from "../shared/calls.ts";
import { respellSkills, toOutput as usualOutput } from "../shared/output.ts";

export function toOutput(name: HookEvent, decision: Decision, event?: Event): string {
  const systemMessage = decision.notice;
  if (decision.kind === "brief" && event) {
    const tool_input = {
      ...event.kind === "agent-launch" && event.input,
      prompt: promptWithCall(decision.prompt, event.call),
    };
    return JSON.stringify({ hookSpecificOutput: { tool_input }, systemMessage });
  }
  const isDenial = name === "PreToolUse" && isObjection(decision);
  return respell(
    isDenial
      ? JSON.stringify({ decision: "deny", reason: describe(decision), systemMessage })
      : usualOutput(name, decision, event),
  );
}

export function readOutput(stdout: string): HookAnswer {
  const { decision = "pass", reason = "" } = JSON.parse(stdout);
  return { verdict: decision, reason };
}

/** Gives the plugin's skills and agents the names that they have in the extension. */
export function respell(text: string): string {
  return respellSkills(text, "harness-").replace(/harness:(?=planner\b|[a-z]+-reviewer\b)/g, "harness-");
}
