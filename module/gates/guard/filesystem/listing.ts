// Judges deletes whose paths another command lists, as in `find … | xargs rm` or `rm $(ls)`.

import { isOutput } from "../../../core/disposable.ts";
import { relative } from "../../../core/paths.ts";
import { parseOptions } from "../../../shell/options.ts";
import { targetOf } from "../../../shell/target.ts";
import type { Invocation, Word } from "../../../shell/types.ts";
import { knownStart, literal } from "../../../shell/word.ts";
import type { Call, Finding } from "../types.ts";
import { parseFind } from "./find_expression.ts";
import { judgeRemoval, type Removal } from "./removal.ts";

/** A call of fd as the `find` that selects at least as much. Any other lister stays as it is. */
export function asFind(lister: Invocation): Invocation {
  if (!/^fd(?:find)?$/.test(lister.program)) return lister;
  const end = lister.args.findIndex(({ text }) => /^(?:-[xX]|--exec(?:-batch)?)$/.test(text));
  const spec = "e|extension= t|type= E|exclude= d|max-depth= S|size= changed-within= changed-before= g|glob";
  const options = parseOptions(lister.args.slice(0, end < 0 ? undefined : end), spec);
  const [pattern, ...roots] = options.operands;
  const plain = pattern && /^\^?((?:[\w-]|\\\.)+)\$?$/.exec(pattern.text)?.[1].replaceAll("\\", "");
  const names = options.has("e")
    ? options.values("e").map(({ text }) => `*.${text}`)
    : [options.has("glob") && pattern ? pattern.text : `*${plain ?? ""}*`];
  const tests = names.flatMap((name) => ["-o", "-iname", name]).slice(1);
  return { ...lister, program: "find", args: [...roots, ...["-mindepth", "1", "(", ...tests, ")"].map(literal)] };
}

/** The words under which a lister's output lies, when that can be told. */
export function listedRoots({ program, args }: Invocation): readonly Word[] | undefined {
  if (program === "find") return parseFind(args).roots;
  if (program !== "ls") return undefined;
  const operands = args.filter(({ text }) => !text.startsWith("-"));
  const printsPaths = operands.some(({ glob }) => glob) || args.some(({ text }) => /^-\w*d/.test(text));
  // Otherwise it prints bare names, which the next command looks for where it runs.
  return printsPaths && operands.length > 0 ? operands : [{ text: "*", known: true, glob: true }];
}

/** Judges deleting the files that a `find` selects. */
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
    const onlyOutput = find.names.every(isOutput) && !find.selects(root.text, ["a"], recursive);
    const contents = root.known && !root.glob ? { ...root, text: `${root.text}/` } : root;
    const removal = { recursive: true, selects: takesAll ? undefined : selects, onlyOutput };
    return judgeRemoval(contents, removal, { ...call, cwd: lister.cwd });
  }));
  return findings.flat();
}

/** `judgeRemoval` for the operands of a command, which may come from `find`, `xargs` or a substitution. */
export async function judgeOperands(words: readonly Word[], removal: Removal, call: Call): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const word of words) {
    const lister = knownStart(word) === "" && !/\/\.\.(?:\/|$)/.test(word.text) && word.listedBy
      ? asFind(word.listedBy)
      : undefined;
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
