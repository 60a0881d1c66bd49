// Puts `harness` on the PATH of the user's login shell, which is also where some hosts run the agent's commands.
import { basename } from "../../core/paths.ts";
import { findProgram, folderFrom, homeDir, statOf } from "../../hosts/shared/places.ts";
import { run } from "../../process/run.ts";
import type { SetupRun } from "../../hosts/shared/setup_run.ts";
import { readUserFile } from "../../hosts/shared/user_file.ts";
import { messageOf } from "../../core/text.ts";

const EXPORT = 'export PATH="$HOME/.local/bin:$PATH"';
const MARK = "# Added by harness setup";

export async function addCommand(setup: SetupRun): Promise<void> {
  const bin = `${homeDir()}/.local/bin`;
  const target = `${setup.layout.plugin}/bin/harness`;
  if (!await setup.link(`${bin}/harness`, target)) {
    setup.notes.push(`${bin}/harness is another program, and stays. This one is ${target}.`);
    return;
  }
  const shell = Deno.env.get("SHELL") || "/bin/sh";
  const profile = profileOf(basename(shell));
  if (setup.options.editProfile && profile && statOf(shell) && !await loginPathHolds(shell, bin)) {
    // A profile may be read-only, or not ours to decode; the note below then says what to add.
    await addLine(setup, ...profile).catch((error) => setup.notes.push(messageOf(error)));
  }
  if (!(Deno.env.get("PATH") ?? "").split(":").includes(bin)) {
    setup.notes.push(`To use \`harness\` in this terminal, run: ${profile?.[1] ?? EXPORT}`);
  } else if (!setup.options.dryRun && findProgram("harness") !== `${bin}/harness`) {
    setup.notes.push(`${findProgram("harness")} comes before ${bin}/harness on your PATH.`);
  }
}

export async function removeCommand(setup: SetupRun): Promise<void> {
  await setup.unlink(`${homeDir()}/.local/bin/harness`, `${setup.layout.plugin}/bin/harness`);
  for (const [path, { created, added }] of Object.entries(setup.record.profiles)) {
    const text = readUserFile(path);
    const at = text?.lastIndexOf(added) ?? -1;
    if (text === undefined || at < 0) continue;
    const following = text.slice(at + added.length);
    const rest = text.slice(0, at) + (following && added.startsWith("\n") ? "\n" : "") + following;
    await setup.edit(path, created && rest === "" ? undefined : rest, { backup: false });
  }
}

async function addLine(setup: SetupRun, path: string, line: string): Promise<void> {
  const text = readUserFile(path);
  if (text?.includes(MARK)) return;
  const added = `${!text || text.endsWith("\n") ? "" : "\n"}${MARK}\n${line}\n`;
  const remember = (): unknown => setup.record.profiles[path] = { created: text === undefined, added };
  await setup.edit(path, (text ?? "") + added, { remember });
}

/** The file that the shell reads at login, and the line for it. */
function profileOf(shell: string): [path: string, line: string] | undefined {
  if (shell === "zsh") return [`${folderFrom("ZDOTDIR", "")}/.zprofile`, EXPORT];
  if (shell === "fish") {
    return [`${folderFrom("XDG_CONFIG_HOME", ".config")}/fish/conf.d/harness.fish`, "fish_add_path -gP ~/.local/bin"];
  }
  if (!["bash", "sh", "dash", "ksh"].includes(shell)) return undefined;
  const preferred = shell === "ksh" || shell === "dash" ? [] : [".bash_profile", ".bash_login"];
  return [`${homeDir()}/${preferred.find((name) => statOf(`${homeDir()}/${name}`)) ?? ".profile"}`, EXPORT];
}

async function loginPathHolds(shell: string, folder: string): Promise<boolean> {
  const { stdout } = await run([shell, "-l", "-c", "printenv PATH"]);
  return stdout.split(/[:\n]/).includes(folder);
}
