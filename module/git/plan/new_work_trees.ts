// Work trees that do not exist until the line has made them.
import { basename, isWithin } from "../../core/paths.ts";
import { parseOptions } from "../../shell/options.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import { literal } from "../../shell/word.ts";
import { pathNamed } from "./file_text.ts";
import type { PlanContext } from "./simulation.ts";

export interface NewWorkTree {
  readonly root: string;
  /** Whether it comes from `git init`, and so holds the files that are there now. */
  readonly empty: boolean;
}

const OPTIONS = "b|B|branch|initial-branch= o|origin= c|config= depth= template= reference= filter= j|jobs= reason=";

function madeBy({ git }: Invocation): NewWorkTree | undefined {
  if (!git || !/^(?:init|clone|worktree)$/.test(git.command)) return undefined;
  const [first, second] = parseOptions(git.args, OPTIONS).operands;
  let word = first?.text === "add" ? second : undefined;
  if (git.command === "init") word = first ?? literal(".");
  if (git.command === "clone") word = second ?? (first && literal(basename(first.text.replace(/(?:\.git)?\/?$/, ""))));
  const root = word && pathNamed(word, git.dir);
  return root ? { root, empty: git.command === "init" } : undefined;
}

/** The invocations that run in a work tree which the line makes first, each with that work tree. */
export async function newWorkTrees(line: Line, context: PlanContext): Promise<Map<Invocation, NewWorkTree>> {
  const trees: NewWorkTree[] = [];
  const placed = new Map<Invocation, NewWorkTree>();
  for (const invocation of line.invocations.filter(({ remote }) => !remote)) {
    const dir = invocation.git ? invocation.git.dir : invocation.cwd;
    const tree = dir === undefined ? undefined : trees.findLast(({ root }) => isWithin(root, dir));
    if (tree) placed.set(invocation, tree);
    const made = madeBy(invocation);
    if (made && (await context.findRepository(made.root))?.root !== made.root) trees.push(made);
  }
  return placed;
}
