// GitHub Copilot CLI: its names, its tools and its payloads.
import type { Event, HookEvent } from "../../core/event.ts";
import { type Fields, isFields } from "../../core/json.ts";
import type { Host, Surroundings } from "../host.ts";
import { callInPrompt, withCallId } from "../shared/calls.ts";
import { mcpPaths, WRITING_VERBS } from "../shared/mcp_tools.ts";
import {
  commonEvent,
  eventBase,
  isTool,
  optional,
  patchedPaths,
  required,
  type ToolFormat,
} from "../shared/payload.ts";

const FORMAT: ToolFormat = {
  // Most payloads give a tool the name that it has in Claude Code. An MCP tool is called SERVER-TOOL.
  tools: {
    command: "^(Bash|bash|PowerShell|powershell)$",
    edit: `^(Edit|Write|.+-.*(${WRITING_VERBS}).*)$`,
    read: "^(Read|Grep)$",
    agent: "^(Agent|Task)$",
  },
  editedPaths(tool, input) {
    if (tool.includes("-")) return mcpPaths(tool, input);
    if (input.command === "view") return [];
    return "path" in input ? [required(input, "path")] : patchedPaths(required(input, "input"));
  },
  // A request that says more than the command may be one to leave the sandbox.
  leavesSandbox: (input) => Object.keys(input).some((key) => key !== "command"),
};

export const copilot: Host = {
  name: "copilot",
  title: "Copilot CLI",
  folders: { settings: ".copilot", pluginData: "plugin-data/harness" },
  variables: {
    settings: "COPILOT_HOME",
    session: "COPILOT_AGENT_SESSION_ID",
    pluginRoot: "COPILOT_PLUGIN_ROOT",
    pluginData: "COPILOT_PLUGIN_DATA",
  },
  failsOpen: {
    denial: '{"permissionDecision":"deny","permissionDecisionReason":"%s"}',
    notice: '{"type":"progress","message":"%s"}\\n',
  },
  spawnsAgents: true,
  skillPrefix: "the skill ",
  events: [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStop",
    "Stop",
  ],
  tools: FORMAT.tools,
  prelude: (_name, _hook, isPlugin) => isPlugin ? ['. "$harness_root/module/hosts/copilot/prelude.sh"'] : [],
  toEvent,
  promptIn: ({ type, data }) => type === "user.message" && isFields(data) && data.delivery !== "queued" && data.content,
  aroundGates: async (event, context, decide) =>
    event.kind === "session-start" || event.kind === "prompt" || event.kind === "stop"
      ? (await import("./stops.ts")).aroundTurn(event, context, decide)
      : decide(),
  loadOutput: () => import("./output.ts"),
  loadSetup: async () => (await import("./setup.ts")).setup,
};

function toEvent(name: HookEvent, sent: Fields, surroundings: Surroundings): Event {
  const input = sent.tool_input ?? sent.toolInput;
  // A permission request has its fields in camel case, a subagent has a session of its own, and a patch is bare text.
  const payload: Fields = {
    ...sent,
    session_id: sent.parent_agent_id ?? sent.session_id ?? sent.sessionId,
    tool_name: sent.tool_name ?? sent.toolName,
    tool_input: typeof input === "string" ? { input } : input,
  };
  const base = eventBase(payload, surroundings);
  const other: Event = { ...base, kind: "other" };
  const tool = optional(payload, "tool_name");
  const agent = { ...base, agentId: optional(payload, "agent_id"), agentType: optional(payload, "agent_type") };
  if (name === "SubagentStop") {
    // The transcript is the whole session's.
    return { ...agent, kind: "agent-stop", report: optional(payload, "last_assistant_message"), transcript: undefined };
  }
  if (name === "Stop" && base.agent) return other;
  if (name === "UserPromptSubmit") {
    const prompt = required(payload, "prompt");
    // Only this payload holds both a subagent's id and its task, so it stands for the result of the launch.
    const call = base.agent && callInPrompt(prompt);
    if (call) return { ...agent, kind: "agent-launched", call, prompt };
    // A background task that has finished reports through the prompt hook.
    if (prompt.startsWith("<system_notification>")) return other;
  }
  if (isTool("agent", tool, FORMAT.tools)) {
    if (name !== "PreToolUse" || !isFields(input)) return other;
    const [agentType, prompt] = [optional(input, "agent_type"), optional(input, "prompt")];
    return { ...base, kind: "agent-launch", call: crypto.randomUUID(), agentType, prompt, input };
  }
  const event = withCallId(commonEvent(name, payload, surroundings, FORMAT));
  return /^powershell$/i.test(tool) && "dialect" in event ? { ...event, dialect: "powershell" } : event;
}
