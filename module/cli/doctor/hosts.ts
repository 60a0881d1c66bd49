import { inspect, type Installation, unapproved } from "../setup/inspect.ts";
import type { HostPlace } from "../setup/places.ts";
import { readSettings } from "../setup/settings.ts";
import { readUserFile } from "../setup/user_file.ts";
import { count, messageOf } from "../../core/text.ts";
import { type Diagnosis, failed, ok, RUN_SETUP } from "../../core/diagnosis.ts";
import { diagnoseVersion } from "./tools.ts";
import { selfTest } from "./self_test.ts";

/** Whether the host would run our hooks in the project at `root`, and whether each gate then holds. */
export async function diagnoseHost(place: HostPlace, root: string): Promise<Diagnosis[]> {
  const found = place.program ? [await diagnoseVersion(place.host, place.program)] : [];
  try {
    const installation = await inspect(place, root);
    found.push(...diagnoseInstall(installation), ...place.host === "claude" ? projectSwitches(root) : []);
    if (installation.hooks.length > 0) found.push(...await selfTest(installation));
  } catch (error) {
    found.push(failed(messageOf(error), "Mend that, then run `harness doctor` again."));
  }
  return found;
}

function diagnoseInstall(installation: Installation): Diagnosis[] {
  const { host, id, root, hooks, warnings } = installation;
  if (hooks.length === 0) {
    const switches = host === "codex"
      ? " If it is installed, look for `hooks = false` or `plugins = false` in config.toml, the project's too."
      : "";
    return warnings.length > 0
      ? warnings.map((text) =>
        failed(`the hooks are not loaded: ${text}`, "Remove that setting, or ask whoever manages it.")
      )
      : [failed("the hooks are not loaded", `${RUN_SETUP}${switches}`)];
  }
  const loaded = ok(`${id} loads ${count(hooks.length, "hook")}${root ? ` from ${root}` : ""}`);
  if (host === "claude") return [loaded];
  const waiting = unapproved(installation).length;
  return [
    loaded,
    waiting === 0 ? ok("the hooks are approved") : failed(
      `Codex silently skips ${count(waiting, "hook")} that you have not approved, or have switched off`,
      'Start `codex` and trust them under "Hooks need review", or run `harness setup --approve-codex-hooks`.',
    ),
  ];
}

/** A project's own settings can switch hooks off too. */
function projectSwitches(root: string): Diagnosis[] {
  return ["settings.json", "settings.local.json"].map((name) => `${root}/.claude/${name}`)
    .filter((file) => readSettings(readUserFile(file), file).disableAllHooks)
    .map((file) =>
      failed(`"disableAllHooks" in ${file} switches the hooks off in this project`, "Remove that setting.")
    );
}
