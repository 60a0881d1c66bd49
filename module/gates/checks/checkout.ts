// A scratch checkout, for content that the work tree does not hold. It lies in the temporary directory: under the git
// dir, tools would skip its files or take the work tree's settings from above it. A shell makes it, as hooks cannot.
import { worktreeId } from "../../policy/state.ts";
import type { RepositoryContext } from "../../gate.ts";
import { runProjectCommand } from "../../process/alias.ts";
import { readingEnvironment } from "../../git/objects.ts";
import { git, splitNul, tryGit } from "../../git/run.ts";
import { type PathChange, pathChanges } from "../../git/snapshot.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { basename, dirname } from "../../core/paths.ts";
import { excerpt, shellQuote } from "../../core/text.ts";
import type { Site } from "./execute.ts";
import { lendIgnored, toolSetup } from "./ignored.ts";
import type { Target } from "./scope.ts";

const NAME = "harness-check";
const REMOVAL_MS = 60_000;
/** The checkout in use in each work tree, so that the next one can remove what a killed hook left. */
const IN_USE: MarkerKind<string> = { name: "checkout" };

/** A repository of its own, for tools that call git. It borrows the objects, and copies the refs. */
const CLONE = `set -e
GIT_DEFAULT_REF_FORMAT=files git init -q --template= --object-format="$(git rev-parse --show-object-format)" "$to"
common=$(git rev-parse --path-format=absolute --git-common-dir)
printf '%s\\n' "$common/objects" >"$to/.git/objects/info/alternates"
[ ! -d "$common/harness/objects" ] || printf '%s\\n' "$common/harness/objects" >>"$to/.git/objects/info/alternates"
[ ! -f "$common/shallow" ] || cp "$common/shallow" "$to/.git/"
git for-each-ref --format='%(objectname) %(refname)' refs/heads refs/remotes refs/tags >"$to/.git/packed-refs"
[ -z "$head" ] || echo "$head" >"$to/.git/HEAD"
GIT_INDEX_FILE=$to/.git/index git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false \\
  --work-tree="$to" read-tree --reset -u --no-recurse-submodules "$tree"`;

/** Path dependencies such as ../library must still resolve. */
const NEIGHBOURS = `set --
for each in "\${PWD%/*}"/*; do [ "$each" = "$PWD" ] || [ ! -e "$each" ] || set -- "$@" "$each"; [ $# -lt 500 ] || break; done
[ $# = 0 ] || ln -s "$@" "$to"`;

export interface Checkout extends Site, AsyncDisposable {
  /** The checked-out files that are no longer as they were. */
  changes(): Promise<PathChange[]>;
}

/** Hold it with `await using`, and under the work tree's lock on checks. */
export async function checkOut(target: Target, context: RepositoryContext): Promise<Checkout> {
  const { repository, store } = context;
  const id = worktreeId(repository);
  await remove(store.read(IN_USE, id)?.data);
  const make = `cd -P "$(mktemp -d "\${TMPDIR:-/tmp}/${NAME}.XXXXXXXX" || echo /dev/null)" && pwd`;
  const top = (await shell("/", make, {}, context)).trimEnd();
  store.write(IN_USE, id, { data: top });
  const dir = `${top}/${basename(repository.root)}`;

  async function dispose(): Promise<void> {
    await remove(top);
    store.remove(IN_USE, id);
  }

  async function changes(): Promise<PathChange[]> {
    const flags = ["--name-only", "-z", "--no-renames", "--ignore-submodules"];
    return splitNul(await git(dir, ["diff", ...flags, target.tree, "--"])).map((path) => ({ path, kind: "file" }));
  }

  try {
    await shell(repository.root, NEIGHBOURS, { to: top }, context);
    const setup = await fill({ ...target, from: repository.root, to: dir }, context);
    return { dir, setup, changes, [Symbol.asyncDispose]: dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

interface Copy extends Pick<Target, "tree" | "head"> {
  readonly from: string;
  readonly to: string;
}

/** Checks out one repository, then its submodules, and gives the setup that tools need there. */
async function fill({ from, to, tree, head }: Copy, context: RepositoryContext): Promise<string> {
  const [entries, status] = await Promise.all([
    pathChanges(from, undefined, tree),
    git(from, ["status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "-uall", "--ignore-submodules"]),
    shell(from, CLONE, { ...readingEnvironment(context.repository), to, tree, head: head ?? "" }, context),
  ]);
  const paths = entries.map(({ path }) => path);
  const ignored = splitNul(status).filter((record) => record.startsWith("!! ")).map((record) => record.slice(3));
  await shell(from, lendIgnored(ignored, paths), { to }, context);

  for (const { path } of entries.filter(({ kind }) => kind === "submodule")) {
    const source = `${from}/${path}`;
    // One that was never fetched is empty in the work tree too.
    if (await tryGit(source, ["rev-parse", "--show-toplevel"]) !== source) continue;
    const commit = await git(from, ["rev-parse", `${tree}:${path}`]);
    await fill({ from: source, to: `${to}/${path}`, tree: commit, head: commit }, context);
  }
  return toolSetup(to, ignored, paths);
}

async function shell(
  dir: string,
  script: string,
  env: Readonly<Record<string, string>>,
  { deadline }: RepositoryContext,
): Promise<string> {
  const { code, output } = await runProjectCommand(dir, script, { deadline, env });
  if (code !== 0) throw new Error(`the scratch checkout failed: ${excerpt(output, 300) || "it ran out of time"}`);
  return output;
}

async function remove(top: string | undefined): Promise<void> {
  if (top === undefined || !basename(top).startsWith(`${NAME}.`)) return;
  // Neither command follows the links to the user's own folders. Some tools leave read-only ones behind.
  const name = shellQuote(basename(top));
  const script = `rm -rf ${name} || { find ${name} -type d -exec chmod u+rwx {} \\; ; rm -rf ${name}; }`;
  await runProjectCommand(dirname(top), script, { deadline: Date.now() + REMOVAL_MS });
}
