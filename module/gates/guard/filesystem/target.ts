// How a target relates to other paths, given symlinks and what earlier commands on the line do.

import { basename, dirname, isWithin, relative, resolve } from "../../../core/paths.ts";
import { type Target, targetOf } from "../../../shell/target.ts";
import type { Invocation, Word } from "../../../shell/types.ts";
import { matchesName } from "../../../shell/wildcard.ts";
import { earlier } from "../earlier.ts";
import type { Call, GuardContext } from "../types.ts";

/** Whether the target is everything in its base. */
export function isEverything({ glob }: Target): boolean {
  return glob.length > 0 && glob.every((part) => /^(?:\*+|\*\.\*|\.\*|\.\[[!^]\.\]\*)$/.test(part));
}

/** Whether the target names `path` itself, a folder above it, or something inside it. */
export function reach({ base, glob }: Target, path: string): "itself" | "above" | "inside" | undefined {
  if (!isWithin(base, path)) return isWithin(path, base) ? "inside" : undefined;
  const parts = path === base ? [] : relative(base, path).split("/");
  const deep = glob.indexOf("**");
  const fixed = deep < 0 ? glob : glob.slice(0, deep);
  if (!fixed.slice(0, parts.length).every((part, index) => matchesName(part, parts[index]))) return undefined;
  if (deep < 0) return parts.length === glob.length ? "itself" : parts.length > glob.length ? "above" : "inside";
  const last = parts.findLastIndex((part, index) => index >= deep && matchesName(glob[glob.length - 1], part));
  return last < 0 ? (parts.length <= deep ? "inside" : undefined) : last === parts.length - 1 ? "itself" : "above";
}

/** Which of the files at and below a target a command takes. */
export interface Selection {
  /** Whether folders go with all that they hold. */
  readonly recursive: boolean;
  /** Narrows a recursive removal to some of the files below the target, given by their absolute paths. */
  readonly selects?: (path: string) => boolean;
}

export function removes(target: Target, path: string, { recursive, selects }: Selection): boolean {
  const met = reach(target, path);
  return (met === "itself" || (met === "above" && recursive)) && (selects?.(path) ?? true);
}

/** The target behind any symlinks, spelt as the context spells the project and the home directory. */
export async function realTarget(target: Target, context: GuardContext): Promise<Target> {
  const { facts, project, home, tmpdir } = context;
  const base = target.follows
    ? await facts.realDirectory(target.base)
    : resolve(await facts.realDirectory(dirname(target.base)), basename(target.base));
  if (base === target.base) return target;
  for (const root of [project, ...(tmpdir ? [tmpdir] : []), home]) {
    const real = await facts.realDirectory(root);
    if (isWithin(real, base)) return { ...target, base: resolve(root, relative(real, base)) };
  }
  return { ...target, base };
}

function pathsIn(args: readonly Word[], cwd: string | undefined): string[] {
  return args.flatMap((word) => word.text.startsWith("-") ? [] : targetOf(word, cwd)?.base ?? []);
}

function foldersMadeBy({ program, args, cwd, git }: Invocation): string[] {
  if (program === "mkdir") return pathsIn(args, cwd);
  if (!git || !/^(?:clone|init|worktree)$/.test(git.command)) return [];
  const last = git.args.at(-1);
  const cloned = last && { ...last, text: basename(last.text).replace(/\.git$/, "") };
  return pathsIn(git.command === "clone" && cloned ? [...git.args, cloned] : git.args, git.dir);
}

function recent(call: Call): readonly Invocation[] {
  return earlier(call).filter(({ remote }) => !remote);
}

const made = new WeakMap<Invocation, readonly string[]>();

/** Whether `path` lies in a folder that does not exist yet and that the line itself makes. */
export async function isMadeByLine(path: string, call: Call): Promise<boolean> {
  const folders = recent(call).flatMap((before) => made.getOrInsertComputed(before, foldersMadeBy));
  for (const folder of folders) {
    if (isWithin(folder, path) && await call.context.facts.kind(folder) === "missing") return true;
  }
  return false;
}

/** What earlier commands on the line move into the target, or link it to, since git cannot see that yet. */
export function movedInByLine(target: Target, call: Call): Target[] {
  return recent(call).flatMap(({ program, args, cwd }) => {
    if (program !== "mv" && program !== "ln") return [];
    const operands = args.filter(({ text }) => !text.startsWith("-"));
    const to = operands.length > 1 ? targetOf(operands[operands.length - 1], cwd)?.base : undefined;
    const met = to === undefined ? undefined : reach(target, to);
    if (to === undefined || !met) return [];
    if (program === "ln" && (!isWithin(to, target.base) || (to === target.base && !target.follows))) return [];
    return operands.slice(0, -1).flatMap((word) => {
      const from = targetOf(word, program === "ln" ? dirname(to) : cwd);
      if (!from || met !== "inside" || from.glob.length > 0) return from ?? [];
      const moved = resolve(to, basename(from.base));
      if (program === "mv" && reach(target, moved)) return from;
      return { ...target, base: resolve(from.base, relative(to, target.base)) };
    });
  });
}
