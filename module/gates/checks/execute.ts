import type { RepositoryContext } from "../../gate.ts";
import { worktreeId } from "../../policy/state.ts";
import { digest } from "../../core/text.ts";
import { missingProgram, runOnFiles } from "../../process/command.ts";
import type { Job } from "./scope.ts";

/** What a hook keeps of its time, to look at the files again and to answer. */
const MARGIN_MS = 5000;

/** Set for a check to the clone's git dir, so that Harness does not start itself again from inside one. */
export const INSIDE_CHECK = "HARNESS_CHECKING";

export type Verdict =
  | { readonly kind: "passed" }
  | { readonly kind: "reused" }
  | { readonly kind: "rejected"; readonly code: number }
  | { readonly kind: "could-not-run"; readonly cause: string; readonly remedy: string };

export interface Result {
  readonly job: Job;
  readonly verdict: Verdict;
  /** How long it ran, or for a reused pass how long that run took. */
  readonly ms: number;
  /** The useful end of its output, unless it passed. */
  readonly output?: string;
  /** The path of the full log. */
  readonly log?: string;
  /** When it ran in a scratch checkout, the files that kept the work tree from standing in. */
  readonly differing?: readonly string[];
  /** The checked files that were different when it ended, so that its exit code says nothing of them. */
  readonly rewritten?: readonly string[];
}

/** Where checks run: the work tree or a scratch checkout. */
export interface Site {
  readonly dir: string;
  /** A script that runs before each check. */
  readonly setup?: string;
}

/** Runs one check, and keeps no pass. */
export async function execute(job: Job, site: Site, context: RepositoryContext): Promise<Result> {
  const { name, run, timeout } = job.check;
  const { repository, store } = context;
  const limit = Date.now() + timeout * 1000;
  const deadline = Math.min(limit, context.deadline - MARGIN_MS);
  const env = { CI: "true", NO_COLOR: "1", [INSIDE_CHECK]: repository.commonDir };
  // Left alone, the shell would answer for the last line only.
  const script = run.trim().includes("\n") ? `set -e; ${run}` : run;
  const command = site.setup ? `${site.setup}\n${script}` : script;
  context.progress?.(`Running ${name}…`);
  const { code, output, ms } = await runOnFiles(site.dir, command, { files: job.files, deadline, env });
  if (code === 0) return { job, verdict: { kind: "passed" }, ms };

  const { cleanOutput, endOf } = await import("../../scan/output.ts");
  // Paths in the output should lead to the files that can be edited.
  const text = cleanOutput(output.replaceAll(site.dir, repository.root));
  const file = `checks/${worktreeId(repository)}/${name.replace(/\W+/g, "-")}-${(await digest(name)).slice(0, 6)}.log`;
  const log = store.attempt("keep a check's output", () => store.writeFile(file, `${text}\n`));
  const verdict = code === undefined ? outOfTime(timeout, deadline < limit) : failure(code, text);
  return { job, verdict, ms, output: endOf(text, 2500), log };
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
    remedy: `Install the project's dependencies, or put "${program}" on the PATH that the host was started with.`,
  };
}
