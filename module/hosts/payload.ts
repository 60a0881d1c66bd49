// A host's payload to an Event. The two hosts send nearly the same shapes.
import { resolve } from "../core/paths.ts";
import type { Event, EventBase, HookEvent, Host } from "../core/event.ts";
import { editedPaths, toolKind } from "./tools.ts";

type Fields = Readonly<Record<string, unknown>>;

/** What the hook's process knows beside the payload. */
export interface Surroundings {
  readonly host: Host;
  /** Where the hook was started. */
  readonly dir: string;
  readonly home: string;
  readonly attended: boolean;
}

/** Throws when the payload lacks what the event needs. */
export function toEvent(name: HookEvent, payload: unknown, surroundings: Surroundings): Event {
  if (!isFields(payload)) throw new Error("the payload is not a JSON object");
  const { host } = surroundings;
  const agentId = optional(payload, "agent_id");
  const base: EventBase = {
    host,
    session: optional(payload, "session_id") || "unknown",
    cwd: resolve(surroundings.dir, optional(payload, "cwd")),
    call: optional(payload, "tool_use_id"),
    agent: agentId ? { id: agentId, type: optional(payload, "agent_type") } : undefined,
    transcript: optional(payload, "transcript_path") || undefined,
    model: optional(payload, "model") || undefined,
    planMode: payload.permission_mode === "plan",
    canAsk: host === "claude" && surroundings.attended && payload.permission_mode !== "dontAsk",
  };
  switch (name) {
    case "SessionStart":
      return { ...base, kind: "session-start", source: optional(payload, "source") };
    case "UserPromptSubmit": {
      const text = required(payload, "prompt");
      const typed = !base.agent && !text.startsWith("<task-notification>");
      return typed ? { ...base, kind: "prompt", text } : { ...base, kind: "other" };
    }
    case "SubagentStop":
      return {
        ...base,
        kind: "agent-stop",
        agentId,
        agentType: optional(payload, "agent_type"),
        report: optional(payload, "last_assistant_message"),
        transcript: optional(payload, "agent_transcript_path") || undefined,
      };
    case "Stop":
      return { ...base, kind: "stop", sentBack: payload.stop_hook_active === true, running: runningAgents(payload) };
    default:
      return toToolEvent(name, payload, base, surroundings.home);
  }
}

function toToolEvent(name: HookEvent, payload: Fields, base: EventBase, home: string): Event {
  const tool = required(payload, "tool_name");
  const kind = toolKind(tool);
  const other: Event = { ...base, kind: "other" };
  if (!kind || (name === "PermissionRequest" && kind !== "command")) return other;
  const input = payload.tool_input;
  if (!isFields(input)) throw new Error('the payload has no "tool_input"');
  const before = name === "PreToolUse";
  switch (kind) {
    case "command": {
      // Monitor can also watch things that are no command.
      if (tool === "Monitor" && input.command === undefined) return other;
      const command = required(input, "command");
      const dialect = tool === "PowerShell" ? "powershell" : "posix";
      if (name !== "PermissionRequest") return { ...base, kind: before ? "command" : "command-done", command, dialect };
      // Codex passes on the agent's justification for leaving the sandbox as the description.
      const leavesSandbox = Boolean(input.dangerouslyDisableSandbox) ||
        (base.host === "codex" && "description" in input);
      return { ...base, kind: "permission", command, dialect, leavesSandbox };
    }
    case "edit": {
      const paths = payload.tool_target_is_remote === true ? [] : editedPaths(tool, input, base.cwd, home);
      return paths.length === 0 ? other : { ...base, kind: before ? "edit" : "edit-done", paths, input };
    }
    case "agent": {
      const agentType = optional(input, "subagent_type");
      if (before) return { ...base, kind: "agent-launch", agentType, prompt: optional(input, "prompt"), input };
      const response = isFields(payload.tool_response) ? payload.tool_response : {};
      const agentId = optional(response, "agentId");
      return { ...base, kind: "agent-launched", agentId, agentType, prompt: optional(response, "prompt") };
    }
  }
}

function runningAgents(payload: Fields): { id: string; type: string }[] {
  const tasks: unknown[] = Array.isArray(payload.background_tasks) ? payload.background_tasks : [];
  return tasks.filter(isFields).filter((task) => task.type === "subagent" && task.status === "running")
    .map((task) => ({ id: optional(task, "id"), type: optional(task, "agent_type") }));
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function optional(fields: Fields, key: string): string {
  const value = fields[key];
  return typeof value === "string" ? value : "";
}

function required(fields: Fields, key: string): string {
  const value = fields[key];
  if (typeof value !== "string") throw new Error(`the payload has no text in "${key}"`);
  return value;
}
