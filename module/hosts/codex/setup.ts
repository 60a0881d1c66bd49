// What setup, doctor and a rollout need to know about Codex.
import { outputOf } from "../../process/run.ts";
import { hookGroups } from "../hook_table.ts";
import type { HostSetup, ManagedLayout, Presence } from "../host.ts";
import { findProgram, homeDir, statOf } from "../shared/places.ts";
import { jsonText } from "../shared/tree.ts";
import { diagnoseVersion, hostVersion } from "../shared/versions.ts";
import { configFile, editConfig } from "./config.ts";
import { inspect } from "./inspect.ts";
import { enablingEdits, prepareInstall, uninstall } from "./install.ts";
import { codex } from "./mod.ts";

const OLDEST_VERSION = "0.177";

export const setup: HostSetup = {
  oldestVersion: OLDEST_VERSION,
  find,
  prepareInstall,
  uninstall,
  inspect,

  testPayload: (_cwd, command) =>
    command ? { tool_name: "Bash", tool_input: { command } } : {
      tool_name: "apply_patch",
      tool_input: { command: "*** Begin Patch\n*** Add File: new.js\n+\n*** End Patch" },
    },

  async projectFile(run, place, root, { url, ref }) {
    if (!place.program) return undefined;
    const project = { ...place, dir: `${root}/.codex` };
    const marketplace = { source_type: "git", source: url, ...ref && { ref } };
    const { text } = await editConfig(project, (config) => enablingEdits(config, marketplace));
    if (!ref) run.notes.push("Without `--ref`, Codex upgrades by itself and then needs its hooks approved again.");
    return { path: configFile(project), text };
  },

  managedFile: (rollout) => ({
    name: "requirements.toml",
    path: "/etc/codex/requirements.toml",
    text: requirements(rollout),
  }),

  hooksFiles: () => ({ "hooks/codex.json": jsonText({ hooks: hookGroups("codex") }) }),
};

/** Only Codex's own program can install a plugin. An editor's extension and the app each bring one, off PATH. */
async function find(dir: string): Promise<Presence | undefined> {
  const own = findProgram("codex", [`${homeDir()}/.local/bin`, `${dir}/local`]);
  if (own) return { program: own };
  const script = `${import.meta.dirname}/find_program.sh`;
  const found = await outputOf([
    "/bin/sh",
    "-c",
    '. "$0"; printf "%s\\0" "$harness_codex" "$harness_platform"',
    script,
  ]);
  const [bundled, hasExtension] = found.split("\0");
  if (bundled) {
    const { state, subject } = diagnoseVersion(`"${bundled}"`, await hostVersion(codex, bundled), OLDEST_VERSION);
    return state === "ok"
      ? { program: bundled }
      : { obstacle: `${subject}. Update the extension or app, then run \`harness setup\`.` };
  }
  if (!hasExtension && !statOf(dir)) return undefined;
  const remedy = "Run `npm install -g @openai/codex`, then `harness setup`.";
  const sign = hasExtension ? "an editor has its extension" : `${dir} shows that it has been used here`;
  return { obstacle: `${sign}, but there is no \`codex\` program to install Harness with. ${remedy}` };
}

function requirements({ dir, plugin, windowsDir }: ManagedLayout): string {
  const groups = Object.entries(hookGroups("codex", plugin)).flatMap(([event, list]) =>
    list.flatMap(({ matcher, hooks }) => [
      table(`[[hooks.${event}]]`, { matcher }),
      ...hooks.map((handler) => table(`[[hooks.${event}.hooks]]`, handler)),
    ])
  );
  return [
    "# Written by `harness managed`.\n",
    table("# Without this a user could switch managed hooks off.\n[features]", { hooks: true }),
    table("[hooks]", { managed_dir: dir, windows_managed_dir: windowsDir }),
    ...groups,
  ].join("\n");
}

/** A TOML table. JSON's strings, numbers and booleans are TOML's too. */
function table(header: string, values: object): string {
  const pairs = Object.entries(values).filter(([, value]) => value !== undefined);
  return `${header}\n${pairs.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join("")}`;
}
