// Gemini CLI: its names, its tools and its payloads.
import type { Event, HookEvent } from "../../core/event.ts";
import { type Fields, isFields } from "../../core/json.ts";
import { resolve } from "../../core/paths.ts";
import type { Host, Surroundings } from "../host.ts";
import { callInPrompt, withCallId } from "../shared/calls.ts";
import { mcpPaths, WRITING_VERBS } from "../shared/mcp_tools.ts";
import { commonEvent, eventBase, isTool, optional, required, type ToolFormat, toolInput } from "../shared/payload.ts";

const FORMAT: ToolFormat = {
  tools: {
    command: "^run_shell_command$",
    edit: `^(write_file|replace|mcp_.+_.*(${WRITING_VERBS}).*)$`,
    read: "^(read_file|grep_search)$",
    agent: "^invoke_agent$",
  },
  editedPaths: (tool, input) => tool.startsWith("mcp_") ? mcpPaths(tool, input) : [required(input, "file_path")],
  // No hook is asked about a permission.
  leavesSandbox: () => true,
};

export const gemini: Host = {
  name: "gemini",
  title: "Gemini CLI",
  folders: { settings: ".gemini" },
  variables: { settings: "GEMINI_CLI_HOME", session: "GEMINI_CLI", own: "HARNESS_NO_AGENTS" },
  movesHome: true,
  failsOpen: { denial: '{"decision":"deny","reason":"%s"}', notice: '{"systemMessage":"%s"}' },
  spawnsAgents: true,
  skillPrefix: "the skill harness-",
  events: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"],
  tools: FORMAT.tools,
  prelude: () => ['. "$harness_root/module/hosts/gemini/prelude.sh"'],
  toEvent,
  callerFields: () => ({ spawnsAgents: !Deno.env.get("HARNESS_NO_AGENTS") }),
  aroundGates: async (event, context, decide) => (await import("./memory.ts")).aroundGates(event, context, decide),
  sessionOf: async (store) => (await import("./memory.ts")).sessionOf(store),
  loadOutput: () => import("./output.ts"),
  loadSetup: async () => (await import("./setup.ts")).setup,
};

function toEvent(name: HookEvent, payload: Fields, surroundings: Surroundings): Event {
  const base = eventBase(payload, surroundings);
  if (isTool("agent", optional(payload, "tool_name"), FORMAT.tools)) {
    const input = toolInput(payload);
    // An agent's name cannot hold a colon here.
    const agentType = optional(input, "agent_name").replace(/^harness-/, "harness:");
    const agent = { ...base, agentType, prompt: optional(input, "prompt") };
    if (name === "PreToolUse") {
      return { ...agent, kind: "agent-launch", call: crypto.randomUUID(), input, seesOnlyWorkTree: true };
    }
    const call = callInPrompt(agent.prompt);
    if (!call) return { ...base, kind: "other" };
    return { ...agent, kind: "agent-launched", call, agentId: call, report: reportIn(payload.tool_response) };
  }

  const event = commonEvent(name, payload, surroundings, FORMAT);
  if (event.kind === "prompt") {
    // Gemini puts the context from the session's start before the prompt, and prods a silent model through this hook.
    const text = event.text.replace(/^<hook_context>[^<]*<\/hook_context>\s*/, "");
    return text.startsWith("[System: ") ? { ...base, kind: "other" } : { ...event, text };
  }
  if (event.kind === "stop") return { ...event, message: optional(payload, "prompt_response") };
  if ("paths" in event) {
    // The model words its `instruction` anew each time that it tries the same edit.
    const { instruction: _why, ...input } = event.input;
    return withCallId({ ...event, input });
  }
  const dir = "command" in event ? optional(toolInput(payload), "dir_path") : "";
  return withCallId({ ...event, cwd: resolve(event.cwd, dir) });
}

/** A subagent's own words, from the tool's result, which the hook sees before the main agent does. */
function reportIn(response: unknown): string {
  const parts = [isFields(response) ? response.llmContent : []].flat();
  const text = parts.map((part) => isFields(part) ? optional(part, "text") : String(part)).join("");
  return /^Subagent '.*' finished\.\nTermination Reason: GOAL\nResult:\n([^]*)$/.exec(text)?.[1] ?? "";
}
