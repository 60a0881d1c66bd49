// The policy that gates get. Every hook loads this file, so it imports no schema.
import type { Caller, Context } from "../gate.ts";
import { DEFAULT_POLICY, GATES } from "../gates/mod.ts";
import type { MarkerKind } from "../marker/marker.ts";
import type { Policy } from "../policy/policy.ts";
import { type Compiler, loadPolicy, type PolicyFreshness, worktreeId } from "../policy/state.ts";

/** A hash of the version and of the code that compiles a policy. `deno task generate` writes it. */
const COMPILER_HASH = "ee9d15da4b62aaf0ba2855bbd2226137";

/** The key of every compiled policy in a store. */
export const RELEASE = [COMPILER_HASH, ...GATES.map(({ name }) => name)].join(" ");

/** Caches a work tree's policy under the organisation's. `inputs` is all that it was worked out from. */
const COMBINED: MarkerKind<{ readonly inputs: string; readonly policy: Policy }> = { name: "organisation-policy" };

type PolicyContext = Caller & Pick<Context, "repository" | "store" | "policyKeys">;

/** The work tree's policy, under the organisation's. */
export async function policyInForce(
  context: PolicyContext,
  freshness: PolicyFreshness,
): Promise<Pick<Context, "policy" | "policyState">> {
  const compiler: Compiler = { release: RELEASE, defaults: DEFAULT_POLICY, keys: context.policyKeys };
  const policyState = await loadPolicy(context.repository, context.store, freshness, compiler);
  return { policyState, policy: await withOrganisation(policyState.policy, context) };
}

/** `own` under the policy of the caller's organisation, if there is one. */
export async function withOrganisation(own: Policy, context: PolicyContext): Promise<Policy> {
  const { organisationPolicy, repository, store } = context;
  if (!organisationPolicy) return own;
  const text = Deno.readTextFileSync(organisationPolicy);
  const inputs = JSON.stringify([RELEASE, text, own]);
  const subject = repository ? worktreeId(repository) : "none";
  const cached = store.read(COMBINED, subject)?.data;
  if (cached?.inputs === inputs) return cached.policy;
  const policy = (await import("../policy/judge.ts")).applyOrganisation(await context.policyKeys(), text, own);
  store.attempt(
    "save the compiled policy",
    () => store.isWritable() && store.write(COMBINED, subject, { data: { inputs, policy } }),
  );
  return policy;
}
