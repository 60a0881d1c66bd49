// Runs a policy's `prepare`, which installs the project's tools in a fresh work tree.
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import { dirname } from "../core/paths.ts";
import { digest, shellQuote } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { readWorkFile } from "../git/worktree.ts";
import type { Store } from "../marker/store.ts";
import { runProjectCommand } from "../process/alias.ts";
import { runWithTools, UNATTENDED } from "../process/command.ts";
import { worktreeId } from "./state.ts";

const LIMIT_MS = 15 * 60_000;
/** What a hook keeps of its time, to answer. */
const MARGIN_MS = 5000;

/** What this needs of a gate's context. */
export interface ProjectTools {
  readonly repository: Repository;
  readonly store: Store;
  readonly policy: { readonly activate?: string; readonly prepare?: string };
  readonly deadline: number;
  readonly progress?: (text: string) => void;
}

export interface PrepareFailure {
  readonly verdict: CouldNotRun;
  /** The end of its output, masked. */
  readonly output: string;
}

/**
 * The file that holds a hash of the `prepare` that last succeeded. It lies in the work tree's own git dir, so it goes
 * with the work tree, and a new one of the same name starts afresh. That is outside a hook's grant, so a shell writes it.
 */
function stampOf({ gitDir }: Repository): string {
  return `${gitDir}/harness/prepared`;
}

export async function isPrepared({ repository, policy: { prepare } }: ProjectTools): Promise<boolean> {
  return prepare === undefined || await readWorkFile("/", stampOf(repository)) === await digest(prepare);
}

/** Runs `prepare` in the work tree, unless the same text has succeeded there. Whoever comes meanwhile waits. */
export async function prepareWorkTree(context: ProjectTools): Promise<PrepareFailure | undefined> {
  const { repository, store, policy, deadline } = context;
  if (await isPrepared(context)) return undefined;
  return await store.exclusively(`prepare-${worktreeId(repository)}`, async () => {
    if (await isPrepared(context)) return undefined;
    const stamp = stampOf(repository);
    const write = (text: string): Promise<unknown> =>
      runProjectCommand("/", `mkdir -p ${shellQuote(dirname(stamp))}; printf %s ${text} >${shellQuote(stamp)}`, {
        deadline,
      });
    // A run that fails may have undone an earlier text's work.
    await write("unfinished");
    const failure = await runPrepare(repository.root, context);
    if (!failure) await write(await digest(policy.prepare!));
    return failure;
  });
}

/** Runs `prepare` in the work tree or checkout at `root`. `before` runs ahead of `activate`, and `setup` after it. */
export async function runPrepare(
  root: string,
  context: ProjectTools,
  { before = "", setup = "" } = {},
): Promise<PrepareFailure | undefined> {
  const { activate, prepare } = context.policy;
  context.progress?.("Running prepare…");
  const options = { setup, env: UNATTENDED, deadline: Math.min(Date.now() + LIMIT_MS, context.deadline - MARGIN_MS) };
  const script = `set -e\n${(await import("../process/script.ts")).withExits(prepare ?? "")}`;
  // An `activate` that does nothing still gets `prepare` the same shell, in which `source` works.
  let result = await runWithTools(root, script, { ...options, activate: before + (activate ?? ":") });
  // `activate` may need what `prepare` makes, such as a virtual environment.
  if (result.notStarted) result = await runWithTools(root, script, { ...options, activate: `${before}:` });
  if (result.code === 0) return undefined;

  const { endOf, maskOutput } = await import("../scan/output.ts");
  const cause = `\`prepare\` ${result.code === undefined ? "ran out of time" : `failed with exit code ${result.code}`}`;
  return {
    verdict: couldNotRun(
      cause,
      "Mend the cause, or ask the user to correct it in harness.yaml. The next try runs it again.",
    ),
    output: endOf(await maskOutput(context.repository.root, result.output), 1500),
  };
}
