// Judges moves that give several files one name, so that each replaces the one before.

import { basename, relative } from "../../../core/paths.ts";
import { excerpt } from "../../../core/text.ts";
import { COPY, copyOperands } from "../../../shell/effects.ts";
import { parseOptions } from "../../../shell/options.ts";
import { targetOf } from "../../../shell/target.ts";
import type { Invocation, Word } from "../../../shell/types.ts";
import { earlier } from "../earlier.ts";
import type { Call, Finding } from "../types.ts";
import { zoneOf } from "../zones.ts";
import { parseFind } from "./find_expression.ts";
import { asFind, listedRoots } from "./listing.ts";
import { RULES } from "./rules.ts";
import { isMadeByLine, reach } from "./target.ts";

/** The source and the one known path of a `mv` that replaces what is in its way. */
function moveOf({ program, args, cwd }: Invocation): { from: Word; to: string; intoFolder: boolean } | undefined {
  if (program !== "mv") return undefined;
  const options = parseOptions(args, COPY);
  const { sources, target } = copyOperands(options);
  const to = target?.known ? targetOf(target, cwd) : undefined;
  if (!to || to.glob.length > 0 || sources.length !== 1 || options.has("n", "i", "b", "backup")) return undefined;
  return { from: sources[0], to: to.base, intoFolder: options.has("t") || to.follows };
}

/** The files that a word stands for, as far as git can list them. Scratch files do not count. */
async function filesOf(word: Word, { cwd, context }: Call): Promise<string[]> {
  const lister = word.listedBy && asFind(word.listedBy);
  const find = lister?.program === "find" ? parseFind(lister.args) : undefined;
  const files: string[] = [];
  for (const root of (lister ? listedRoots(lister) : word.known ? [word] : undefined) ?? []) {
    const target = targetOf(root, lister?.cwd ?? cwd);
    if (!target || zoneOf(target.base, context) === "temp") continue;
    if (!find && target.glob.length === 0) {
      if (await context.facts.kind(target.base) === "file") files.push(target.base);
      continue;
    }
    // Where git cannot list a folder, a pattern is taken to match more than one file in it.
    const listed = await context.facts.listed({ dir: target.base }, ["--cached", "--others"]);
    if (!listed) files.push(`${target.base}/one`, `${target.base}/another`);
    for (const path of listed?.map((name) => `${target.base}/${name}`) ?? []) {
      const parts = relative(target.base, path).split("/").slice(target.glob.length);
      if (find ? reach(target, path) && find.selects(root.text, parts, false) : reach(target, path) === "itself") {
        files.push(path);
      }
    }
  }
  return files;
}

/** The sources of the moves to `to` since the line last did anything else with that path. */
function earlierSources(call: Call, to: string): Word[] {
  const sources: Word[] = [];
  for (const before of earlier(call).toReversed()) {
    const move = moveOf(before);
    const words = [...before.args, ...before.redirects.map(({ target }) => target)];
    if (move?.to === to && before.cwd === call.cwd) sources.push(move.from);
    else if (before.program !== "echo" && words.some((word) => targetOf(word, before.cwd)?.base === to)) break;
  }
  return sources;
}

export async function judgeSameName(call: Call): Promise<Finding[]> {
  const move = call.remote ? undefined : moveOf(call);
  if (!move) return [];
  const { from, to } = move;
  const isRepeated = from.listedBy && /^(?:find|fd|fdfind|xargs|parallel)$/.test(call.via.at(-1) ?? "");
  const before = earlierSources(call, to);
  if (!isRepeated && before.length === 0) return [];
  // A few moves are enough to tell, and keep a long line from asking git about every one again.
  const sources = [from, ...before.slice(0, 10)];
  const files = new Set((await Promise.all(sources.map((word) => filesOf(word, call)))).flat());
  if (files.size < 2) return [];
  const intoFolder = move.intoFolder || await isMadeByLine(to, call) ||
    await call.context.facts.kind(to) === "directory";
  const clash = Map.groupBy(files, (path) => intoFolder ? `${to}/${basename(path)}` : to).entries()
    .find(([, paths]) => paths.length > 1)?.[0];
  if (clash === undefined) return [];
  return [{ rule: RULES.sameName, effect: `move several files onto ${excerpt(clash, 120)}, and keep only the last` }];
}
