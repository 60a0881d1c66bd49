// Which of the paths that a call writes are protected.
import { basename, dirname, isWithin, relative, resolve } from "../../../core/paths.ts";
import type { Context } from "../../../gate.ts";
import type { Repository } from "../../../git/repository.ts";
import { anyCaseMatcher, globMatcher } from "../../../policy/globs.ts";
import type { Policy } from "../../../policy/policy.ts";
import { resolveSymlinks } from "../../../process/alias.ts";

/** A protected file or folder. */
export interface Written {
  readonly repository: Repository;
  /** Relative to the root. */
  readonly path: string;
}

/** Tests paths relative to the root. Case is ignored where the usual file systems ignore it. */
export function protects({ guard }: Policy): (path: string) => boolean {
  return (Deno.build.os === "linux" ? globMatcher : anyCaseMatcher)(guard.protected_paths ?? []);
}

/** The protected ones among these absolute paths, as they are spelt or behind symlinks. */
export async function protectedAmong(paths: readonly string[], context: Context): Promise<Written[]> {
  return await protectedAt([...paths, ...await resolveSymlinks(paths)], context);
}

/** Where each path lies, once the symlinks in its folders are followed, but not one that it names itself. */
export async function inRealFolders(paths: readonly string[]): Promise<string[]> {
  return (await resolveSymlinks(paths.map(dirname))).map((dir, at) => resolve(dir, basename(paths[at])));
}

/** The protected ones among these absolute paths, taken as they are. */
export async function protectedAt(paths: readonly string[], context: Context): Promise<Written[]> {
  const isProtected = protects(context.policy);
  const written: Written[] = [];
  for (const absolute of new Set(paths)) {
    // Any tail of the path may be the part below a root. Asking git for the root is only worth it if one matches.
    const parts = absolute.split("/");
    if (!parts.some((_, at) => at > 0 && isProtected(parts.slice(at).join("/")))) continue;
    const repository = await workTreeOf(dirname(absolute), context);
    const path = repository && relative(repository.root, absolute);
    if (path && isProtected(path)) written.push({ repository, path });
  }
  return written;
}

/** The work tree of this clone that holds the folder. A submodule counts as part of the project around it. */
export async function workTreeOf(dir: string, context: Context): Promise<Repository | undefined> {
  const home = context.repository ?? await context.findRepository(context.project);
  const found = await context.findRepository(dir).catch(() => undefined);
  return [found, home].find((each) => each && each.commonDir === home?.commonDir && isWithin(each.root, dir));
}
