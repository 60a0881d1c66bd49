// Codex: its names, its tools and its payloads.
import { isFields } from "../../core/json.ts";
import { shellQuote } from "../../core/text.ts";
import type { Host } from "../host.ts";
import { MCP_EDIT_TOOLS } from "../shared/mcp_tools.ts";
import { commonEvent, patchedPaths, required, type ToolFormat } from "../shared/payload.ts";

const FORMAT: ToolFormat = {
  // Codex takes Edit and Write in a matcher as other names for apply_patch.
  tools: { command: "^Bash$", edit: `^(apply_patch|Edit|Write|${MCP_EDIT_TOOLS})$` },
  editedPaths: (tool, input) =>
    tool === "apply_patch" ? patchedPaths(required(input, "command")) : [required(input, "file_path")],
  // The description is the agent's justification for leaving the sandbox.
  leavesSandbox: (input) => "description" in input || Boolean(input.dangerouslyDisableSandbox),
};

export const codex: Host = {
  name: "codex",
  title: "Codex",
  folders: { settings: ".codex", pluginData: "plugins/data" },
  variables: {
    settings: "CODEX_HOME",
    session: "CODEX_SESSION_ID",
    pluginRoot: "PLUGIN_ROOT",
    pluginData: "PLUGIN_DATA",
  },
  spawnsAgents: false,
  skillPrefix: "$harness:",
  promptIn: ({ payload }) => isFields(payload) && payload.type === "user_message" && payload.message,
  events: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop"],
  tools: FORMAT.tools,
  prelude: (_name, _hook, isPlugin) => isPlugin ? ['. "$harness_root/module/hosts/codex/defer_to_managed.sh"'] : [],
  // Codex runs a hook in the user's own shell, which need not be a POSIX one.
  wrapCommand: (line) => `exec /bin/sh -c ${shellQuote(line)}`,
  toEvent: (name, payload, surroundings) => commonEvent(name, payload, surroundings, FORMAT),
  callerFields: (event, { pluginRoot }) => ({
    codexOptions: async () => (await import("./provider.ts")).providerOptions(event, pluginRoot),
  }),
  loadOutput: () => import("../shared/output.ts"),
  loadSetup: async () => (await import("./setup.ts")).setup,
};
