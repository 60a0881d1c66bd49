import { type Diagnosis, ok, RUN_SETUP, warning } from "../../core/diagnosis.ts";
import { hostTitles } from "../../hosts/mod.ts";
import { findProgram, homeDir, statOf, userLayout } from "../../hosts/shared/places.ts";
import { diagnoseDeno } from "../../hosts/shared/versions.ts";
import { diagnoseGit } from "../setup/requirements.ts";
import { startsAlone } from "../setup/runtime.ts";

export async function diagnoseTools(): Promise<Diagnosis[]> {
  const kept = `${userLayout().runtime}/deno`;
  return [
    diagnoseDeno(),
    ...statOf(kept) && !await startsAlone(kept)
      ? [warning(`${kept} no longer starts, so each hook must look for another Deno`, "Run `harness setup`.")]
      : [],
    await diagnoseGit(),
    findProgram("harness") ? ok("harness is on PATH") : warning(
      "harness is not on PATH, so an agent may not be able to run it",
      `Open a new terminal. If it is still missing: ${RUN_SETUP}`,
    ),
    ...statOf(`${homeDir()}/.qwen/extensions/harness`)
      ? [warning("Qwen Code loads the plugin, but is NOT protected", `Harness protects ${hostTitles()}.`)]
      : [],
  ];
}
