// Protects the repositories that lie in ignored folders. The outer repository does not show them, and undo saves none.

import { isOutput } from "../../../core/disposable.ts";
import { isWithin, relative } from "../../../core/paths.ts";
import { excerpt } from "../../../core/text.ts";
import type { Target } from "../../../shell/target.ts";
import type { Finding, GuardContext } from "../types.ts";
import { ignoredEntries, UNWALKED } from "./irreplaceable.ts";
import { RULES } from "./rules.ts";
import { reach, removes, type Selection } from "./target.ts";

/** How many levels below an ignored folder, or below the part of it that goes, are searched. */
const MOST_LEVELS = 5;
/** How many repositories are looked into. The nearest come first. */
const MOST_REPOSITORIES = 40;

/** Judges deleting the target from the work tree at `dir`. Build output and caches are not searched. */
export async function judgeNested(
  dir: string,
  target: Target,
  selection: Selection,
  context: GuardContext,
): Promise<Finding[]> {
  const { facts } = context;
  if (!selection.recursive || isOutput(relative(dir, target.base))) return [];
  const folders = (await ignoredEntries(dir, context))
    .flatMap((path) => path.endsWith("/") && !isOutput(path) ? `${dir}/${path.slice(0, -1)}` : [])
    .filter((path) => reach(target, path)).map((path) => isWithin(path, target.base) ? target.base : path)
    .filter((path) => selection.selects?.(`${path}/any/.git/HEAD`) ?? true).map((path) => relative(dir, path));
  if (folders.length === 0) return [];

  // With all files excluded, git lists only the repositories.
  const tooDeep = folders.map((path) => `/${path.replace(/[\\*?[]/g, "\\$&")}/${"*/".repeat(MOST_LEVELS + 1)}`);
  const excludes = [...["*", "!*/", ...tooDeep].map((pattern) => `--exclude=${pattern}`), ...UNWALKED];
  const roots = (await facts.listed({ dir }, ["--others", ...excludes, "--", ...folders]) ?? [])
    .filter((path) => !isOutput(path) && removes(target, `${dir}/${path}.git/HEAD`, selection))
    .sort((a, b) => a.split("/").length - b.split("/").length).slice(0, MOST_REPOSITORIES);
  const findings = await Promise.all(roots.map(async (path) => {
    const place = { dir: `${dir}/${path.slice(0, -1)}` };
    const [repository, unpushed, edited] = await Promise.all([
      facts.repository(place.dir),
      facts.unpushed(place),
      facts.changes(place),
    ]);
    // A linked work tree's commits stay in its clone. Package managers leave untracked files in their checkouts.
    const lost = unpushed && repository && isWithin(place.dir, repository.commonDir)
      ? "whose commits are not all pushed"
      : edited?.some(({ untracked, gone }) => !untracked && !gone) && "which has uncommitted changes";
    return lost
      ? [{ rule: RULES.repository, effect: `delete the repository ${excerpt(place.dir, 120)}, ${lost}` }]
      : [];
  }));
  return findings.flat().slice(0, 1);
}
