// Lists the paths that a shell command is known to write.
import { targetOf } from "../../shell/target.ts";
import { writtenPaths } from "../../shell/effects.ts";
import type { Invocation, Word } from "../../shell/types.ts";
import { literal } from "../../shell/word.ts";
import type { Write } from "./edits.ts";

/** Programs that list files below where they run, unless they are given an absolute path. */
const LISTERS = /^(?:find|fd|[ef]?grep|rg|ls|git)$/;
const APPLY_ONLY_READS = /^--(?:check|stat|numstat|summary|cached)$/;

export function writesOf(invocation: Invocation): Write[] {
  const { program, git, cwd, args, stdin } = invocation;
  const targets = writtenPaths(invocation).map((word) => word.listedBy ? listedIn(word.listedBy) : targetOf(word, cwd));
  if (git?.command === "apply" && !git.args.some(({ text }) => APPLY_ONLY_READS.test(text))) {
    targets.push(targetOf(literal("."), git.dir));
  }
  // The text on a command line is most likely what it writes.
  const text = [...args, stdin].map((word) => word?.text ?? "").join(" ").replaceAll("\\n", "\n");
  const how = { folder: program === "mkdir", removes: (git?.command ?? program) === "rm" };
  return targets.filter((target) => target !== undefined)
    .map(({ base, glob }, at) => ({ path: [base, ...glob].join("/"), ...how, text: at === 0 ? text : "" }));
}

/** The folder that holds what `grep -rl … | xargs sed -i` writes. */
function listedIn({ program, args, cwd, git }: Invocation): ReturnType<typeof targetOf> {
  if (!LISTERS.test(program)) return undefined;
  const operand: Word | undefined = program === "find" ? args[0] : args.at(-1);
  const isPlace = operand &&
    (program === "find" ? !/^[-(!]/.test(operand.text) : !operand.known || /^(?:\/|\.\.)/.test(operand.text));
  return targetOf(isPlace ? operand : literal("."), git?.dir ?? cwd);
}
