// What setup, doctor and a rollout need to know about Gemini CLI. Harness is an extension there, since Gemini runs an
// extension's hooks in every folder, and those in its settings only in a trusted one.
import { type Diagnosis, warning } from "../../core/diagnosis.ts";
import type { HookEvent } from "../../core/event.ts";
import { type Fields, isFields } from "../../core/json.ts";
import { excerpt, shellQuote } from "../../core/text.ts";
import { UsageError } from "../../core/verb.ts";
import { tryGit } from "../../git/run.ts";
import { run } from "../../process/run.ts";
import type { GitSource, HostSetup, Installation, InstalledHook } from "../host.ts";
import { findProgram, homeDir, type HostPlace, statOf } from "../shared/places.ts";
import { settingsFile, settingsIn } from "../shared/plugin.ts";
import { entriesOf } from "../shared/record.ts";
import { applySettings, type Change, revertChanges } from "../shared/settings.ts";
import { holdsTree, jsonText, removeAll, writeTree } from "../shared/tree.ts";
import { readUserFile } from "../shared/user_file.ts";
import { presenceOf } from "../shared/versions.ts";
import { EVENT_NAMES, extensionFor, type Hooks, hooksFor } from "./extension.ts";
import { gemini } from "./mod.ts";

const OLDEST_VERSION = "0.72";
const SYSTEM_SETTINGS = {
  path: "/etc/gemini-cli/settings.json",
  macosPath: "/Library/Application Support/GeminiCli/settings.json",
};

export const setup: HostSetup = {
  oldestVersion: OLDEST_VERSION,
  inspect,

  // Other products use the same settings folder, so only the program counts.
  async find() {
    const program = findProgram("gemini", [`${homeDir()}/.local/bin`]);
    return program ? await presenceOf(gemini, program, OLDEST_VERSION) : undefined;
  },

  prepareInstall(run, place) {
    const dir = extensionDir(place);
    const entries = entriesOf<true>(run.record, gemini);
    if (statOf(dir) && !entries[place.dir] && !isOurs(dir)) {
      throw new UsageError(`"${dir}" is another extension. Remove it, or name another host with \`--host\`.`);
    }
    return Promise.resolve(async (plugin) => {
      const tree = extensionFor(run.layout.plugin, plugin);
      entries[place.dir] = true;
      if (holdsTree(dir, tree)) return;
      run.save();
      await run.step(`Write the extension ${dir}`, [dir, `${dir}.new`], () => writeTree(dir, tree));
    });
  },

  async uninstall(run, place) {
    const dir = extensionDir(place);
    if (isOurs(dir)) await run.step(`Delete ${dir}`, [], () => removeAll(dir));
  },

  testPayload: (cwd, command) =>
    command
      ? { tool_name: "run_shell_command", tool_input: { command } }
      : { tool_name: "write_file", tool_input: { file_path: `${cwd}/new.js`, content: "" } },

  isProjectOptional: true,
  projectFile(_run, _place, root, source) {
    const path = settingsFile(`${root}/.gemini`);
    const list = { path: ["hooks", "SessionStart"], inList: true };
    // The reminder for another source or version makes way.
    const earlier = [(settingsIn(path).hooks as Hooks | undefined)?.SessionStart ?? []].flat()
      .filter((group) =>
        group?.hooks?.[0]?.name === REMINDER && JSON.stringify(group) !== JSON.stringify(reminder(source))
      )
      .map((value): Change => ({ kind: "added", ...list, value }));
    const before = revertChanges(readUserFile(path), earlier, path);
    return Promise.resolve({ path, text: applySettings(before, [{ ...list, value: reminder(source) }], path).text });
  },

  managedFile: ({ plugin }) => ({
    name: "gemini-settings.json",
    ...SYSTEM_SETTINGS,
    text: jsonText({ hooksConfig: { enabled: true }, hooks: hooksFor(plugin) }),
  }),

  hooksFiles: () => ({}),
};

const REMINDER = "harness-reminder";

