// The Deno process that the hooks module keeps open. It remembers nothing about a repository from one call to the next.
import "../../../engine/command.ts";
import "../../../gates/guard/mod.ts";
import { type Launch, readLaunch } from "../../launch.ts";
import { anyAfter } from "../../../marker/after.ts";
import { ifExists } from "../../../marker/files.ts";
import { Clearances } from "./clearance.ts";
import { judge } from "./judge.ts";
import type { Reply, Request } from "./protocol.ts";
import { statusText } from "./status.ts";

/** Each run of git leaves 100 KB that V8 does not count, and so would not collect until there were hundreds of MB. */
declare function gc(): void;
const GROWTH_BYTES = 1_000_000;

/** `args` are the host's process id, then a hook's own. It ends when stdin does, as it does with the host. */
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
    const { output, context } = await judge(request.payload, launch);
    clearances.issue({ ...request, output });
    // While any call has left a note, the hook after every command starts Deno. One that is cleared leaves none.
    if (hook === "command" && anyAfter(context.store)) {
      clearances.issue({ hook: "command-done", payload: request.payload, output: "", extraLength: Infinity });
    }
    return { kind: "cleared" };
  }

  let unfinished = "";
  let collectedAt = Deno.memoryUsage().rss;
  for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) {
      // Whatever went wrong, the command hook meets it again and reports it.
      const reply = await answer(JSON.parse(line)).catch((): Reply => ({ kind: "left" }));
      console.log(JSON.stringify(reply));
    }
    if (Deno.memoryUsage().rss > collectedAt + GROWTH_BYTES) {
      gc();
      collectedAt = Deno.memoryUsage().rss;
    }
  }
  Deno.exit(0);
}

/** A worker whose own folder has been deleted can no longer start git. */
function covers(granted: Launch, launch: Launch): boolean {
  return launch.repository?.commonDir === granted.repository?.commonDir &&
    launch.organisationPolicy === granted.organisationPolicy && ifExists(() => Deno.cwd()) !== undefined;
}
