// Measures changes for `min_lines`, in lines added and removed: those that have been made, and an edit that is to come.
import { type Fields, isFields } from "../../core/json.ts";
import type { RepositoryContext } from "../../gate.ts";
import { git, splitNul } from "../../git/run.ts";
import { readWorkFile } from "../../git/worktree.ts";
import { treeOf } from "../../review/diff.ts";
import type { Write } from "./edits.ts";
import type { Change } from "./run.ts";

/** Gives a function that adds its count to each of `changes`. One that cannot be counted gets none, and is no small one. */
export async function lineCounter(
  changes: readonly Change[],
  context: RepositoryContext,
): Promise<(change: Change) => Change> {
  const uncounted = changes.filter(({ lines }) => lines === undefined);
  const listing = await Promise.all([treeOf(uncounted, "before", context), treeOf(uncounted, "after", context)])
    .then((trees) => git(context.repository.root, ["diff-tree", "-r", "-z", "--numstat", "--no-renames", ...trees]))
    .catch(() => "");
  const counts = new Map(
    splitNul(listing).map((record) => {
      const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(record)!;
      // Git counts no lines in a binary file.
      return [path, Number(added) + Number(removed) || 1];
    }),
  );
  const versions = new Map(uncounted.map(({ path, after }) => [path, after]));
  return (change) =>
    versions.get(change.path) === change.after ? { ...change, lines: counts.get(change.path) } : change;
}

/** How many lines a write will change, as far as the call shows it. The count after the call is exact. */
export async function expectedLines({ path, input = {}, text, removes }: Write): Promise<number> {
  const current = async (): Promise<string> => await readWorkFile("/", path).catch(() => "") ?? "";
  if (removes) return changedLines(await current(), "") || 1;
  if (text !== undefined) return linesOf(text).length || 1;
  if (typeof input.command === "string") return await patchedLines(input.command, path, current);
  if (typeof input.content === "string") return changedLines(await current(), input.content);
  let lines = 0;
  for (const edit of Array.isArray(input.edits) ? input.edits.filter(isFields) : [input]) {
    const [old, next] = [textIn(edit, /^old/i), textIn(edit, /^new|^(?:body|code|text)$/i)];
    const times = edit.replace_all && old ? (await current()).split(old).length - 1 : 1;
    lines += times * changedLines(old, next);
  }
  return lines || 1;
}

/** The lines that an `apply_patch` changes in one of its files. */
async function patchedLines(patch: string, path: string, current: () => Promise<string>): Promise<number> {
  let lines = 0;
  for (const section of patch.split(/^[ \t]*\*\*\* (?=(?:Add|Update|Delete) File: )/m)) {
    const [, verb, name] = /^(\w+) File: (.+)/.exec(section) ?? [];
    if (!name || !`/${path}`.endsWith(`/${name.trim().replace(/^(?:\.\.?\/)+/, "")}`)) continue;
    const changed = section.match(/^[-+].*/gm) ?? [];
    lines += verb === "Update"
      ? changed.length
      : changedLines(await current(), changed.map((line) => `${line.slice(1)}\n`).join(""));
  }
  return lines;
}

function textIn(fields: Fields, key: RegExp): string {
  return Object.entries(fields).flatMap(([name, value]) => key.test(name) && typeof value === "string" ? value : [])
    .join("");
}

/** The lines that only one of two texts has. Unlike git, it does not count a line that has moved. */
function changedLines(before: string, after: string): number {
  const surplus = new Map<string, number>();
  for (const line of linesOf(before)) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of linesOf(after)) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  return surplus.values().reduce((sum, each) => sum + Math.abs(each), 0);
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split(/\r?\n/);
}
