// What the hooks before and after a harmless command add to it in the real Copilot CLI.
import { writeFiles } from "../support/sandbox.ts";
import { besidePeer } from "./live.ts";
import type { Row } from "./measure.ts";

export function bench(): Promise<Row[]> {
  return besidePeer("copilot", ({ home }, command) => {
    const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command }] }] };
    writeFiles(home, { ".copilot/hooks/peer.json": JSON.stringify({ version: 1, hooks }) });
  });
}
