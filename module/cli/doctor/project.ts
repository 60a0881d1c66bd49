// Whether the project's policy is in force, and all that it names exists.
import { readPolicyFile } from "../../engine/policy.ts";
import type { RepositoryContext } from "../../gate.ts";
import { GATES } from "../../gates/mod.ts";
import { policyTrouble } from "../../gates/trust/notices.ts";
import { lostGitHooks } from "../init/git_hooks.ts";
import type { HostPlace } from "../setup/places.ts";
import { type Diagnosis, failed, ok } from "../../core/diagnosis.ts";
import { diagnoseLogins } from "./logins.ts";

export async function diagnoseProject(context: RepositoryContext, hosts: readonly HostPlace[]): Promise<Diagnosis[]> {
  const { store, repository, policyState } = context;
  const trouble = policyTrouble(context);
  const remedy = policyState.status === "broken" ? "Mend those lines." : "Read it, then run `harness trust`.";
  const found = [
    trouble ? failed(trouble, remedy) : ok(
      policyState.source === null ? "no harness.yaml: the guard and the secret scan run" : "harness.yaml is in force",
    ),
  ];
  // A file that waits for trust is looked at too, so that one round of repairs is enough.
  const parsed = trouble ? await (await readPolicyFile(repository)).parse() : undefined;
  const policy = parsed?.kind === "policy" ? parsed.policy : context.policy;
  const named =
    (await Promise.all(GATES.map(async (gate) => await (await gate.load()).diagnose?.({ ...context, policy }) ?? [])))
      .flat();
  if (named.length === 0 && policyState.source !== null) named.push(ok("all that the policy names exists"));

  store.attempt("keep markers", () => store.scratch()[Symbol.dispose]());
  const unwritable = [...store.problems].map((problem) =>
    failed(problem, "Check that path's permissions and disk space.")
  );
  return [
    ...found,
    ...named,
    ...await diagnoseGitHooks(context),
    ...await diagnoseLogins(policy, hosts),
    ...unwritable,
  ];
}

async function diagnoseGitHooks(context: RepositoryContext): Promise<Diagnosis[]> {
  const lost = await lostGitHooks(context);
  if (!lost) return [];
  if (lost.length === 0) return [ok("git's own hooks run the gates")];
  return [failed(`git's hooks no longer start Harness: ${lost.join(", ")}`, "Run `harness init --git-hooks` again.")];
}
