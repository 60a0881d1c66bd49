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
import { runPrepare } from "../../policy/tools.ts";
import { type CommandResult, exportLines, runProjectCommand } from "../../process/alias.ts";
import { runWithTools } from "../../process/command.ts";
import type { Site } from "./execute.ts";
import { copyIgnored, type Ignored } from "./ignored.ts";
import {
  type Call,
  mentionOf,
  NotIsolated,
  requireIsolated,
  requireNoOutsideTies,
  requireOwnEnvironment,
} from "./isolation.ts";
import type { Target } from "./scope.ts";

/** Ignored files that tools make again, or that only editors and agents read. */
const LEFT_OUT =
  /^(?:__pycache__|\.\w+_cache|\.(?:cache|turbo|gradle|tox|nox|eslintcache|claude|codex|idea|vscode)|coverage|target|\.?worktrees|.*\.(?:tsbuildinfo|pyc))$/;

/** Git lists a cache that has a .gitignore of its own by its entries. */
const IN_CACHE = /(?:^|\/)\.(?:\w+_cache|hypothesis|tox|nox)\//;

/** pnpm would install afresh in a new folder. Cargo goes by modification times, so it must not share its builds. */
const SETUP = `export pnpm_config_verify_deps_before_run=false
[ -z "\${CLAUDE_PROJECT_DIR-}" ] || CLAUDE_PROJECT_DIR=$harness_checkout
[ -z "\${CARGO_TARGET_DIR-}" ] || CARGO_TARGET_DIR=$CARGO_TARGET_DIR/harness`;

export interface Checkout extends Site, AsyncDisposable {
  /** The checked-out files that are no longer as they were. */
  changes(): Promise<PathChange[]>;
  /** The ignored paths that were too new to be copied, and that nothing has made again. */
  lacking(): Promise<string[]>;
}

/**
 * Hold it with `await using`, under the work tree's lock on checks. Throws `NotIsolated` when the project's tools would
 * reach out of a checkout, or need more than can be copied. `since` is set for content from before the agent's work, and
 * says when that began.
 */
