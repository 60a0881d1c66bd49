import { runHook } from "../module/engine/hook.ts";
import { onSessionStart } from "../module/engine/on_turn.ts";

await runHook("SessionStart", onSessionStart);
