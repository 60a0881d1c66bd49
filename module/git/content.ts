import { treeBeforeHook } from "./hook_rewrites.ts";
import type { Outgoing } from "./outgoing.ts";
import { tryGit } from "./run.ts";

/**
 * The trees that would be committed or would leave, as they were before the project's pre-commit hook reformatted them.
 * Undefined when only running the command would tell.
 */
export async function treesOf(outgoing: readonly Outgoing[]): Promise<string[] | undefined> {
  const trees: string[] = [];
  for (const each of outgoing) {
    const tips = each.kind === "commit" ? [each.tree] : each.updates?.map(({ tip }) => tip);
    if (!tips || tips.includes(undefined) || each.kind === "push" && each.afterPull) return undefined;
    const input = tips.map((tip) => `${tip}^{tree}\n`).join("");
    const found = await tryGit(each.repository.root, ["cat-file", "--batch-check=%(objectname)"], { input });
    if (found === undefined) return undefined;
    for (const tree of found.split("\n").filter(Boolean)) trees.push(await treeBeforeHook(each.repository, tree));
  }
  return trees;
}
