// Runs each check that `init` found once, and settles from the result whether and when it is to run.
import { listSome, printable } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { execute, type Result } from "../../gates/checks/execute.ts";
import { jobsFor } from "../../gates/checks/scope.ts";
import { pathChanges, snapshotWorkTree } from "../../git/snapshot.ts";
import { ifExists } from "../../marker/files.ts";
import { type PrepareFailure, prepareWorkTree } from "../../policy/tools.ts";
import { duration, progress } from "../terminal.ts";
import { Backup, type Damage } from "./backup.ts";
import type { Findings, FoundCheck } from "./detect.ts";

/** A check that passes within this time also runs at the end of each turn. */
const QUICK_MS = 10_000;
/** The same for a check of `{files}`, which gets all files here and later only those that changed. */
const QUICK_ON_ALL_FILES_MS = 30_000;
/** One that takes longer than this waits for the push. */
const SLOW_MS = 60_000;
/** How long one check may take here, and the most that a policy allows. */
const LIMIT_SECONDS = 600;
const MOST_SECONDS = 1500;
const DEFAULT_SECONDS = 300;

/** What pre-commit and prek print when they cannot fetch or install a hook. */
const NO_HOOKS = /^An unexpected error has occurred|^error: Failed to (?:init|install|clone)/m;

export interface Trial {
  /** The findings, as the runs have changed them. */
  readonly findings: Findings;
  /** Those of the checks that stay. */
  readonly results: readonly Result[];
  /** What else the user should know. */
  readonly notes: readonly string[];
}

interface Run extends Damage {
  readonly result: Result;
}

/** `context` has the policy that `findings` make. The checks run one at a time, so that each one's time and changes are its own. */
export async function tryChecks(findings: Findings, context: RepositoryContext): Promise<Trial> {
  const aside = context.store.filePath(`init/${Date.now()}`);
  const { runs, unprepared } = await runAll(context, aside);
  const omissions = [...findings.omissions];
  const notes = unprepared ? [`${unprepared.verdict.cause}:\n${unprepared.output.replace(/^/gm, "  ")}`] : [];
  // Then the fault is this machine's, and says nothing of any one check.
  const lacksTools = unprepared !== undefined || [...runs.values()].every(({ result }) => isMissing(result));
  const checks = findings.checks.flatMap((check) => {
    const run = runs.get(check.name);
    const why = run && whyUnfit(run, lacksTools);
    if (why) omissions.push(`the check "${check.name}" (${check.run}): ${why}`);
    else if (run?.added.length) {
      notes.push(`The check "${check.name}" writes ${listSome(run.added)}. Add that to .gitignore.`);
    }
    const settled = run ? timed(check, run.result) : check;
    if (!why && settled.on[0] !== check.on[0]) {
      notes.push(`The check "${check.name}" is slow, so it waits for the push.`);
    }
    return why ? [] : [settled];
  });
  if (ifExists(() => Deno.statSync(aside))) {
    notes.push(`Your files are as they were. What was written while the checks ran is in ${aside}.`);
  }
  const results = checks.flatMap(({ name }) => runs.get(name)?.result ?? []);
  return { findings: { ...findings, checks, omissions }, results, notes };
}

async function runAll(
  context: RepositoryContext,
  aside: string,
): Promise<{ runs: Map<string, Run>; unprepared?: PrepareFailure }> {
  const { repository: { root }, store, policy } = context;
  const runs = new Map<string, Run>();
  if (policy.checks.length === 0 && !policy.prepare) return { runs };
  const unprepared = await prepareWorkTree(context);
  const snapshot = await snapshotWorkTree(context);
  const checks = policy.checks.map((check) => ({ ...check, timeout: LIMIT_SECONDS }));
  const jobs = jobsFor(checks, await pathChanges(root, undefined, snapshot.tree));

  // If restoring fails, the copy is not removed.
  const scratch = store.scratch();
  const backup = await Backup.take(root, scratch.path);
  using _interrupts = onInterrupt(async () => {
    await backup.restore(`${aside}/interrupted`);
    scratch[Symbol.dispose]();
  });
  for (const [at, job] of jobs.entries()) {
    const { name } = job.check;
    progress(printable(`[${at + 1}/${jobs.length}] Running ${name}…`));
    // With a target, the check's `git add` or `git stash` does not reach the user's index.
    const result = await execute(job, { dir: root, target: { ...snapshot, jobs } }, {
      ...context,
      progress: undefined,
    });
    runs.set(name, { result, ...await backup.restore(`${aside}/${at + 1}`) });
    const outcome = result.verdict.kind.replace("rejected", "failed").replaceAll("-", " ");
    progress(`      ${outcome}, ${duration(result.ms)}`);
  }
  scratch[Symbol.dispose]();
  return { runs, unprepared };
}

/** Until it is disposed of, a signal to end runs `tidy` first. */
function onInterrupt(tidy: () => Promise<void>): Disposable {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  let tidying: Promise<void> | undefined;
  const listener = (): void => void (tidying ??= tidy().finally(() => Deno.exit(130)));
  for (const signal of signals) Deno.addSignalListener(signal, listener);
  return { [Symbol.dispose]: () => signals.forEach((signal) => Deno.removeSignalListener(signal, listener)) };
}

function isMissing({ verdict, ms }: Result): boolean {
  return verdict.kind === "could-not-run" && ms < LIMIT_SECONDS * 1000;
}

/** A check that is only red stays: it is the team's, and Harness does not blame an agent for an old failure. */
function whyUnfit({ result, changed }: Run, lacksTools: boolean): string | undefined {
  if (changed.length > 0) return `it changed ${listSome(changed)}`;
  if (/^make.*Error 127$/m.test(result.output ?? "") && !lacksTools) return "it needs a program that is not installed";
  if (NO_HOOKS.test(result.output ?? "")) return "pre-commit could not install its hooks";
  return result.verdict.kind === "could-not-run" && !(lacksTools && isMissing(result))
    ? result.verdict.cause
    : undefined;
}

function timed(check: FoundCheck, { verdict, ms, job }: Result): FoundCheck {
  const seconds = Math.min(Math.ceil(ms * 3 / 60_000) * 60, MOST_SECONDS);
  const timeout = seconds > DEFAULT_SECONDS ? seconds : undefined;
  if (ms > SLOW_MS && !job.files) return { ...check, on: ["push"], timeout };
  // A red check may be quick only because it gave up early. One of {files} is red for some files, and serves for the rest.
  const hasRun = verdict.kind === "passed" || job.files && verdict.kind === "rejected";
  const isQuick = hasRun && ms <= (job.files ? QUICK_ON_ALL_FILES_MS : QUICK_MS);
  return { ...check, on: isQuick ? [...check.on, "stop"] : check.on, timeout };
}
