// Reads the payload fields that the hosts have in common. Each host refines the result with fields of its own.
import type { Event, EventBase, HookEvent } from "../../core/event.ts";
import { type Fields, isFields } from "../../core/json.ts";
import { resolve } from "../../core/paths.ts";
import type { Host, Surroundings, ToolKind } from "../host.ts";
import { mcpPaths } from "./mcp_tools.ts";

/** How to read the input of a host's own tools. */
export interface ToolFormat {
  readonly tools: Host["tools"];
  /** The files that a built-in edit tool writes, as the tool was given them. */
  editedPaths(tool: string, input: Fields): string[];
  /** Whether a permission request with this input asks to run outside the sandbox. */
  leavesSandbox(input: Fields): boolean;
}

export function eventBase(payload: Fields, { dir, attended }: Surroundings): EventBase {
  const agentId = optional(payload, "agent_id");
  return {
    session: optional(payload, "session_id") || "unknown",
    cwd: resolve(dir, optional(payload, "cwd")),
    call: optional(payload, "tool_use_id"),
    agent: agentId ? { id: agentId, type: optional(payload, "agent_type") } : undefined,
    transcript: optional(payload, "transcript_path") || undefined,
    model: optional(payload, "model") || undefined,
    planMode: payload.permission_mode === "plan",
    canAsk: attended && payload.permission_mode !== "dontAsk",
  };
}

export function commonEvent(name: HookEvent, payload: Fields, surroundings: Surroundings, format: ToolFormat): Event {
  const base = eventBase(payload, surroundings);
  const other: Event = { ...base, kind: "other" };
  if (name === "SessionStart") return { ...base, kind: "session-start", source: optional(payload, "source") };
  if (name === "Stop") {
    const message = optional(payload, "last_assistant_message");
    return { ...base, kind: "stop", message, sentBack: payload.stop_hook_active === true, running: [] };
  }
  if (name === "UserPromptSubmit") {
    // A subagent's prompt is the main agent's word, not the user's.
    return base.agent ? other : { ...base, kind: "prompt", text: required(payload, "prompt") };
  }

  const tool = required(payload, "tool_name");
  const before = name === "PreToolUse";
  if (isTool("command", tool, format.tools)) {
    const input = toolInput(payload);
    const call = { ...base, command: required(input, "command"), dialect: "posix" } as const;
    if (name === "PermissionRequest") {
      return { ...call, kind: "permission", leavesSandbox: format.leavesSandbox(input) };
    }
    const background = input.run_in_background === true && { background: true };
    return { ...call, ...background, kind: before ? "command" : "command-done" };
  }
  const absolute = (path: string): string => resolve(base.cwd, path.replace(/^~(?=\/)/, () => surroundings.home));
  if (before && isTool("read", tool, format.tools)) {
    const input = toolInput(payload);
    const first = (...keys: string[]): string =>
      keys.flatMap((key) => input[key]).find((each) => typeof each === "string") ?? "";
    const read = { ...base, kind: "read", path: absolute(first("file_path", "path", "paths", "dir_path")) } as const;
    if (!("pattern" in input)) return read;
    // Unless it is asked for lines, Grep lists names. Gemini's search always shows lines.
    if (tool === "Grep" && input.output_mode !== "content") return other;
    const around = Math.max(...["-A", "-B", "-C", "context", "before", "after"].map((key) => Number(input[key]) || 0));
    return { ...read, search: { pattern: first("pattern"), glob: first("glob", "include_pattern"), around } };
  }
  if (name === "PermissionRequest" || !isTool("edit", tool, format.tools)) return other;
  const input = toolInput(payload);
  const named = tool.startsWith("mcp__") ? mcpPaths(tool, input) : format.editedPaths(tool, input);
  const paths = [...new Set(named.map(absolute))];
  if (paths.length === 0 || payload.tool_target_is_remote === true) return other;
  return { ...base, kind: before ? "edit" : "edit-done", paths, input };
}

/** The files that a patch in the format of `apply_patch` names. */
export function patchedPaths(patch: string): string[] {
  const headers = patch.matchAll(/^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return Array.from(headers, (match) => match[1].trim());
}

export function isTool(kind: ToolKind, name: string, tools: Host["tools"]): boolean {
  return tools[kind] !== undefined && new RegExp(tools[kind]).test(name);
}

export function toolInput(payload: Fields): Fields {
  if (!isFields(payload.tool_input)) throw new Error('the payload has no "tool_input"');
  return payload.tool_input;
}

/** The text in a field, or "". */
export function optional(fields: Fields, key: string): string {
  const value = fields[key];
  return typeof value === "string" ? value : "";
}

export function required(fields: Fields, key: string): string {
  const value = fields[key];
  if (typeof value !== "string") throw new Error(`the payload has no text in "${key}"`);
  return value;
}
