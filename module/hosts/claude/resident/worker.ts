// The Deno process that the hooks module keeps open. It remembers nothing about a repository from one call to the next.
import "../../../engine/command.ts";
import "../../../gates/guard/mod.ts";
import { type Launch, readLaunch } from "../../launch.ts";
import { anyAfter, expectsAfter } from "../../../marker/after.ts";
import { ifExists } from "../../../marker/files.ts";
import { linesOf } from "../../../process/lines.ts";
import { Clearances } from "./clearance.ts";
import { decideEarly } from "./decide.ts";
import type { Reply, Request } from "./protocol.ts";
import { statusText } from "./status.ts";

/** Each run of git leaves 100 KB that V8 does not count, and so would not collect until there were hundreds of MB. */
declare function gc(): void;
const GROWTH_BYTES = 1_000_000;

/** Answers requests until the host closes stdin. The arguments are the host's process id, then those of a hook. */
export async function serve([hostPid, ...args]: readonly string[]): Promise<never> {
  const granted = readLaunch(args);
  const clearances = new Clearances(granted.dataDir, hostPid);
  addEventListener("unload", () => clearances[Symbol.dispose]());
  Deno.addSignalListener("SIGTERM", () => Deno.exit(0));

  async function answer(request: Request): Promise<Reply> {
    const hook = request.kind === "call" ? request.hook : granted.hook;
    const launch = readLaunch(args.slice(0, 3).with(1, hook).concat(request.location));
    if (!covers(granted, launch)) return { kind: "moved" };
    if (request.kind === "status") return { kind: "status", text: await statusText(request, launch) };
    const { output, context } = await decideEarly(request.payload, launch);
    clearances.issue({ ...request, output });
    // The hook after a command starts Deno while any call has left it work. If this call left none, clear that too.
    if (hook === "command" && anyAfter(context.store) && !expectsAfter(context.store, context.call)) {
      clearances.issue({ hook: "command-done", payload: request.payload, output: "", extraLength: Infinity });
    }
    return { kind: "cleared" };
  }

  let collectedAt = Deno.memoryUsage().rss;
  for await (const line of linesOf(Deno.stdin.readable)) {
    // Whatever went wrong, the command hook meets it again and reports it.
    const reply = await answer(JSON.parse(line)).catch((): Reply => ({ kind: "left" }));
    console.log(JSON.stringify(reply));
    if (Deno.memoryUsage().rss > collectedAt + GROWTH_BYTES) {
      gc();
      collectedAt = Deno.memoryUsage().rss;
    }
  }
  Deno.exit(0);
}

/** Whether this worker's grant fits `launch`. A worker whose own folder has been deleted can no longer start git. */
function covers(granted: Launch, launch: Launch): boolean {
  return launch.repository?.commonDir === granted.repository?.commonDir &&
    launch.organisationPolicy === granted.organisationPolicy && ifExists(() => Deno.cwd()) !== undefined;
}
