// Renders docs/security.md: its prose stays as it is in the file, and its table of grants comes from the hook table.
import { type Hook, HOOKS } from "../../module/hosts/hook_table.ts";
import { TOOL_PATTERNS } from "../../module/hosts/tools.ts";
import { markdownTable } from "./guard_doc.ts";
import { PLUGIN_ROOT } from "./sandbox.ts";

const TABLE = /(?<=written by `deno task generate`\. -->\n\n)[^]*(?=<!-- End of the table)/;

export function renderSecurityDoc(): string {
  const rows = Object.values<Hook>(HOOKS).map(({ event, matcher, only, run, readsGitDir, timeout }) => [
    [event, ...Object.entries(TOOL_PATTERNS).flatMap(([kind, pattern]) => pattern === matcher ? kind : [])].join(", "),
    only ? "Claude Code" : "both",
    run.join(", "),
    readsGitDir ? "yes" : "",
    run.includes("codex") ? "yes" : "",
    `${timeout} s`,
  ]);
  const head = ["Hook", "Hosts", "May start", "Reads the git dir", "Writes the data folder", "Time limit"];
  return Deno.readTextFileSync(`${PLUGIN_ROOT}/docs/security.md`).replace(
    TABLE,
    `${markdownTable([head, ...rows])}\n\n`,
  );
}
