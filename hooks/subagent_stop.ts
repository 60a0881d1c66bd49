import { runHook } from "../module/engine/hook.ts";
import { onAgent } from "../module/engine/on_agent.ts";

await runHook("SubagentStop", onAgent);