/** A project cannot have Gemini install an extension. This hook tells a member who lacks Harness how to get it. */
function reminder({ url, ref }: GitSource): Fields {
  const clone = `git clone ${ref ? `--branch ${shellQuote(ref)} ` : ""}${shellQuote(url)} harness`;
  const systemMessage = "harness: this project uses Harness, and this session is NOT protected. " +
    `To install it, run this outside the project: ${clone} && cd harness && npx -y deno task setup`;
  // Gemini itself would replace `${NAME:-default}` in its settings, without quoting the value.
  const installed = '[ -d "${GEMINI_CLI_HOME-${HOME-}}/.gemini/extensions/harness" ]';
  const managed = `grep -qs HARNESS_HOOK ${Object.values(SYSTEM_SETTINGS).map(shellQuote).join(" ")}`;
  const command = `${installed} || ${managed} || echo ${shellQuote(JSON.stringify({ systemMessage }))}`;
  return { hooks: [{ type: "command", name: REMINDER, command }] };
}

function extensionDir({ dir }: HostPlace): string {
  return `${dir}/extensions/harness`;
}

function isOurs(dir: string): boolean {
  return readUserFile(`${dir}/hooks/hooks.json`)?.includes("HARNESS_HOOK") ?? false;
}

interface Extension {
  readonly name: string;
  readonly path: string;
  readonly isActive: boolean;
  readonly hooks?: Hooks;
}

async function inspect(place: HostPlace, cwd: string): Promise<Installation> {
  const system = Deno.env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") ||
    SYSTEM_SETTINGS[Deno.build.os === "darwin" ? "macosPath" : "path"];
  const managed = ownHooks(settingsIn(system).hooks as Hooks | undefined);
  const extension = (await listExtensions(place, cwd)).find(({ name }) => name === "harness");

  // The first file that has the switch decides. Hooks that are disabled by name add up.
  const configs = [system, settingsFile(`${cwd}/.gemini`), settingsFile(place.dir)]
    .map((file) => ({ file, config: settingsIn(file).hooksConfig })).filter(({ config }) => isFields(config))
    .map(({ file, config }) => ({ file, ...config as { enabled?: boolean; disabled?: unknown } }));
  const deciding = configs.find(({ enabled }) => enabled !== undefined);
  const complaints = [
    ...deciding?.enabled === false ? [`"hooksConfig.enabled" in ${deciding.file} switches its hooks off`] : [],
    ...configs.filter(({ disabled }) => [disabled].flat().some((name) => /^harness-(?!reminder)/.test(String(name))))
      .map(({ file }) => `"hooksConfig.disabled" in ${file} switches hooks of Harness off`),
    ...managed.length === 0 && extension?.isActive === false
      ? ["the extension is disabled, until you run `gemini extensions enable harness`"]
      : [],
  ];
  const loaded = managed.length > 0
    ? { id: system, hooks: managed }
    : { id: "the extension", root: extension?.path, hooks: ownHooks(extension?.hooks) };
  const hint = "`gemini extensions list` must show harness. The setting `security.allowedExtensions` may keep it out.";
  return { ...loaded, ...complaints.length > 0 && { hooks: [] }, complaints, hint, conditions: await gitHooksIn(cwd) };
}

/** Gemini empties `core.hooksPath` in the agent's shell, which matters in a project that has git hooks. */
async function gitHooksIn(cwd: string): Promise<Diagnosis[]> {
  const dir = await tryGit(cwd, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  if (!dir || !["pre-commit", "commit-msg", "pre-push"].some((name) => statOf(`${dir}/${name}`))) return [];
  return [
    warning(
      "this project's git hooks do not run in Gemini's shell, so a commit or push inside a script is not gated",
      "Name what they run under `checks` in harness.yaml, and run `harness ci` on the server.",
    ),
  ];
}

/** Gemini prints the list on stderr, after any warnings. */
async function listExtensions({ program }: HostPlace, cwd: string): Promise<Extension[]> {
  const { code, stdout, stderr } = await run([program!, "extensions", "list", "--output-format", "json"], { cwd });
  if (code !== 0) throw new Error(`Cannot run "gemini extensions list": ${excerpt(stderr, 300)}`);
  return JSON.parse(/^\[$[^]*?^\]$/m.exec(stdout + stderr)?.[0] ?? "[]");
}

function ownHooks(hooks: Hooks = {}): InstalledHook[] {
  return Object.entries(EVENT_NAMES).flatMap(([event, name]) =>
    (hooks[name] ?? []).flatMap(({ matcher, hooks }) =>
      hooks.filter(({ env }) => env?.HARNESS_HOOK)
        .map(({ command, env }) => ({ event: event as HookEvent, matcher, command, env }))
    )
  );
}
