// Judges the ignored files that `git clean -x` or `-X` takes from named paths. discard.ts judges all else that it takes.

import { resolve } from "../../../core/paths.ts";
import type { Options } from "../../../shell/options.ts";
import { judgeIrreplaceable } from "../filesystem/irreplaceable.ts";
import type { Finding } from "../types.ts";
import { textsOf } from "./loss.ts";
import type { GitSite } from "./site.ts";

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
    if (findings.length > 0) return findings;
  }
  return [];
}
