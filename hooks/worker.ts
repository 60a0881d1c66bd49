import { serve } from "../module/hosts/claude/resident/worker.ts";

await serve(Deno.args);
