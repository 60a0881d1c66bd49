// Works out what some content would be without the agent's work. What the agent pulled or switched to stays in it.
import type { RepositoryContext } from "../../gate.ts";
import { ABSENT, fileChanges } from "../../git/changes.ts";
import { ScratchIndex } from "../../git/plan/scratch_index.ts";
import { git, tryGit } from "../../git/run.ts";
import { changedPaths } from "../../git/snapshot.ts";
import type { Target } from "./scope.ts";
import type { Start } from "./start.ts";

/** Merges can leave several commits below the agent's, and each costs a run. */
const MOST_BASES = 2;
/** In the reflog. */
const MAKES_A_COMMIT =
  /^\w+ (?:(?:commit|cherry-pick|revert|am)\b|[^:]*\((?:pick|continue|squash|fixup)\)|.*: Merge made)/;

export interface Content {
  readonly head: string | undefined;
  readonly tree: string;
}

/** What is known of when the agent began. With nothing, every commit that no remote has counts as the agent's. */
export interface Beginning {
  readonly start?: Start;
  /** When the session began. */
  readonly since?: number;
}

/** `target` without the agent's commits and uncommitted changes. `isWorkTree` says that it holds all that is on disk. */
export async function earlierContents(
  target: Target,
  { start, since, isWorkTree }: Beginning & { readonly isWorkTree: boolean },
  context: RepositoryContext,
): Promise<Content[]> {
  const { root } = context.repository;
  const bases = target.head ? await commitsBelowOwn(root, target.head, { start, since }) : [];
  if (bases.length === 0) return start?.tree && !start.head ? [{ head: undefined, tree: start.tree }] : [];
  const uncommitted = start?.tree ? await fileChanges(root, start.head, start.tree) : [];
  return await Promise.all(bases.map(async (head) => {
    const tree = await git(root, ["rev-parse", `${head}^{tree}`]);
    if (uncommitted.length === 0) return { head, tree };
    // What was uncommitted at the start counts where the target takes it along, and no other commit has replaced it.
    const replaced = new Set(await changedPaths(root, start!.head, head));
    const taken = isWorkTree ? undefined : new Set(await changedPaths(root, head, target.tree));
    const kept = uncommitted.filter(({ path }) => !replaced.has(path) && (taken?.has(path) ?? true));
    const records = kept.map(({ path, after }) =>
      `${after === ABSENT ? `0 ${"0".repeat(tree.length)}` : after}\t${path}\0`
    );
    using scratch = context.store.scratch();
    const index = new ScratchIndex(context.repository, `${scratch.path}/index`);
    for (
      const [args, input] of [[["read-tree", tree]], [
        ["update-index", "-z", "--index-info"],
        records.join(""),
      ]] as const
    ) {
      const { code, stderr } = await index.run(args, { input });
      if (code !== 0) throw new Error(stderr.trim());
    }
    return { head, tree: (await index.writeTree())! };
  }));
}

/** Goes back from `tip` through the commits that the agent may have made, and gives those at which that ends. */
async function commitsBelowOwn(root: string, tip: string, { start, since }: Beginning): Promise<string[]> {
  const seconds = Math.floor((since ?? 0) / 1000);
  const range = ["--ignore-missing", tip, "--not", ...start?.head ? [start.head] : []];
  const log = async (...args: readonly string[]): Promise<string[]> =>
    (await git(root, ["log", "--no-show-signature", ...args, "--"])).split("\n").filter(Boolean);
  const [unpublished, reflog] = await Promise.all([
    log("--format=%H %ct", ...range, "--remotes", "FETCH_HEAD"),
    // It has the commits that the agent has pushed already.
    since === undefined ? [] : log("-g", `--since=@${seconds - 1}`, "--format=%H %gs", "HEAD").catch(() => []),
  ]);
  const own = new Set([
    ...unpublished.filter((line) => Number(line.split(" ")[1]) >= seconds),
    ...reflog.filter((line) => MAKES_A_COMMIT.test(line)),
  ].map((line) => line.split(" ")[0]));
  if (!own.has(tip)) return [tip];

  const parents = new Map((await log("--format=%H %P", ...range)).map((line) => {
    const [commit, ...rest] = line.trim().split(" ");
    return [commit, rest];
  }));
  const [reached, bases] = [new Set([tip]), [] as string[]];
  for (const commit of reached) {
    if (!own.has(commit) || !parents.has(commit)) bases.push(commit);
    else for (const parent of parents.get(commit)!) reached.add(parent);
  }
  if (bases.length < 2) return bases;
  return (await tryGit(root, ["merge-base", "--independent", ...bases]))?.split("\n").slice(0, MOST_BASES) ?? [];
}
