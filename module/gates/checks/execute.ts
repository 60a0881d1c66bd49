import type { RepositoryContext } from "../../gate.ts";
import { worktreeId } from "../../policy/state.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { digest } from "../../core/text.ts";
import { recordFailedFiles } from "../../marker/failed_files.ts";
import { missingProgram, runOnFiles, UNATTENDED } from "../../process/command.ts";
import { wrapGit } from "./git_wrapper.ts";
import { diffKey } from "./passes.ts";
import { activateFor, type Job, type Target } from "./scope.ts";

/** What a hook keeps of its time, to look at the files again and to answer. */
const MARGIN_MS = 5000;

/** Set for a check to the clone's git dir, so that Harness does not start itself again from inside one. */
export const INSIDE_CHECK = "HARNESS_CHECKING";

const NO_INDEX = couldNotRun("git could not be given an index of the content", "Its output has git's own error.");

export type Verdict =
  | { readonly kind: "passed" }
  | { readonly kind: "reused" }
  | { readonly kind: "rejected"; readonly code: number }
  /** With `agentCanMend`, the remedy is the agent's to apply, so the user is not asked. */
  | CouldNotRun & { readonly agentCanMend?: boolean };

/** Whether a failure was there before the agent's work. An unknown one counts as the agent's. */
export type Blame =
  | { readonly kind: "old" }
  /** `lines` are those that an earlier failure lacked. There are none when the check passed before. */
  | { readonly kind: "new"; readonly lines: readonly string[] }
  | { readonly kind: "unknown"; readonly why?: string };

export interface Result {
  readonly job: Job;
  readonly verdict: Verdict;
  /** How long it ran, or for a reused pass how long that run took. */
  readonly ms: number;
  /** The useful end of its output, unless it passed. */
  readonly output?: string;
  readonly wholeOutput?: string;
  /** The path of the full log. */
  readonly log?: string;
  /** The files that it covers, and in which the work tree differs from the content under check. */
  readonly differing?: readonly string[];
  /** Why it ran in the work tree although files differ there. */
  readonly noCheckout?: string;
  /** When it passed and has called git, the HEAD and index that it saw. */
  readonly diff?: string;
  /** The checked files that were different when it ended, so that its exit code says nothing of them. */
  readonly rewritten?: readonly string[];
  readonly blame?: Blame;
  /** When it failed before its last command: a job that goes on past the failure. */
  readonly rest?: Job;
  /** Where going on may be unsafe: the commands that never ran on this tree. */
  readonly unrun?: { readonly commands: readonly string[]; readonly tree?: string };
}

/** Where checks run: the work tree or a scratch checkout. */
export interface Site {
  readonly dir: string;
  /** A script that runs ahead of `activate`. */
  readonly before?: string;
  /** A script that runs before each check. */
  readonly setup?: string;
  /** The content that git shows there. Without it, git is left as it is. */
  readonly target?: Target;
  /** Set for content from before the agent's work. Such a run leaves no log. */
  readonly isEarlier?: boolean;
}

/** Runs one check, and keeps no pass. */
export async function execute(job: Job, site: Site, context: RepositoryContext): Promise<Result> {
  const { name, run, dir, timeout } = job.check;
  const { repository, store, policy } = context;
  const limit = Date.now() + timeout * 1000;
  const deadline = Math.min(limit, context.deadline - MARGIN_MS);
  const env = { ...UNATTENDED, ...job.check.env, [INSIDE_CHECK]: repository.commonDir };
  // Left alone, the shell would answer for the last line only.
  const hasLines = run.trim().includes("\n");
  const strict = hasLines ? (await import("../../process/script.ts")).withExits(run) : run;
  const steps = hasLines || run.includes("&&") ? await import("./steps.ts") : undefined;
  const script = (hasLines ? "set -e; " : "") + (steps?.withMarks(strict) ?? strict);
  const { dir: root, target, before = "" } = site;
  const activate = before + (activateFor(job.check, policy) ?? "");
  const view = target &&
    { root, tree: target.tree, head: job.head ?? target.head ?? "", branch: target.branch ?? "HEAD" };
  using git = view && wrapGit(view, store);
  const setup = [site.setup, git?.setup].filter(Boolean).join("\n");
  context.progress?.(`Running ${name}…`);
  const options = { files: job.files, activate, dir, setup, deadline, env };
  const { code, output, ms, notStarted } = await runOnFiles(root, script, options);
  const gitState = git?.state();
  if (code === 0 && gitState !== "failed") {
    return {
      job,
      verdict: { kind: "passed" },
      ms,
      diff: gitState === "used" ? diffKey(view!.head, view!.tree) : undefined,
    };
  }

  const { endOf, maskOutput } = await import("../../scan/output.ts");
  // Paths in the output should lead to the files that can be edited.
  const text = await maskOutput(
    repository.root,
    (steps?.withoutMarks(output) ?? output).replaceAll(site.dir, repository.root),
  );
  const file = `checks/${worktreeId(repository)}/${name.replace(/\W+/g, "-")}-${(await digest(name)).slice(0, 6)}.log`;
  const log = site.isEarlier
    ? undefined
    : store.attempt("keep a check's output", () => store.writeFile(file, `${text}\n`));
  const ended = code === undefined ? outOfTime(timeout, deadline < limit) : failure(code, text);
  const verdict = notStarted ?? (gitState === "failed" ? NO_INDEX : ended);
  if (verdict.kind === "rejected" && !site.isEarlier) recordFailedFiles(store, text, job.files ?? target?.commitPaths);
  const { commands = [], rest } = verdict.kind === "rejected" && steps?.leftOut(job, output) || {};
  const unrun = commands.length > 0 && !rest ? { commands, tree: target?.tree } : undefined;
  return { job, verdict, ms, output: endOf(text, 2500), wholeOutput: text, log, rest, unrun };
}

function outOfTime(timeout: number, early: boolean): Verdict {
  return {
    kind: "could-not-run",
    cause: early ? "the hook ran out of time" : `it was ended at its time limit of ${timeout} s`,
    remedy: early
      ? "Run `harness check`; what passes there is not run again."
      : "If it hangs or watches for changes, mend that. If it is only slow, ask the user to raise its `timeout`.",
  };
}

function failure(code: number, output: string): Verdict {
  const program = missingProgram(code, output);
  if (program === undefined) return { kind: "rejected", code };
  return {
    kind: "could-not-run",
    cause: `"${program}" is not installed`,
    remedy: `Install the project's dependencies. If it is there but not on the host's PATH, ask the user to set ` +
      "`activate` in harness.yaml.",
  };
}
