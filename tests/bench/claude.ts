// What the hooks before and after a harmless Bash call add to it in the real Claude Code.
import assert from "assert";
import type { Repo } from "../support/sandbox.ts";
import { addedDelays, peerLine } from "./live.ts";
import { figure, median, type Row, spread } from "./measure.ts";

export async function bench(): Promise<Row[]> {
  const ms = await addedDelays("claude", {
    resident: { harness: true, refuses: /rule git.reset-hard/ },
    cold: { harness: true, prepare: withoutModule, refuses: /rule git.reset-hard/ },
    peer: { prepare: async () => settings({ PreToolUse: await peerLine("claude") }), refuses: /Safety Net/i },
    floor: { prepare: () => settings({ PreToolUse: "exit 0", PostToolUse: "exit 0" }) },
  });
  return [
    figure("a call with no hook", median(ms.none), "ms"),
    ...spread("added by Harness / by cc-safety-net", ms.resident, ms.peer, { atMost: 0.1 }),
    ...spread("added with the module off / by cc-safety-net", ms.cold, ms.peer, { atMost: 0.5 }),
    ...spread("added by two hooks that only exit / by cc-safety-net", ms.floor, ms.peer),
  ];
}

function settings(lines: Record<string, string>): string[] {
  const groups = Object.entries(lines)
    .map(([event, command]) => [event, [{ matcher: "Bash", hooks: [{ type: "command", command }] }]]);
  return ["--settings", JSON.stringify({ hooks: Object.fromEntries(groups) })];
}

async function withoutModule({ box }: Repo): Promise<string[]> {
  const files = (await box.run(["find", box.home, "-path", "*/hooks/hooks.json"])).stdout.split("\n").filter(Boolean);
  assert.ok(files.length > 0);
  for (const file of files) {
    Deno.writeTextFileSync(file, JSON.stringify({ hooks: JSON.parse(Deno.readTextFileSync(file)).hooks }));
  }
  return [];
}
