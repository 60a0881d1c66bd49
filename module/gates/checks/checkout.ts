// A scratch checkout, for content that the work tree does not hold. It lies in the temporary directory: under the git
// dir, tools would skip its files or take the work tree's settings from above it. A shell makes it, as hooks cannot.
import { basename } from "../../core/paths.ts";
import { excerpt, shellQuote } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { readingEnvironment } from "../../git/objects.ts";
import { git, splitNul, tryGit } from "../../git/run.ts";
import { type PathChange, pathChanges } from "../../git/snapshot.ts";
import { readStatus } from "../../git/status.ts";
import { CHECKOUT, CHECKOUT_PREFIX, removeCheckout } from "../../marker/checkouts.ts";
import { worktreeId } from "../../policy/state.ts";
import { runProjectCommand } from "../../process/alias.ts";
import type { Site } from "./execute.ts";
import { type Call, NotIsolated, requireIsolated, requireNoOutsideTies } from "./isolation.ts";
import type { Target } from "./scope.ts";

/** The most that is copied of the ignored files. */
const MOST_FILES = 100_000;
const MOST_KILOBYTES = 1024 * 1024;

/** Ignored files that tools make again, or that only editors and agents read. */
const LEFT_OUT =
  /^(?:__pycache__|\.\w+_cache|\.(?:cache|turbo|gradle|tox|nox|eslintcache|claude|codex|idea|vscode)|coverage|target|\.?worktrees|.*\.(?:tsbuildinfo|pyc))$/;

/** pnpm would install afresh in a new folder. Cargo goes by modification times, so it must not share its builds. */
const SETUP = `export pnpm_config_verify_deps_before_run=false
[ -z "\${CLAUDE_PROJECT_DIR-}" ] || CLAUDE_PROJECT_DIR=$PWD
[ -z "\${CARGO_TARGET_DIR-}" ] || CARGO_TARGET_DIR=$CARGO_TARGET_DIR/harness`;

export interface Checkout extends Site, AsyncDisposable {
  /** The checked-out files that are no longer as they were. */
  changes(): Promise<PathChange[]>;
}

/**
 * Hold it with `await using`, under the work tree's lock on checks. Throws `NotIsolated` when the project's tools would
 * reach out of a checkout, or need more than can be copied.
 */
export async function checkOut(target: Target, context: RepositoryContext): Promise<Checkout> {
  const { repository, store } = context;
  const { root } = repository;
  const worktree = worktreeId(repository);
  const remove = (): Promise<void> => removeCheckout(store, worktree);
  await remove();
  const make = `dir=$(mktemp -d "\${TMPDIR:-/tmp}/${CHECKOUT_PREFIX}XXXXXXXX") && cd -P "$dir" && pwd`;
  const folder = (await shell("/", make, context)).trimEnd();
  store.write(CHECKOUT, worktree, { data: folder });
  const to = `${folder}/${basename(root)}`;

  const env = { ...readingEnvironment(repository), scripts: import.meta.dirname!, root, to };
  const call: Call = (dir, ...commands) => {
    const lines = commands.map((words) => words.map(shellQuote).join(" "));
    return shell(dir, ["set -e", '. "$scripts/checkout.sh"', ...lines].join("\n"), context, env);
  };

  async function modified(): Promise<string[]> {
    const options = ["-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"];
    const diff = [`--work-tree=${to}`, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules"];
    return splitNul(await git(root, [...options, ...diff], { env: { GIT_INDEX_FILE: `${to}.index` } }));
  }

  try {
    await requireNoOutsideTies(target, root, call);
    const ignored = await checkOutFiles({ ...target, from: root, to }, call);
    const paths = ignored.map((path) => `./${path}`);
    if (await call(root, ["exceeds", `${MOST_FILES}`, `${MOST_KILOBYTES}`, ...paths]) === "yes\n") {
      throw new NotIsolated("the ignored files are too much to copy (over 1 GB or 100,000 files)");
    }
    await requireIsolated({ dir: root, paths, root }, call);
    await requireIsolated({ dir: to, paths: ["./"], root }, call);
    const byFolder = Map.groupBy(paths, (path) => path.slice(0, path.lastIndexOf("/")));
    await call(root, ...[...byFolder].map(([into, group]) => ["copy", into, ...group]));
    // Git takes a file for changed from the start if it was committed with other line ends than its attributes ask for.
    const before = new Set(await modified());
    const changes = async (): Promise<PathChange[]> =>
      (await modified()).filter((path) => !before.has(path)).map((path) => ({ path, kind: "file" }));
    return { dir: to, setup: SETUP, changes, [Symbol.asyncDispose]: remove };
  } catch (error) {
    await remove();
    throw error;
  }
}

interface Copy extends Pick<Target, "tree" | "head" | "branch"> {
  readonly from: string;
  readonly to: string;
}

/** Checks out one repository, then its submodules, and gives the ignored paths that should be copied too. */
async function checkOutFiles({ from, to, tree, head = "", branch = "HEAD" }: Copy, call: Call): Promise<string[]> {
  const [entries, status] = await Promise.all([
    pathChanges(from, undefined, tree),
    readStatus(from, { ignored: true, ignoreSubmodules: "all" }),
    call(from, ["check_out", to, tree, head, branch]),
  ]);
  const files = new Set(entries.map(({ path }) => path));
  const taken = new Set([...files].flatMap(withFolders));
  const candidates = status.filter(({ kind, path }) =>
    kind === "ignored" && !LEFT_OUT.test(basename(path)) && !taken.has(path) &&
    !withFolders(path).some((each) => files.has(each))
  );
  const gitDirs = candidates.filter(({ isFolder }) => isFolder).map(({ path }) => `${path}/.git`);
  const repositories = new Set((await call(from, ["existing", ...gitDirs])).split("\n"));
  const ignored = candidates.map(({ path }) => path).filter((path) => !repositories.has(`${path}/.git`));

  for (const { path } of entries.filter(({ kind }) => kind === "submodule")) {
    const source = `${from}/${path}`;
    // One that was never fetched is empty in the work tree too.
    if (await tryGit(source, ["rev-parse", "--show-toplevel"]) !== source) continue;
    const commit = await git(from, ["rev-parse", `${tree}:${path}`]);
    const inner = await checkOutFiles({ from: source, to: `${to}/${path}`, tree: commit, head: commit }, call);
    for (const each of inner) ignored.push(`${path}/${each}`);
  }
  return ignored;
}

/** A path and the folders above it. */
function withFolders(path: string): string[] {
  const slash = path.lastIndexOf("/");
  return slash < 0 ? [path] : [...withFolders(path.slice(0, slash)), path];
}

async function shell(
  dir: string,
  script: string,
  { deadline }: RepositoryContext,
  env?: Readonly<Record<string, string>>,
): Promise<string> {
  const { code, output } = await runProjectCommand(dir, script, { deadline, env });
  if (code !== 0) throw new Error(`the scratch checkout failed: ${excerpt(output, 300) || "it ran out of time"}`);
  return output;
}
