// The hosts' tools by what they do. The hooks' matchers and the adapter share these patterns.
import { resolve } from "../core/paths.ts";

const MCP_VERBS = "write edit create update replace insert append patch move rename copy delete save".split(" ")
  .map((verb) => `[${verb[0].toUpperCase()}${verb[0]}]${verb.slice(1)}`).join("|");

export const TOOL_PATTERNS = {
  command: "^(Bash|Monitor|PowerShell)$",
  edit: `^(Edit|MultiEdit|Write|NotebookEdit|apply_patch|mcp__.+__.*(${MCP_VERBS}).*)$`,
  agent: "^(Agent|Task)$",
} as const;

export type ToolKind = keyof typeof TOOL_PATTERNS;

export function toolKind(name: string): ToolKind | undefined {
  return (Object.keys(TOOL_PATTERNS) as ToolKind[]).find((kind) => new RegExp(TOOL_PATTERNS[kind]).test(name));
}

type Input = Readonly<Record<string, unknown>>;

/** The files that an edit tool writes. Throws when a built-in tool names none. */
export function editedPaths(tool: string, input: Input, cwd: string, home: string): string[] {
  const named = tool.startsWith("mcp__") ? mcpPaths(tool, input) : builtInPaths(tool, input);
  return [...new Set(named.map((path) => resolve(cwd, path.replace(/^~(?=\/)/, () => home))))];
}

function builtInPaths(tool: string, input: Input): string[] {
  const value = tool === "apply_patch" ? input.command : input.file_path ?? input.notebook_path;
  if (typeof value !== "string") throw new Error(`the ${tool} call names no file`);
  if (tool !== "apply_patch") return [value];
  const headers = value.matchAll(/^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return Array.from(headers, (match) => match[1].trim());
}

const PATH_KEY =
  /^(?:(?:file|relative|absolute|target|dest(?:ination)?|new|old|output)_?)?(?:paths?|files?|filename)$/i;

function mcpPaths(tool: string, input: Input): string[] {
  // A tool that names a hosted repository or a bucket writes there, not here.
  if (["repo", "repository", "project_id", "bucket", "url"].some((key) => key in input)) return [];
  const action = tool.slice(tool.lastIndexOf("__"));
  const isPath = (key: string): boolean =>
    PATH_KEY.test(key) || key === "pathInProject" ||
    (key === "destination" && /move|rename|copy/i.test(action)) || (key === "source" && /move|rename/i.test(action));
  return Object.entries(input).filter(([key]) => isPath(key)).flatMap(([, value]) => value).flatMap((value) => {
    if (typeof value === "string") return value === "" ? [] : value.replace(/^file:\/\//, "");
    return typeof value === "object" && value !== null ? mcpPaths(tool, value as Input) : [];
  });
}
