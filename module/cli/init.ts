import { parsePolicy, trustPolicy } from "../engine/policy.ts";
import { misplacedPolicies } from "../policy/misplaced.ts";
import { POLICY_FILE } from "../policy/policy.ts";
import type { RepositoryContext } from "../gate.ts";
import { detect, type Findings } from "./init/detect.ts";
import { installGitHooks } from "./init/git_hooks.ts";
import { policyText } from "./init/policy_text.ts";
import { ifExists } from "../marker/files.ts";
import { isWithin, relative } from "../core/paths.ts";
import { repositoryContext } from "./context.ts";
import { agrees, printable, progress, table } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["[--yes] [--git-hooks]", "--dry-run"],
  about: "Finds the project's checks and formatters, shows them, writes them to harness.yaml and trusts this clone.\n" +
    "It never overwrites a file.",
  examples: ["harness init", "harness init --dry-run", "harness init --yes --git-hooks"],
  options: {
    "yes": { short: "y", help: "Do not ask" },
    "git-hooks": { help: "Also run the gates as git's own hooks, beside any that exist" },
    "dry-run": { help: "Print the file, and write nothing" },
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

  const findings = exists && !call.flag("dry-run") ? undefined : await detect(root);
  if (findings && call.flag("dry-run")) {
    for (const omission of findings.omissions) progress(printable(`Left out ${omission}.`));
    call.report({ written: false, ...findings, text: policyText(findings) }, policyText(findings).trimEnd());
    return EXIT.ok;
  }

  const lines: string[] = [];
  if (findings) {
    (call.json ? progress : console.log)(printable(summary(findings)));
    if (!call.flag("yes") && !agrees(`Write ${POLICY_FILE}, and let these commands run in this clone?`, true)) {
      call.report({ written: false, ...findings }, "Nothing was written.");
      return EXIT.refused;
    }
    await write(policyText(findings), context);
    lines.push(`Wrote and trusted ${POLICY_FILE}. Commit it; in other clones, \`harness trust\` puts it in force.`);
    if (findings.checks.length > 0) lines.push("Run `harness check` to see the checks pass.");
  } else if (context.policyState.status !== "active") {
    lines.push(`${POLICY_FILE} stays as it is, and is not yet in force: run \`harness trust\`.`);
  }
  const gitHooks = call.flag("git-hooks") ? await installGitHooks(context) : [];
  const shown = gitHooks.map((hook) => isWithin(root, hook) ? relative(root, hook) : hook);
  if (shown.length > 0) lines.push(`Git runs the gates too, through ${shown.join(", ")}.`);
  call.report({ written: findings !== undefined, ...findings, gitHooks }, lines.join("\n"));
  return EXIT.ok;
}

function summary({ checks, format, omissions }: Findings): string {
  const rows = [
    ...format.map(({ run }) => ["after an edit", "format", run]),
    ...checks.map(({ on, name, run }) => [`before a ${on}`, name, run]),
  ];
  return [
    rows.length > 0 ? `Harness will run:\n${table(rows, "  ")}` : "Found no check and no formatter.",
    "It will also ask for an independent review before each push and pull request.",
    ...omissions.map((omission) => `Left out ${omission}.`),
    "",
  ].join("\n");
}

async function write(text: string, context: RepositoryContext): Promise<void> {
  const parsed = parsePolicy(text);
  if (parsed.kind === "problems") throw new Error(`Cannot write ${POLICY_FILE}: ${parsed.problems.join("; ")}`);
  Deno.writeTextFileSync(`${context.repository.root}/${POLICY_FILE}`, text, { createNew: true });
  trustPolicy(context.repository, context.store, text, parsed.policy);
  await context.log({ gate: "policy", outcome: "trusted", detail: "harness init" });
}
