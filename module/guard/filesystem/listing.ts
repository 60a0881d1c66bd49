// Words that stand for each path that another command lists.

import { relative } from "../../paths.ts";
import type { Invocation, Word } from "../../shell/types.ts";
import { knownStart } from "../../shell/word.ts";
import type { Call, Finding } from "../types.ts";
import { parseFind } from "./find_expression.ts";
import { judgeRemoval, type Removal } from "./removal.ts";
import { targetOf } from "./target.ts";

/** The words under which a lister's output lies, when that can be told. */
export function listedRoots({ program, args }: Invocation): readonly Word[] | undefined {
  if (program === "find") return parseFind(args).roots;
  if (program !== "ls") return undefined;
  const operands = args.filter(({ text }) => !text.startsWith("-"));
  const printsPaths = operands.some(({ glob }) => glob) || args.some(({ text }) => /^-\w*d/.test(text));
  // Otherwise it prints bare names, which the next command looks for where it runs.
  return printsPaths && operands.length > 0 ? operands : [{ text: "*", known: true, glob: true }];
}

/** What is wrong with deleting the files that a `find` selects. */
export async function judgeFound(lister: Invocation, recursive: boolean, call: Call): Promise<Finding[]> {
  const find = parseFind(lister.args);
  const findings = await Promise.all(find.roots.map((root) => {
    const target = targetOf(root, lister.cwd);
    function selects(path: string): boolean {
      const parts = target && path.startsWith(target.base) ? relative(target.base, path).split("/") : undefined;
      // Behind a symlink the depth is not known, so only the name is left to judge by.
      return find.selects(root.text, parts?.slice(target?.glob.length) ?? path.split("/").slice(-1), recursive);
    }
    const takesAll = find.takesAll && find.selects(root.text, ["a", "b", "c"], recursive);
    const contents = root.known && !root.glob ? { ...root, text: `${root.text}/` } : root;
    return judgeRemoval(contents, { recursive: true, selects: takesAll ? undefined : selects }, {
      ...call,
      cwd: lister.cwd,
    });
  }));
  return findings.flat();
}

/** `judgeRemoval` for the operands of a command, which may come from `find`, `xargs` or a substitution. */
export async function judgeOperands(words: readonly Word[], removal: Removal, call: Call): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const word of words) {
    const lister = knownStart(word) === "" && !/\/\.\.(?:\/|$)/.test(word.text) ? word.listedBy : undefined;
    if (lister?.program === "find") {
      findings.push(...await judgeFound(lister, removal.recursive, call));
      continue;
    }
    for (const each of (lister && listedRoots(lister)) ?? [word]) {
      findings.push(...await judgeRemoval(each, removal, call));
    }
  }
  return findings;
}
