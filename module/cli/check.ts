import { execute, type Result } from "../gates/checks/execute.ts";
import { accounts, withVerdict } from "../gates/checks/report.ts";
import { checkWorkTree, resultsFromHook } from "../gates/checks/typed_command.ts";
import { jobsFor } from "../gates/checks/scope.ts";
import { suggest } from "../core/nearest.ts";
import type { Check } from "../gates/checks/keys.ts";
import type { RepositoryContext } from "../gate.ts";
import { policyTrouble } from "../gates/trust/notices.ts";
import { git, splitNul } from "../git/run.ts";
import type { PathChange } from "../git/snapshot.ts";
import { ifExists } from "../marker/files.ts";
import { listSome, printable } from "../core/text.ts";
import { reportProblems, repositoryContext } from "./context.ts";
import { duration, paint, progress, table } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["[NAME] [--again]"],
  about: "Runs the project's checks on the work tree. What passes here is not run again for the same content in the\n" +
    "same environment. {files} stands for the uncommitted files, or for all when none of them matches.",
  examples: ["harness check", "harness check types --again"],
  options: { again: { help: "Also run what has already passed on this content" } },
  operands: [0, 1],
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  const checks = chosen(call.operands[0], context);
  const request = { name: call.operands[0], again: call.flag("again") };
  const results = await resultsFromHook(request, context) ??
    (canRecord(context) ? await checkWorkTree(request, context) : await runWithoutStore(checks, context));
  reportProblems(context.store);
  call.report({ checks: resultData(checks, results) }, resultText(checks, results));
  return exitCodeOf(results);
}

function chosen(name: string | undefined, context: RepositoryContext): readonly Check[] {
  const { checks } = context.policy;
  const trouble = policyTrouble(context);
  if (checks.length === 0) {
    const remedy = context.policyState.source === null ? "`harness init` finds them." : "Add `checks` to harness.yaml.";
    throw new UsageError(printable(trouble ?? `This project has no checks. ${remedy}`));
  }
  if (trouble) progress(printable(`harness: ${trouble}`));
  if (name === undefined) return checks;
  const found = checks.filter((check) => check.name === name);
  if (found.length > 0) return found;
  throw new UsageError(`Unknown check "${name}"; ${suggest(name, checks.map((check) => check.name))}`);
}

/** Codex's sandbox keeps the git dir read-only. */
function canRecord({ store }: RepositoryContext): boolean {
  return store.attempt("keep passes", () => {
    if (!store.isWritable()) throw new Error("this shell cannot write there");
    using _probe = store.scratch();
    return true;
  }) ?? false;
}

async function runWithoutStore(checks: readonly Check[], context: RepositoryContext): Promise<Result[]> {
  const { root } = context.repository;
  const all = splitNul(await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))
    .filter((path) => ifExists(() => Deno.lstatSync(`${root}/${path}`).isFile))
    .map((path): PathChange => ({ path, kind: "file" }));
  return await Promise.all(jobsFor(checks, all).map((job) => execute(job, { dir: root }, context)));
}

export function exitCodeOf(results: readonly Result[]): ExitCode {
  if (withVerdict("rejected", results).length > 0) return EXIT.refused;
  return withVerdict("could-not-run", results).length > 0 ? EXIT.couldNotRun : EXIT.ok;
}

export function resultData(checks: readonly Check[], results: readonly Result[]): object[] {
  return checks.map(({ name, run }) => {
    const result = results.find(({ job }) => job.check.name === name);
    if (!result) return { name, run, outcome: "not-needed" };
    const { verdict: { kind, ...details }, ms, output, log, rewritten } = result;
    return { name, run, outcome: kind, ...details, ms, output, log, rewritten };
  });
}

export function resultText(checks: readonly Check[], results: readonly Result[]): string {
  const rows = checks.map((
    { name },
  ) => [printable(name), ...cells(results.find(({ job }) => job.check.name === name))]);
  const troubled = [...withVerdict("rejected", results), ...withVerdict("could-not-run", results)];
  return [...troubled.map((result) => printable(accounts([result]))), table(rows)].join("\n\n");
}

function cells(result: Result | undefined): string[] {
  if (!result) return [paint("dim", "not needed"), "", "no file matches"];
  const time = duration(result.ms);
  switch (result.verdict.kind) {
    case "passed":
      return [
        paint("green", "passed"),
        time,
        result.rewritten ? printable(`but ${listSome(result.rewritten)} changed`) : "",
      ];
    case "reused":
      return [paint("green", "passed"), "", `earlier, on the same content, in ${time}`];
    case "rejected":
      return [paint("red", "failed"), time];
    case "could-not-run":
      return [paint("yellow", "could not run"), time];
  }
}
