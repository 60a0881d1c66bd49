import { runHook } from "../module/engine/hook.ts";
import { onDone } from "../module/engine/on_done.ts";

await runHook("PostToolUse", onDone);
