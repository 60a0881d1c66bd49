// Tells from an MCP tool's name and input which files it writes.
import type { Fields } from "../../core/json.ts";

/** The regular expression for a word in a tool's name that shows that it may write. */
export const WRITING_VERBS = "write edit create update replace insert append patch move rename copy delete save".split(
  " ",
)
  .map((verb) => `[${verb[0].toUpperCase()}${verb[0]}]${verb.slice(1)}`).join("|");

/** The regular expression for such tools' names in Claude Code and Codex. */
export const MCP_EDIT_TOOLS = `mcp__.+__.*(${WRITING_VERBS}).*`;

const PATH_KEY =
  /^(?:(?:file|relative|absolute|target|dest(?:ination)?|new|old|output)_?)?(?:paths?|files?|filename)$/i;

/** The local files that an MCP tool names in its input. */
export function mcpPaths(tool: string, input: Fields): string[] {
  // A tool that names a hosted repository or a bucket writes there, not here.
  if (["repo", "repository", "project_id", "bucket", "url"].some((key) => key in input)) return [];
  const action = tool.split("__").at(-1)!;
  const isPath = (key: string): boolean =>
    PATH_KEY.test(key) || key === "pathInProject" ||
    (key === "destination" && /move|rename|copy/i.test(action)) || (key === "source" && /move|rename/i.test(action));
  return Object.entries(input).filter(([key]) => isPath(key)).flatMap(([, value]) => value).flatMap((value) => {
    if (typeof value === "string") return value === "" ? [] : value.replace(/^file:\/\//, "");
    return typeof value === "object" && value !== null ? mcpPaths(tool, value as Fields) : [];
  });
}
