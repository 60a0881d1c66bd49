import { runHook } from "../module/engine/hook.ts";
import { onPrompt } from "../module/engine/on_turn.ts";

await runHook("UserPromptSubmit", onPrompt);
