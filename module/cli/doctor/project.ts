// Whether the project's policy is in force, and all that it names exists.
import { readPolicyFile } from "../../engine/policy.ts";
import type { RepositoryContext } from "../../gate.ts";
import { GATES } from "../../gates/mod.ts";
import { lostGitHooks } from "../init/git_hooks.ts";
import type { HostPlace } from "../../hosts/shared/places.ts";
import { type Diagnosis, failed, ok } from "../../core/diagnosis.ts";
import { diagnoseLogins } from "./logins.ts";

export async function diagnoseProject(context: RepositoryContext, hosts: readonly HostPlace[]): Promise<Diagnosis[]> {
  const { store, repository, policyState } = context;
  // A file that waits for trust is looked at too, so that one round of repairs is enough.
  const parsed = policyState.status === "active" ? undefined : await (await readPolicyFile(repository)).parse();
  const policy = parsed?.kind === "policy" ? parsed.policy : context.policy;
  const found =
    (await Promise.all(GATES.map(async (gate) => await (await gate.load()).diagnose?.({ ...context, policy }) ?? [])))
      .flat();
  // The trust gate always reports, so a single finding means that no other gate missed anything.
  if (found.length === 1 && policyState.source !== null) found.push(ok("all that the policy names exists"));

  store.attempt("keep markers", () => store.locked(() => {}));
  const unwritable = [...store.problems].map((problem) =>
    failed(problem, "Check that path's permissions and disk space.")
  );
  return [
    ...found,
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
