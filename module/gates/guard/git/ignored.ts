// Judges the ignored files that `git clean` and `git worktree remove` take. discard.ts judges all else that they take.

import { dirname, relative, resolve } from "../../../core/paths.ts";
import type { Options } from "../../../shell/options.ts";
import { irreplaceableIn, judgeIrreplaceable, lossOfIrreplaceable } from "../filesystem/irreplaceable.ts";
import { judgeNested } from "../filesystem/nested.ts";
import { RULES } from "../filesystem/rules.ts";
import type { Finding } from "../types.ts";
import { zoneOf } from "../zones.ts";
import { textsOf } from "./loss.ts";
import type { GitSite } from "./site.ts";

/** Without paths, `git clean -x` is asked about whatever it takes. */
export async function judgeCleanIgnored(site: GitSite, options: Options): Promise<Finding[]> {
  const { place, context: { facts } } = site;
  const paths = textsOf(options.operands);
  if (!place || !paths?.length || !options.has("x", "X") || !options.has("force") || options.has("dry-run")) return [];
  const flags = options.given.flatMap(({ name }) => /^[dfxX]$/.test(name) ? `-${name}` : []);
  const excludes = options.values("exclude").map(({ text }) => `--exclude=${text}`);
  // Git may take a whole ignored folder for one file that is named in it, so its own list decides.
  for (const path of await facts.cleanable(place, [...flags, ...excludes, "--", ...paths]) ?? []) {
    const target = { base: resolve(place.dir, path), glob: [], follows: false };
    const findings = await judgeIrreplaceable(target, { verb: "delete", recursive: path.endsWith("/") }, site);
    // With one `--force`, git leaves nested repositories alone.
    if (path.endsWith("/") && flags.filter((flag) => flag === "-f").length > 1) {
      const root = (await facts.repository(dirname(target.base)))?.root;
      if (root) findings.push(...await judgeNested(root, target, { recursive: true }, site.context));
    }
    if (findings.length > 0) return findings;
  }
  return [];
}

/** Git removes a work tree's ignored files even without `--force`. A copy of the project's own `.env` is no loss. */
export async function judgeWorktreeIgnored({ place, context }: GitSite, options: Options): Promise<Finding[]> {
  const { facts, project } = context;
  const [verb, path] = options.operands;
  if (!place || verb?.text !== "remove" || !path?.known) return [];
  const root = (await facts.worktrees(place))
    .find((root) => root === resolve(place.dir, path.text) || root.endsWith(`/${path.text}`));
  if (!root || zoneOf(root, context) === "temp") return [];
  for (const file of await irreplaceableIn({ base: root, glob: [], follows: false }, { recursive: true }, context)) {
    const [text, original] = await Promise.all(
      [file, resolve(project, relative(root, file))].map((each) => facts.text(each)),
    );
    if (text !== undefined && text === original && root !== project) continue;
    return [{ rule: RULES.irreplaceable, effect: lossOfIrreplaceable("delete", [file], context) }];
  }
  return [];
}
