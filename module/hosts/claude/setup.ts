// What setup, doctor and a rollout need to know about Claude Code.
import { denoArguments, hookGroups, HOOKS } from "../hook_table.ts";
import type { HostSetup } from "../host.ts";
import { firstNonJsonLine } from "../shared/json_text.ts";
import { findProgram, homeDir, statOf } from "../shared/places.ts";
import { pluginSettings, rolloutSettings, settingsFile } from "../shared/plugin.ts";
import { applySettings } from "../shared/settings.ts";
import { jsonText } from "../shared/tree.ts";
import { readUserFile } from "../shared/user_file.ts";
import { inspect, MANAGED_SETTINGS } from "./inspect.ts";
import { prepareInstall, REVIEWER_RULES, REVIEWER_SETTINGS, uninstall } from "./install.ts";

export const setup: HostSetup = {
  oldestVersion: "2.1.295",
  prepareInstall,
  uninstall,
  inspect,

  // The folder is enough: the editor extensions and the desktop app read the same settings.
  find(dir) {
    const program = findProgram("claude", [`${homeDir()}/.local/bin`, `${dir}/local`]);
    return Promise.resolve(program || statOf(dir) ? { program } : undefined);
  },

  testPayload: (cwd, command) =>
    command
      ? { tool_name: "Bash", tool_input: { command } }
      : { tool_name: "Write", tool_input: { file_path: `${cwd}/new.js`, content: "" } },

  projectFile(run, _place, root, source) {
    const path = settingsFile(`${root}/.claude`);
    const settings = [...pluginSettings({ source: "git", ...source }), ...REVIEWER_SETTINGS];
    const { text } = applySettings(readUserFile(path), settings, path);
    const line = firstNonJsonLine(text);
    if (line) run.problems.push(`${path}:${line}: Claude Code ignores a file with a comment or a trailing comma.`);
    return Promise.resolve({ path, text });
  },

  managedFile({ plugin }) {
    const text = jsonText({ ...rolloutSettings(plugin, "harness@skills-dir"), permissions: { allow: REVIEWER_RULES } });
    return { name: "managed-settings.json", ...MANAGED_SETTINGS, text };
  },

  hooksFiles: () => ({
    "hooks/hooks.json": jsonText({ modules: ["../module/register.ts"], hooks: hookGroups("claude") }),
    "hooks/worker.sh": workerScript(),
  }),
};

/**
 * The optimising compilers cost the worker more memory than they save it time. Compiled code is cached for one set of
 * V8 flags, so the worker leaves the cache to the hooks.
 */
const WORKER_FLAGS = "--no-code-cache --v8-flags=--lazy,--optimize-for-size,--no-opt,--no-maglev,--expose-gc";

/** Starts the resident worker. It has the command hook's grant, less the programs that only slow work needs. */
export function workerScript(): string {
  return `# Written by \`deno task generate\`. The hooks module sources it to start the resident worker.
harness_root=$CLAUDE_PLUGIN_ROOT
. "$harness_root/hooks/locate.sh"
# shellcheck disable=SC2086 # The flags are several words.
harness_choose_deno && harness_fetch && exec "$harness_deno" ${
    denoArguments({ ...HOOKS.command, run: ["git"] }, true)
  } \\
  ${WORKER_FLAGS} \\
  "$harness_root/hooks/worker.ts" "$CLAUDE_PID" claude command ${HOOKS.command.timeout} "$@"
`;
}
