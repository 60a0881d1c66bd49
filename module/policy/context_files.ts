// The files that a policy gives to an agent.
import { resolveSymlinks } from "../process/alias.ts";
import { readWorkFile } from "../git/worktree.ts";
import { isWithin, resolve } from "../core/paths.ts";
import { maskSecrets } from "../scan/mask.ts";
import { messageOf } from "../core/text.ts";

export type ContextFile =
  | { readonly kind: "text"; readonly path: string; readonly text: string }
  | { readonly kind: "problem"; readonly path: string; readonly problem: string };

/** Reads files of the repository at `root` for a model. It masks secrets, and follows no link that leaves `root`. */
export async function readContextFiles(root: string, paths: readonly string[]): Promise<ContextFile[]> {
  if (paths.length === 0) return [];
  const real = await resolveSymlinks(paths.map((path) => resolve(root, path)));
  return await Promise.all(paths.map(async (path, index): Promise<ContextFile> => {
    try {
      if (!isWithin(root, real[index])) throw new Error(`Cannot read "${path}": it links out of the repository`);
      const text = await readWorkFile(root, path);
      if (text === undefined) throw new Error(`Cannot read "${path}": there is no such file`);
      return { kind: "text", path, text: maskSecrets(text.replaceAll("\r\n", "\n").trim()) };
    } catch (error) {
      return { kind: "problem", path, problem: messageOf(error) };
    }
  }));
}
