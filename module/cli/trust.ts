import { printable } from "../core/text.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";
import { loosenings, readPolicyFile, trustPolicy } from "../engine/policy.ts";
import { DEFAULT_POLICY } from "../gates/mod.ts";
import { describeChanges } from "../policy/keys.ts";
import { misplacedPolicies } from "../policy/misplaced.ts";
import { repositoryContext } from "./context.ts";
import { agrees, progress } from "./terminal.ts";

export const verb: Verb = {
  usage: ["[--yes]"],
  about:
    "Shows the commands that harness.yaml would run and all else that needs trust, and puts it in force in this clone.",
  examples: ["harness trust", "harness trust --yes"],
  options: { yes: { short: "y", help: "Do not ask" } },
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  const { repository, store, policyState } = context;
  const file = await readPolicyFile(repository);
  const misplaced = printable((await misplacedPolicies(context, call.cwd)).join("\n"));
  if (file.source === null && policyState.trustedSource === undefined) {
    throw new UsageError(
      `There is no harness.yaml in "${repository.root}". ${misplaced || "`harness init` writes one."}`,
    );
  }
  if (misplaced) progress(misplaced);
  const parsed = await file.parse();
  if (parsed.kind === "problems") {
    throw new UsageError(`harness.yaml has errors:\n${printable(parsed.problems.join("\n"))}`);
  }

  const changes = loosenings(policyState.trusted ?? DEFAULT_POLICY, parsed.policy);
  const shown = describeChanges(changes, {
    hasFile: file.source !== null,
    hasTrusted: policyState.trusted !== undefined,
  });
  (call.json ? progress : console.log)(shown);
  const trusted = changes.length === 0 || call.flag("yes") || agrees("Trust it?", true);
  if (trusted) {
    trustPolicy(repository, store, file.source, parsed.policy);
    await context.log({ gate: "policy", outcome: "trusted", detail: changes.join("; ") });
  }
  call.report({ trusted, changes }, trusted ? "Trusted. It is now in force in this clone." : "Not trusted.");
  return trusted ? EXIT.ok : EXIT.refused;
}
