import { serve } from "../module/resident/worker.ts";

await serve(Deno.args);
