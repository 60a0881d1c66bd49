import { runHook } from "../module/engine/hook.ts";
import { onTool } from "../module/engine/on_tool.ts";

await runHook("PreToolUse", onTool);
