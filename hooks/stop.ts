import { runHook } from "../module/engine/hook.ts";
import { onStop } from "../module/engine/on_turn.ts";

await runHook("Stop", onStop);
