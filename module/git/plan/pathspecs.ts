import { resolve } from "../../core/paths.ts";
import type { Options } from "../../shell/options.ts";
import type { Word } from "../../shell/types.ts";
import { splitNul } from "../run.ts";
import { fixedPart } from "./files.ts";
import type { Simulation } from "./simulation.ts";
import { textOfFile } from "./file_text.ts";

export const PATHSPEC_OPTIONS = "pathspec-from-file= pathspec-file-nul";

/** The pathspecs that git will get. Those that cannot be known are left out, and the index is then marked unknown. */
export async function pathspecsOf(simulation: Simulation, options: Options, words: readonly Word[]): Promise<string[]> {
  const file = options.value("pathspec-from-file");
  if (file) {
    const list = await textOfFile(file, simulation.invocation, simulation.line);
    if (!list.known) simulation.checkout.indexUnknown = true;
    return list.known ? list.text.split(options.has("pathspec-file-nul") ? "\0" : /\r?\n/).filter(Boolean) : [];
  }
  if (words.some((word) => !word.known)) simulation.checkout.indexUnknown = true;
  const known = words.filter((word) => word.known);
  // Shells differ on `**`, and git's own reading of it is the widest.
  const isExpanded = (word: Word): boolean => word.glob === true && !word.text.includes("**");
  const plain = known.filter((word) => !isExpanded(word)).map((word) => word.text);
  return plain.length === known.length ? plain : [...plain, ...await expand(simulation, known.filter(isExpanded))];
}

/** Has a shell expand the globs, since its `*`, unlike git's, matches neither a dot file nor across folders. */
async function expand({ dir, context }: Simulation, globs: readonly Word[]): Promise<string[]> {
  const { runProjectCommand } = await import("../../process/alias.ts");
  const patterns = globs.map(({ text }) => text.replace(/[^\w*?[\]!/.-]/gu, "\\$&"));
  const { code, output } = await runProjectCommand(dir, `printf '%s\\0' ${patterns.join(" ")}`, context);
  return code === 0 && !output.startsWith("[earlier output dropped]")
    ? splitNul(output)
    : globs.map(({ text }) => text);
}

/** Absolute paths that hold all that the pathspecs can match. */
export function reachOf({ dir, checkout }: Simulation, pathspecs: readonly string[]): string[] {
  const { root } = checkout.repository;
  if (pathspecs.length === 0) return [root];
  return pathspecs.map((each) => each.startsWith(":") ? root : fixedPart(resolve(dir, each)));
}
