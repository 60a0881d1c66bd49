import { type Diagnosis, failed, ok, RUN_SETUP, warning } from "../../core/diagnosis.ts";
import { count, messageOf } from "../../core/text.ts";
import type { Installation } from "../../hosts/host.ts";
import type { HostPlace } from "../../hosts/shared/places.ts";
import { run } from "../../process/run.ts";
import { diagnoseHostVersion } from "../setup/requirements.ts";
import { selfTest } from "./self_tests.ts";

/** Whether the host would run our hooks in the project at `root`, and whether each gate then holds. */
export async function diagnoseHost(place: HostPlace, root: string): Promise<Diagnosis[]> {
  const { host, setup, dir, obstacle } = place;
  if (obstacle) return [failed(`${host.title} is NOT protected`, obstacle.replace(/^./, (each) => each.toUpperCase()))];
  const found = await diagnoseHostVersion(place);
  try {
    const installation = await setup.inspect(place, root);
    found.push(...diagnoseLoading(installation), ...installation.conditions);
    if (installation.hooks.length > 0) found.push(...await selfTest(place, installation.hooks));
  } catch (error) {
    // A host cannot start where a sandbox keeps it from writing its own folder.
    const isSandboxed = (await run(["test", "-d", dir, "-a", "!", "-w", dir])).code === 0;
    found.push(
      isSandboxed
        ? warning(`${host.title} was not checked: ${dir} is read-only here`, "Run `harness doctor` in a terminal.")
        : failed(messageOf(error), "Mend that, then run `harness doctor` again."),
    );
  }
  return found;
}

function diagnoseLoading({ id, root, hooks, complaints, hint }: Installation): Diagnosis[] {
  if (hooks.length > 0) return [ok(`${id} loads ${count(hooks.length, "hook")}${root ? ` from ${root}` : ""}`)];
  if (complaints.length === 0) {
    return [failed("the hooks are not loaded", `${RUN_SETUP} If they still are not: ${hint}`)];
  }
  return complaints.map((text) =>
    failed(`the hooks are not loaded: ${text}`, "Remove that setting, or ask whoever manages it.")
  );
}
