// Claude Code: its names, its tools and its payloads.
import type { Event, EventOf, HookEvent } from "../../core/event.ts";
import { type Fields, isFields } from "../../core/json.ts";
import type { Host, Surroundings } from "../host.ts";
import { MCP_EDIT_TOOLS } from "../shared/mcp_tools.ts";
import { commonEvent, eventBase, isTool, optional, required, type ToolFormat, toolInput } from "../shared/payload.ts";

const FORMAT: ToolFormat = {
  tools: {
    command: "^(Bash|Monitor|PowerShell)$",
    edit: `^(Edit|MultiEdit|Write|NotebookEdit|${MCP_EDIT_TOOLS})$`,
    read: "^(Read|Grep)$",
    agent: "^(Agent|Task)$",
    plan: "^ExitPlanMode$",
  },
  editedPaths: (tool, input) => [required(input, tool === "NotebookEdit" ? "notebook_path" : "file_path")],
  leavesSandbox: (input) => Boolean(input.dangerouslyDisableSandbox),
};

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  folders: { settings: ".claude", pluginData: "plugins/data" },
  variables: {
    settings: "CLAUDE_CONFIG_DIR",
    session: "CLAUDE_CODE_SESSION_ID",
    pluginRoot: "CLAUDE_PLUGIN_ROOT",
    pluginData: "CLAUDE_PLUGIN_DATA",
    attended: "CLAUDE_CODE_SESSION_ATTENDED",
  },
  lookalikes: {
    test: '[ -n "${QWEN_PROJECT_DIR-}" ]',
    isSuspected: () => Deno.env.get("CLAUDE_CODE_SESSION_ATTENDED") === undefined,
  },
  spawnsAgents: true,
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
  prelude: (name, hook) => hook.clearable ? [`harness_hook=${name}`, '. "$harness_root/hooks/cleared.sh"'] : [],
  toEvent,
  promptIn,
  callerFields({ kind, call, agent }, { mailbox }) {
    // An agent that the main agent launches is itself the reviewer.
    if (mailbox === undefined || kind === "agent-launch") return {};
    return {
      runAgent: async (job, deadline) =>
        (await import("./resident/mailbox.ts")).runInModule(mailbox, { ...job, call, askedBy: agent?.id }, deadline),
    };
  },
  loadOutput: () => import("../shared/output.ts"),
  loadSetup: async () => (await import("./setup.ts")).setup,
};

function toEvent(name: HookEvent, payload: Fields, surroundings: Surroundings): Event {
  const base = eventBase(payload, surroundings);
  const tool = optional(payload, "tool_name");
  if (name === "SubagentStop") {
    return {
      ...base,
      kind: "agent-stop",
      agentId: optional(payload, "agent_id"),
      agentType: optional(payload, "agent_type"),
      report: optional(payload, "last_assistant_message"),
      transcript: optional(payload, "agent_transcript_path") || undefined,
    };
  }
  if (name !== "PermissionRequest" && isTool("agent", tool, FORMAT.tools)) {
    // An agent that a hooks module starts already has its task.
    if (base.call.startsWith("toolu_plugin_")) return { ...base, kind: "other" };
    const input = toolInput(payload);
    const agent = { ...base, agentType: optional(input, "subagent_type") };
    if (name === "PreToolUse") return { ...agent, kind: "agent-launch", prompt: optional(input, "prompt"), input };
    const result = isFields(payload.tool_response) ? payload.tool_response : {};
    return {
      ...agent,
      kind: "agent-launched",
      agentId: optional(result, "agentId"),
      prompt: optional(result, "prompt"),
    };
  }
  if (name === "PostToolUse" && isTool("plan", tool, FORMAT.tools)) {
    // The user may have edited the plan before they accepted it, and only the result has that version.
    const [plan] = [payload.tool_response, payload.tool_input].filter(isFields).map((each) => optional(each, "plan"))
      .filter(Boolean);
    return plan && !base.agent ? { ...base, kind: "plan-accepted", plan } : { ...base, kind: "other" };
  }
  // Monitor can also watch things that are no command.
  if (tool === "Monitor" && toolInput(payload).command === undefined) return { ...base, kind: "other" };

  const event = commonEvent(name, payload, surroundings, FORMAT);
  // A background task that has finished reports through the prompt hook.
  if (event.kind === "prompt" && event.text.startsWith("<task-notification>")) return { ...base, kind: "other" };
  if (event.kind === "stop") return { ...event, running: runningAgents(payload) };
  return tool === "PowerShell" && "dialect" in event ? { ...event, dialect: "powershell" } : event;
}

/** A tool's result, a summary and what the host adds are user records too. The last has a flag or starts with a tag. */
function promptIn({ type, message, isMeta, isSidechain, isCompactSummary }: Fields): string | undefined {
  if (type !== "user" || isMeta || isSidechain || isCompactSummary || !isFields(message)) return undefined;
  const blocks: unknown[] = Array.isArray(message.content) ? message.content : [{ text: message.content }];
  const text = blocks.filter(isFields).map((block) => optional(block, "text")).join("\n").trim();
  return text.startsWith("<") ? /<command-args>([^]*)<\/command-args>/.exec(text)?.[1] : text;
}

function runningAgents(payload: Fields): EventOf<"stop">["running"] {
  const tasks: unknown[] = Array.isArray(payload.background_tasks) ? payload.background_tasks : [];
  return tasks.filter(isFields).filter((task) => task.type === "subagent" && task.status === "running")
    .map((task) => ({ id: optional(task, "id"), type: optional(task, "agent_type") }));
}
