// Finds out which of our hooks Claude Code would run, from its own list of plugins and from its settings.
import { failed } from "../../core/diagnosis.ts";
import { outputOf } from "../../process/run.ts";
import type { Installation } from "../host.ts";
import { type HostPlace, isHarness, PLUGIN_ID, userLayout } from "../shared/places.ts";
import { entriesOf, readRecord } from "../shared/record.ts";
import { managedPlugin, pluginHooks, settingsFile, settingsIn } from "../shared/plugin.ts";

interface Plugin {
  readonly id: string;
  readonly enabled: boolean;
  readonly installPath: string;
  readonly readFromFolder?: string;
  readonly errors?: readonly string[];
}

export const MANAGED_SETTINGS = {
  path: "/etc/claude-code/managed-settings.json",
  macosPath: "/Library/Application Support/ClaudeCode/managed-settings.json",
};
const HINT = "Claude Code ignores a settings.json that holds an invalid value; `claude doctor` names it.";

export async function inspect(place: HostPlace, cwd: string): Promise<Installation> {
  const files = [MANAGED_SETTINGS[Deno.build.os === "darwin" ? "macosPath" : "path"], settingsFile(place.dir)];
  const [managed, user] = files.map(settingsIn);
  const fleet = managedPlugin(managed);
  const plugin: Plugin | undefined = fleet ??
    (place.program ? await listPlugins(place, cwd) : recordedPlugins(place)).find((each) => each.enabled);
  const switches = [
    ...managed.disableAllHooks ? [`"disableAllHooks" in ${files[0]}`] : [],
    ...managed.allowManagedHooksOnly && !fleet ? [`"allowManagedHooksOnly" in ${files[0]}`] : [],
    ...user.disableAllHooks && !fleet ? [`"disableAllHooks" in ${files[1]}`] : [],
  ];
  const complaints = [...switches.map((name) => `${name} switches its hooks off`), ...plugin?.errors ?? []];
  const conditions = [settingsFile(`${cwd}/.claude`), `${cwd}/.claude/settings.local.json`]
    .filter((file) => settingsIn(file).disableAllHooks)
    .map((file) =>
      failed(`"disableAllHooks" in ${file} switches the hooks off in this project`, "Remove that setting.")
    );

  const root = plugin?.readFromFolder ?? plugin?.installPath;
  const hooks = root && switches.length === 0 ? pluginHooks(place, root, "hooks.json") : [];
  return { id: plugin?.id, root, hooks, complaints, hint: HINT, conditions };
}

/** The copies of Harness in Claude Code's own list of plugins. */
export async function listPlugins(place: HostPlace, cwd: string = "/"): Promise<Plugin[]> {
  const plugins: Plugin[] = JSON.parse(await pluginCommand(place, ["list", "--json"], cwd));
  return plugins.filter(({ id }) => isHarness(id));
}

/** Runs `claude plugin ...`, and returns its output. */
export function pluginCommand(
  { program, dir }: HostPlace,
  args: readonly string[],
  cwd: string = "/",
): Promise<string> {
  // Setting CLAUDE_CONFIG_DIR, even to its default, would move `.claude.json` and hide the user's login.
  const isDefault = !Deno.env.get("CLAUDE_CONFIG_DIR") && dir === `${Deno.env.get("HOME")}/.claude`;
  return outputOf([program!, "plugin", ...args], { cwd, env: isDefault ? {} : { CLAUDE_CONFIG_DIR: dir } });
}

/** Without the program to ask, setup's own record tells what is installed. */
function recordedPlugins({ host, dir }: HostPlace): Plugin[] {
  const layout = userLayout();
  return entriesOf(readRecord(layout), host)[dir] ? [{ id: PLUGIN_ID, enabled: true, installPath: layout.plugin }] : [];
}
