import { runHook } from "../module/hosts/hook.ts";

await runHook("SessionStart");
