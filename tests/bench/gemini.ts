// What the hooks before and after a harmless command add to it in the real Gemini CLI.
import { GEMINI_SETTINGS } from "../support/hosts/run.ts";
import { writeFiles } from "../support/sandbox.ts";
import { besidePeer } from "./live.ts";
import type { Row } from "./measure.ts";

export function bench(): Promise<Row[]> {
  return besidePeer("gemini", ({ home }, command) => {
    const hooks = { BeforeTool: [{ matcher: "run_shell_command", hooks: [{ type: "command", command }] }] };
    writeFiles(home, { ".gemini/settings.json": JSON.stringify({ ...GEMINI_SETTINGS, hooks }) });
  });
}
