// The tools whose calls the module clears. Hooking a tool changes how the host streams it, so MCP tools are left alone.

/**
 * Each tool's arguments in the order of its schema. The module gets them in the model's order and a command hook in
 * this one. Where a host differs, the clearance does not match and the command hook does the work.
 */
const SHELL = ["command", "timeout", "description", "run_in_background", "dangerouslyDisableSandbox"];
const ARGUMENTS: Readonly<Record<string, readonly string[]>> = {
  Bash: SHELL,
  PowerShell: SHELL,
  Monitor: ["description", "timeout_ms", "command"],
  Edit: ["file_path", "old_string", "new_string", "replace_all"],
  Write: ["file_path", "content"],
  NotebookEdit: ["notebook_path", "cell_id", "new_source", "cell_type", "edit_mode"],
};

export const TOOLS: readonly string[] = Object.keys(ARGUMENTS);

/** The hook that runs before a call of one of `TOOLS`. */
export function hookBefore(tool: string): "command" | "edit" {
  return ARGUMENTS[tool].includes("command") ? "command" : "edit";
}

/** `input` as a command hook will be sent it. */
export function asHookInput(tool: string, input: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const known = ARGUMENTS[tool].filter((name) => name in input);
  return { ...Object.fromEntries(known.map((name) => [name, undefined])), ...input };
}
