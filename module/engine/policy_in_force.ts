import type { Caller, Context } from "../gate.ts";
import type { Policy } from "../policy/policy.ts";
import { loadPolicy, NO_POLICY, type PolicyFreshness } from "../policy/state.ts";

/** The work tree's policy, under the organisation's. Every hook loads this file, so it imports no schema. */
export async function policyInForce(
  context: Caller & Pick<Context, "repository" | "store" | "policyKeys">,
  freshness: PolicyFreshness,
): Promise<Pick<Context, "policy" | "policyState">> {
  const policyState = context.repository ? await loadPolicy(context.repository, context.store, freshness) : NO_POLICY;
  return { policyState, policy: await withOrganisation(policyState.policy, context) };
}

/** `policy` under the caller's organisation's, if there is one. */
export async function withOrganisation(policy: Policy, { organisationPolicy }: Caller): Promise<Policy> {
  if (!organisationPolicy) return policy;
  const { underOrganisation } = await import("../policy/tighten.ts");
  return underOrganisation(JSON.parse(Deno.readTextFileSync(organisationPolicy)), policy);
}