export async function checkOut(target: Target, context: RepositoryContext, since?: number): Promise<Checkout> {
  const { repository, store, policy, deadline } = context;
  const { root } = repository;
  const worktree = worktreeId(repository);
  const remove = (): Promise<void> => removeCheckout(store, worktree);
  await remove();
  const name = `${CHECKOUT_PREFIX}${since === undefined ? "" : "earlier."}XXXXXXXX`;
  const make = `dir=$(mktemp -d "\${TMPDIR:-/tmp}/${name}") && cd -P "$dir" && pwd`;
  const folder = (await shell("/", make, context)).trimEnd();
  store.write(CHECKOUT, worktree, { data: folder });
  const to = `${folder}/${basename(root)}`;

  const env = { ...readingEnvironment(repository), scripts: import.meta.dirname!, root, to };
  const call: Call = (dir, ...commands) => shell(dir, scriptOf(commands), context, env);

  /** Looks at the environment that `activate` leaves in `dir`. If it fails there, no check will run either. */
  function requireEnvironment(dir: string, activate: string): Promise<void> {
    return requireOwnEnvironment({ root, to }, async (command) => {
      const { code, output, notStarted } = await runWithTools(dir, scriptOf([command]), { activate, env, deadline });
      return notStarted ? "" : outputOf({ code, output });
    });
  }

  async function modified(): Promise<string[]> {
    const options = ["-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"];
    const diff = [`--work-tree=${to}`, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules"];
    return splitNul(await git(root, [...options, ...diff], { env: { GIT_INDEX_FILE: `${to}.index` } }));
  }

  try {
    const moved = since !== undefined || policy.prepare ? await movedVariables(root, to, call) : "";
    const activate = moved + (policy.activate ?? "");
    await Promise.all([requireEnvironment(root, moved), requireNoOutsideTies(target, context, call)]);
    const ignored = await checkOutFiles({ ...target, from: root, to }, call);
    await requireIsolated({ dir: to, paths: ["./"], root }, call);
    const { tooNew, needsPrepare } = await copyIgnored(ignored, { to, since, call }, context);
    const setup = `harness_checkout=${shellQuote(to)}\n${SETUP}`;
    if (needsPrepare) {
      if (policy.activate) await requireEnvironment(to, activate);
      const failure = await runPrepare(to, context, { before: moved, setup });
      if (failure) throw new NotIsolated(`${failure.verdict.cause} there`);
      await requireIsolated({ dir: to, paths: ["./"], root }, call);
    }
    if (policy.activate) {
      const { notStarted } = await runWithTools(to, ":", { activate, deadline });
      if (notStarted) throw new NotIsolated(`${notStarted.cause} there`);
      await requireEnvironment(to, activate);
    }
    const lacking = async (): Promise<string[]> => {
      const present = new Set((await call(to, ["existing", ...tooNew])).split("\n"));
      return tooNew.filter((path) => !present.has(path));
    };
    // Git takes a file for changed from the start if it was committed with other line ends than its attributes ask for.
    const before = new Set(await modified());
    const changes = async (): Promise<PathChange[]> =>
      (await modified()).filter((path) => !before.has(path)).map((path) => ({ path, kind: "file" }));
    return { dir: to, before: moved, setup, changes, lacking, [Symbol.asyncDispose]: remove };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** Shell that points into the checkout each variable that points into the work tree, as an active `.venv` on PATH does. */
async function movedVariables(root: string, to: string, call: Call): Promise<string> {
  const names = (await call(root, ["variables_naming_root"])).split("\n").filter((name) =>
    !/^(?:|HOME|TMPDIR)$/.test(name)
  );
  return exportLines(
    await Promise.all(names.map(async (name) => {
      const value = (await call(root, ["printenv", name])).slice(0, -1);
      return [name, value.replace(new RegExp(mentionOf(root), "g"), (_, next) => to + next)] as const;
    })),
  );
}

function scriptOf(commands: readonly (readonly string[])[]): string {
  return ["set -e", '. "$scripts/checkout.sh"', ...commands.map((words) => words.map(shellQuote).join(" "))].join("\n");
}

interface Copy extends Pick<Target, "tree" | "head" | "branch"> {
  readonly from: string;
  readonly to: string;
}

/** Checks out one repository, then its submodules, and gives the ignored paths that should be copied too. */
async function checkOutFiles({ from, to, tree, head = "", branch = "HEAD" }: Copy, call: Call): Promise<Ignored[]> {
  const [entries, status] = await Promise.all([
    pathChanges(from, undefined, tree),
    readStatus(from, { ignored: true, ignoreSubmodules: "all" }),
    call(from, ["check_out", to, tree, head, branch]),
  ]);
  const files = new Set(entries.map(({ path }) => path));
  const taken = new Set([...files].flatMap(withFolders));
  const candidates = status.filter(({ kind, path }) =>
    kind === "ignored" && !LEFT_OUT.test(basename(path)) && !IN_CACHE.test(path) && !taken.has(path) &&
    !withFolders(path).some((each) => files.has(each))
  );
  const gitDirs = candidates.filter(({ isFolder }) => isFolder).map(({ path }) => `${path}/.git`);
  const repositories = new Set((await call(from, ["existing", ...gitDirs])).split("\n"));
  const ignored = candidates.filter(({ path }) => !repositories.has(`${path}/.git`))
    .map(({ path, isFolder }) => ({ path: `./${path}`, isFolder: Boolean(isFolder) }));

  for (const { path } of entries.filter(({ kind }) => kind === "submodule")) {
    const source = `${from}/${path}`;
    // One that was never fetched is empty in the work tree too.
    if (await tryGit(source, ["rev-parse", "--show-toplevel"]) !== source) continue;
    const commit = await git(from, ["rev-parse", `${tree}:${path}`]);
    const inner = await checkOutFiles({ from: source, to: `${to}/${path}`, tree: commit, head: commit }, call);
    for (const each of inner) ignored.push({ ...each, path: `./${path}${each.path.slice(1)}` });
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
  return outputOf(await runProjectCommand(dir, script, { deadline, env }));
}

function outputOf({ code, output }: Omit<CommandResult, "ms">): string {
  if (code !== 0) throw new Error(`the scratch checkout failed: ${excerpt(output, 300) || "it ran out of time"}`);
  return output;
}
