import { main } from "./run.ts";

Deno.exit(await main(Deno.args));
