// What the hooks before and after a harmless command add to it in the real Codex.
import { hookGroups } from "../../module/hosts/hook_table.ts";
import { type Repo, writeFiles } from "../support/sandbox.ts";
import { bareLine } from "./fixtures.ts";
import { addedDelays, peerLine } from "./live.ts";
import { figure, median, type Row, spread } from "./measure.ts";

export async function bench(): Promise<Row[]> {
  const ms = await addedDelays("codex", {
    harness: { harness: true, refuses: /rule git.reset-hard/ },
    unhashed: { harness: true, prepare: asUserHooks, refuses: /rule git.reset-hard/ },
    peer: { prepare: async (repo) => hooks(repo, { PreToolUse: await peerLine("codex") }), refuses: /Safety Net/i },
    floor: { prepare: (repo) => hooks(repo, { PreToolUse: bareLine(repo.box), PostToolUse: "exit 0" }) },
  });
  return [
    figure("a call with no hook", median(ms.none), "ms"),
    ...spread("added by Harness / by cc-safety-net", ms.harness, ms.peer, { atMost: 0.5 }),
    ...spread("added by the same hooks outside a plugin / by cc-safety-net", ms.unhashed, ms.peer),
    ...spread("added by a bare Deno and a hook that only exits / by cc-safety-net", ms.floor, ms.peer),
  ];
}

/** As in a managed rollout, Codex then has no plugin to hash before each hook. */
function asUserHooks({ box }: Repo): string[] {
  const groups = hookGroups("codex", `${box.home}/.local/share/harness/plugin`);
  writeFiles(box.env.CODEX_HOME, { "hooks.json": JSON.stringify({ hooks: groups }) });
  return ["--dangerously-bypass-hook-trust", "--disable", "plugins"];
}

function hooks({ box }: Repo, lines: Record<string, string>): string[] {
  const groups = Object.entries(lines)
    .map(([event, command]) => [event, [{ matcher: "Bash", hooks: [{ type: "command", command }] }]]);
  writeFiles(box.env.CODEX_HOME, { "hooks.json": JSON.stringify({ hooks: Object.fromEntries(groups) }) });
  return ["--dangerously-bypass-hook-trust"];
}
