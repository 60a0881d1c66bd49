// Tells a command line that edits files, as an edit tool would, from one that may carry the user's work around.
import { changesNothing, writtenPaths } from "../../../shell/effects.ts";
import { targetOf } from "../../../shell/target.ts";
import type { Invocation, Line } from "../../../shell/types.ts";

/** Whether all that the invocation writes comes from the line's own text. */
function writesOwnText({ program, args, stdin, redirects }: Invocation): boolean {
  if (/^(?:sed|perl)$/.test(program)) return redirects.every(({ target }) => target.text.startsWith("/dev/"));
  if (redirects.some(({ mode }) => mode === "read") || stdin?.listedBy && !stdin.known) return false;
  if (program === "cat") return args.length === 0;
  if (/^(?:python[\d.]*|node)$/.test(program)) return stdin !== undefined || /^-[ce]$/.test(args[0]?.text);
  return /^(?:echo|printf|tee|touch)$/.test(program) && args.every(({ outputs }) => !outputs?.length);
}

/**
 * The files that the line edits, by their absolute paths. There are none if it does anything else but read: that may
 * take long, and the user may edit the same files meanwhile.
 */
export function editedByLine({ invocations }: Line): string[] {
  const writers = invocations.filter((each) => !changesNothing(each) && each.program !== "mkdir");
  if (!writers.every((each) => !each.remote && writesOwnText(each))) return [];
  const targets = writers.flatMap((each) => writtenPaths(each).flatMap((word) => targetOf(word, each.cwd) ?? []));
  return [...new Set(targets.filter(({ glob }) => glob.length === 0).map(({ base }) => base))];
}
