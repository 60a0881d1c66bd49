// Renders docs/security.md: its prose stays as it is in the file, and its table of grants comes from the hook table.
import { type Hook, HOOKS, hooksOf } from "../../module/hosts/hook_table.ts";
import { HOSTS } from "../../module/hosts/mod.ts";
import { markdownTable } from "./guard_doc.ts";
import { PLUGIN_ROOT } from "./sandbox.ts";

const TABLE = /(?<=written by `deno task generate`\. -->\n\n)[^]*(?=<!-- End of the table)/;

export function renderSecurityDoc(): string {
  const hostsWith = (hook: Hook) => HOSTS.filter((host) => hooksOf(host).some(([, each]) => each === hook));
  const rows = Object.values<Hook>(HOOKS).map((hook) => [
    [hook.event, hook.tool ?? []].flat().join(", "),
    hostsWith(hook).length === HOSTS.length ? "all" : hostsWith(hook).map(({ title }) => title).join(", "),
    hook.run.join(", "),
    hook.readsGitDir ? "yes" : "",
    hook.run.includes("codex") ? "yes" : "",
    `${hook.timeout} s`,
  ]);
  const head = ["Hook", "Hosts", "May start", "Reads the git dir", "Writes the data folder", "Time limit"];
  return Deno.readTextFileSync(`${PLUGIN_ROOT}/docs/security.md`).replace(
    TABLE,
    `${markdownTable([head, ...rows])}\n\n`,
  );
}
