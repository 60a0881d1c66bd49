// What setup, doctor and a rollout need to know about Copilot CLI. Two keys in its settings load the plugin in place.
import { shellQuote } from "../../core/text.ts";
import { hookGroups } from "../hook_table.ts";
import type { HostSetup } from "../host.ts";
import { findProgram, homeDir, MANAGED_MARKETPLACE } from "../shared/places.ts";
import { pluginSettings, prepareEnabling, revertEnabling, rolloutSettings, settingsFile } from "../shared/plugin.ts";
import { applySettings, type Setting } from "../shared/settings.ts";
import { jsonText } from "../shared/tree.ts";
import { readUserFile } from "../shared/user_file.ts";
import { hostVersionText, presenceOf } from "../shared/versions.ts";
import { inspect, MANAGED_SETTINGS } from "./inspect.ts";
import { copilot } from "./mod.ts";

const OLDEST_VERSION = "1.0.102";
/** If a project names a marketplace that the user has as a folder, Copilot may load neither. prelude.sh knows this name. */
const OWN_MARKETPLACE = "harness-local";

export const setup: HostSetup = {
  oldestVersion: OLDEST_VERSION,
  inspect,

  async find() {
    const program = findProgram("copilot", [`${homeDir()}/.local/bin`]);
    // AWS has a program of the same name.
    const isGitHubs = program && (await hostVersionText(copilot, program)).includes("GitHub Copilot");
    return isGitHubs ? await presenceOf(copilot, program, OLDEST_VERSION) : undefined;
  },

  prepareInstall(run, place) {
    const enable = prepareEnabling(run, place, OWN_MARKETPLACE);
    return Promise.resolve(async () => void await enable());
  },

  uninstall: async (run, place) => void await revertEnabling(run, place, OWN_MARKETPLACE),

  testPayload: (cwd, command) =>
    command
      ? { tool_name: "Bash", tool_input: { command } }
      : { tool_name: "Write", tool_input: { path: `${cwd}/new.js`, file_text: "" } },

  isProjectOptional: true,
  projectFile(_run, _place, root, source) {
    const path = settingsFile(`${root}/.github/copilot`);
    const { text } = applySettings(
      readUserFile(path),
      [...pluginSettings({ source: "git", ...source }), reminder()],
      path,
    );
    return Promise.resolve({ path, text });
  },

  managedFile: ({ plugin }) => ({
    name: "copilot-managed-settings.json",
    ...MANAGED_SETTINGS,
    text: jsonText(rolloutSettings(plugin, `harness@${OWN_MARKETPLACE}`)),
  }),

  hooksFiles: () => ({ "hooks/copilot.json": jsonText({ version: 1, hooks: hookGroups("copilot") }) }),
};

/** Copilot fetches a project's plugin while the session already runs. This hook says so, until there is a copy. */
function reminder(): Setting {
  const message = "harness: this session is NOT protected yet. Copilot is installing Harness for this project; " +
    "start it again in a moment.";
  const command = [
    'dir="${COPILOT_HOME:-$HOME/.copilot}"',
    '[ -d "$dir/installed-plugins/harness/harness" ] || ' +
    `grep -qs -e harness@${OWN_MARKETPLACE} -e harness@${MANAGED_MARKETPLACE} "$dir/settings.json" ` +
    `${Object.values(MANAGED_SETTINGS).map(shellQuote).join(" ")} || ` +
    `echo ${shellQuote(JSON.stringify({ type: "progress", message }))}`,
  ].join("; ");
  return { path: ["hooks", "SessionStart"], value: { type: "command", command }, inList: true };
}
