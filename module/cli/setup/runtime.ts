// Keeps a Deno for the hooks. hooks/runtime.sh tries the copy first, and the original when the copy does not start.
import { isWithin } from "../../core/paths.ts";
import { findProgram, statOf } from "../../hosts/shared/places.ts";
import { linkTarget, type SetupRun } from "../../hosts/shared/setup_run.ts";
import { removeAll } from "../../hosts/shared/tree.ts";
import { versionOf } from "../../hosts/shared/versions.ts";
import { ifExists } from "../../marker/files.ts";
import { scratchDir } from "../../process/run.ts";

/**
 * Keeps the running Deno twice. A copy outlives a cache of npx. A link to the original outlives an upgrade of the
 * shared libraries that a package manager's build needs.
 */
export async function keepDeno(run: SetupRun): Promise<void> {
  const { runtime } = run.layout;
  const [copy, link] = [`${runtime}/deno`, `${runtime}/original`];
  const running = Deno.realPathSync(Deno.execPath());
  if (isWithin(realPath(runtime) ?? runtime, running)) return;
  // The name on PATH stays the same when a package manager upgrades Deno, and the real path does not.
  const original = [linkTarget(link), findProgram("deno")].find((path) => path && realPath(path) === running) ??
    running;
  const isCurrent = statOf(copy)
    ? statOf(copy)?.size === Deno.statSync(running).size && await startsAlone(copy)
    : linkTarget(link) && !await isMovable(running);
  if (isCurrent && linkTarget(link) === original) return;

  await run.step(`Keep Deno ${Deno.version.deno} in ${runtime}`, [runtime], async () => {
    Deno.mkdirSync(runtime, { recursive: true });
    removeAll(link);
    Deno.symlinkSync(original, link);
    const draft = `${copy}.new`;
    linkOrCopy(running, draft);
    if (await startsAlone(draft)) Deno.renameSync(draft, copy);
    else removeAll(copy);
    // Renaming a hard link onto another link to the same file leaves both.
    removeAll(draft);
  });
}

/** Whether a Deno binary starts without the variables that tell the loader where libraries are. */
export async function startsAlone(deno: string): Promise<boolean> {
  return await versionOf(deno, { LD_LIBRARY_PATH: "", DYLD_LIBRARY_PATH: "" }) !== undefined;
}

/** Whether a Deno binary still starts in another folder, which it does not if it finds libraries by a relative path. */
export async function isMovable(deno: string): Promise<boolean> {
  using scratch = scratchDir();
  linkOrCopy(deno, `${scratch.path}/deno`);
  return await startsAlone(`${scratch.path}/deno`);
}

/** A hard link costs no space. */
function linkOrCopy(from: string, to: string): void {
  removeAll(to);
  try {
    Deno.linkSync(from, to);
  } catch {
    Deno.copyFileSync(from, to);
  }
}

function realPath(path: string): string | undefined {
  return ifExists(() => Deno.realPathSync(path));
}
