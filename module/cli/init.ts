import { parsePolicy, trustPolicy } from "../engine/policy.ts";
import { misplacedPolicies } from "../policy/misplaced.ts";
import { same } from "../policy/changes.ts";
import { type Policy, POLICY_FILE } from "../policy/policy.ts";
import type { RepositoryContext } from "../gate.ts";
import type { Result } from "../gates/checks/execute.ts";
import { formatEdited } from "../gates/format/format.ts";
import { resultData, resultText } from "./check.ts";
import { detect, type Findings } from "./init/detect.ts";
import { installGitHooks } from "./init/git_hooks.ts";
import { policyText } from "./init/policy_text.ts";
import { tryChecks } from "./init/trial.ts";
import { printable, shellQuote } from "../core/text.ts";
import { ifExists } from "../marker/files.ts";
import { isWithin, relative } from "../core/paths.ts";
import { repositoryContext } from "./context.ts";
import { agrees, progress, table } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["[--yes] [--git-hooks]", "--dry-run"],
  about: "Finds the project's checks and formatters, in its git hooks, CI, Makefile and scripts. It shows them,\n" +
    "runs each check once, writes harness.yaml and trusts this clone. It never overwrites a file.",
  examples: ["harness init", "harness init --dry-run", "harness init --yes --git-hooks"],
  options: {
    "yes": { short: "y", help: "Do not ask" },
    "git-hooks": { help: "Also run the gates as git's own hooks, beside any that exist" },
    "dry-run": { help: "Print the file; run and write nothing" },
  },
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  const { root, gitDir } = context.repository;
  if (root === gitDir) throw new UsageError(`"${root}" is a bare repository. Run this in a clone with a work tree.`);
  for (const each of await misplacedPolicies(context, call.cwd)) progress(printable(each));
  const path = `${root}/${POLICY_FILE}`;
  const exists = ifExists(() => Deno.lstatSync(path)) !== undefined;
  if (exists && !call.flag("git-hooks") && !call.flag("dry-run")) {
    throw new UsageError(`"${path}" already exists, and stays as it is. \`harness trust\` puts it in force.`);
  }

  let findings = exists && !call.flag("dry-run") ? undefined : await detect(root);
  if (findings && call.flag("dry-run")) {
    for (const line of leftOut(findings.omissions)) progress(printable(line));
    call.report({ written: false, ...findings, text: policyText(findings) }, policyText(findings).trimEnd());
    return EXIT.ok;
  }

  const lines: string[] = [];
  let trial = {};
  if (findings) {
    (call.json ? progress : console.log)(printable(summary(findings)));
    if (!call.flag("yes") && !agrees(`Run each check now, write ${POLICY_FILE}, and trust it in this clone?`, true)) {
      call.report({ written: false, ...findings }, "Nothing was written.");
      return EXIT.refused;
    }
    const policy = policyOf(policyText(findings));
    const { findings: tried, results, notes } = await tryChecks(findings, { ...context, policy });
    const kept = policy.checks.filter(({ name }) => tried.checks.some((check) => check.name === name));
    await write(policyText(tried), context);
    if (kept.length > 0) lines.push(resultText(kept, results), "");
    const news = [...leftOut(tried.omissions.slice(findings.omissions.length)), ...notes, ...verdicts(tried, results)];
    lines.push(...news.map(printable));
    [findings, trial] = [tried, { results: resultData(kept, results), notes }];
    lines.push(`Wrote and trusted ${POLICY_FILE}. Commit it; in other clones, \`harness trust\` puts it in force.`);
  } else if (context.policyState.status !== "active") {
    lines.push(`${POLICY_FILE} stays as it is, and is not yet in force: run \`harness trust\`.`);
  }
  const gitHooks = call.flag("git-hooks") ? await installGitHooks(context) : [];
  const shown = gitHooks.map((hook) => isWithin(root, hook) ? relative(root, hook) : hook);
  if (shown.length > 0) lines.push(`Git runs the gates too, through ${shown.join(", ")}.`);
  call.report({ written: findings !== undefined, ...findings, ...trial, gitHooks }, lines.join("\n"));
  return EXIT.ok;
}

function leftOut(omissions: readonly string[]): string[] {
  return omissions.map((omission) => `Left out ${omission}.`);
}

/** All that a yes lets run. */
function summary({ activate, prepare, checks, format, omissions }: Findings): string {
  const rows = [
    ["once", "prepare", prepare],
    ["before each", "activate", activate],
    ...format.map(({ run }) => ["after an edit", "format", run]),
    ...checks.map(({ on, name, run, dir, env = {} }) => {
      const variables = Object.entries(env).map(([key, value]) => `${key}=${shellQuote(value)} `).join("");
      return [`before a ${on[0]}`, name, `${variables}${run}${dir ? `  (in ${dir})` : ""}`];
    }),
  ].flatMap(([when = "", name = "", run]) =>
    run?.split("\n").map((line, at) => at === 0 ? [when, name, line] : ["", "", line]) ?? []
  );
  return [
    rows.length > 0 ? `Harness will run:\n${table(rows, "  ")}` : "Found no check and no formatter.",
    "It will also ask for an independent review before each push and pull request.",
    ...leftOut(omissions),
    "",
  ].join("\n");
}

function verdicts({ checks }: Findings, results: readonly Result[]): string[] {
  const red = results.filter(({ verdict }) => verdict.kind !== "passed").map(({ job }) => job.check.name);
  const quick = checks.filter(({ on }) => on.includes("stop")).map(({ name }) => name);
  return [
    ...red.length > 0
      ? [`Red before any change: ${red.join(", ")}. A commit or a push that meets such a failure asks you.`]
      : [],
    ...quick.length > 0 ? [`Quick enough to run at the end of each turn too: ${quick.join(", ")}.`] : [],
  ];
}

function policyOf(text: string): Policy {
  const parsed = parsePolicy(text);
  if (parsed.kind === "problems") throw new Error(`Cannot write ${POLICY_FILE}: ${parsed.problems.join("; ")}`);
  return parsed.policy;
}

/** The project's own formatter lays the file out, or its check of the format would be red from the first commit. */
async function write(text: string, context: RepositoryContext): Promise<void> {
  const { repository, store } = context;
  const path = `${repository.root}/${POLICY_FILE}`;
  const policy = policyOf(text);
  Deno.writeTextFileSync(path, text, { createNew: true });
  await formatEdited([path], { ...context, policy: { ...policy, prepare: undefined } });
  const formatted = Deno.readTextFileSync(path);
  const parsed = parsePolicy(formatted);
  const isSame = parsed.kind !== "problems" && same(parsed.policy, policy);
  if (!isSame) Deno.writeTextFileSync(path, text);
  trustPolicy(repository, store, isSame ? formatted : text, policy);
  await context.log({ gate: "policy", outcome: "trusted", detail: "harness init" });
}
