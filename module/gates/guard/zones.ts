// Tells from a path's text whether it is in the project, in a temporary directory, or outside both.

import { isWithin, usualTempRoot } from "../../core/paths.ts";
import type { GuardPlaces } from "./types.ts";

export type Zone = "project" | "temp" | "outside";

/** The temporary directory that holds `path`. A TMPDIR that names the home directory or the root is none. */
export function tempRoot(path: string, { tmpdir, home }: GuardPlaces): string | undefined {
  const own = tmpdir?.replace(/\/+$/, "");
  return own && isWithin(own, path) && !isWithin(own, home) ? own : usualTempRoot(path);
}

/** The project, a temporary directory and the home directory may lie in one another, so the innermost decides. */
export function zoneOf(path: string, context: GuardPlaces): Zone {
  const { project, home, commonDir } = context;
  const temp = tempRoot(path, context);
  const inHome = isWithin(home, path);
  const inTemp = temp !== undefined && (!inHome || temp.length > home.length);
  if (isWithin(project, path)) {
    // A session that starts in the home directory, or above it, does not make all of it a project.
    if (isWithin(project, home)) {
      return inTemp ? "temp" : inHome && !path.startsWith(`${home}/.`) ? "project" : "outside";
    }
    return inTemp && (!commonDir || temp.length > project.length) ? "temp" : "project";
  }
  return inTemp ? "temp" : "outside";
}
