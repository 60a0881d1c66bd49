// Tells from an MCP tool's name and input which files it writes.
import type { Fields } from "../../core/json.ts";

const VERBS = "write edit create update replace insert append patch move rename copy delete save".split(" ")
  .map((verb) => `[${verb[0].toUpperCase()}${verb[0]}]${verb.slice(1)}`).join("|");

/** The regular expression for the names of MCP tools that may write a file. */
export const MCP_EDIT_TOOLS = `mcp__.+__.*(${VERBS}).*`;

const PATH_KEY =
  /^(?:(?:file|relative|absolute|target|dest(?:ination)?|new|old|output)_?)?(?:paths?|files?|filename)$/i;

/** The local files that an MCP tool names in its input. */
export function mcpPaths(tool: string, input: Fields): string[] {
  // A tool that names a hosted repository or a bucket writes there, not here.
  if (["repo", "repository", "project_id", "bucket", "url"].some((key) => key in input)) return [];
  const action = tool.slice(tool.lastIndexOf("__"));
  const isPath = (key: string): boolean =>
    PATH_KEY.test(key) || key === "pathInProject" ||
    (key === "destination" && /move|rename|copy/i.test(action)) || (key === "source" && /move|rename/i.test(action));
  return Object.entries(input).filter(([key]) => isPath(key)).flatMap(([, value]) => value).flatMap((value) => {
    if (typeof value === "string") return value === "" ? [] : value.replace(/^file:\/\//, "");
    return typeof value === "object" && value !== null ? mcpPaths(tool, value as Fields) : [];
  });
}
