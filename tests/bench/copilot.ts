// What the hooks before and after a harmless command add to it in the real Copilot CLI.
import { writeFiles } from "../support/sandbox.ts";
import { besidePeer } from "./live.ts";
import type { Row } from "./measure.ts";

export function bench(): Promise<Row[]> {
  return besidePeer("copilot", ({ home }, bash) => {
    const hooks = { preToolUse: [{ type: "command", bash }] };
    writeFiles(home, { ".copilot/hooks/peer.json": JSON.stringify({ version: 1, hooks }) });
  });
}
