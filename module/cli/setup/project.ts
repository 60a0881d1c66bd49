// Writes the settings that a team commits, so that each member's host offers the plugin. They hold no local path.
import { UsageError } from "../../core/verb.ts";
import { findRepository } from "../../git/repository.ts";
import type { GitSource, Host, TextFile } from "../../hosts/host.ts";
import { hostPlace } from "../../hosts/shared/places.ts";
import type { SetupRun } from "../../hosts/shared/setup_run.ts";
import { originOfSource } from "./install.ts";

const SHARED_URL = /^(?:https:\/\/[^\s/@]+\/|ssh:\/\/(?:[\w.-]+@)?[^\s/@]+\/|[\w.-]+@[\w.-]+:)\S+$/;

/** The URL defaults to where the installed clone came from. */
export async function setUpProject(
  run: SetupRun,
  hosts: readonly Host[],
  cwd: string,
  source: Partial<GitSource>,
): Promise<void> {
  const root = (await findRepository(cwd))?.root;
  if (!root) throw new UsageError(`Cannot write project settings: "${cwd}" is not in a git repository`);
  const url = source.url ?? await originOfSource() ?? run.record.origin ?? "";
  if (!SHARED_URL.test(url)) {
    throw new UsageError(
      "Project settings need an address of Harness that the whole team can fetch. " +
        "Give `--source` an https or ssh git URL that holds no password.",
    );
  }

  const files: TextFile[] = [];
  for (const place of await Promise.all(hosts.map(hostPlace))) {
    if (place.setup.isProjectOptional && !place.isPresent && hosts.length > 1) {
      run.notes.push(`If your team uses ${place.host.title}, run this again with \`--host ${place.host.name}\`.`);
      continue;
    }
    const file = await place.setup.projectFile(run, place, root, { url, ref: source.ref });
    const missing = `Cannot find "${place.host.name}" on PATH, so the project's settings for it are unchanged.`;
    if (file) files.push(file);
    else (hosts.length === 1 ? run.problems : run.notes).push(missing);
  }
  // Git keeps the earlier text, and a backup would litter the work tree.
  for (const { path, text } of files) await run.edit(path, text, { backup: false });
}
