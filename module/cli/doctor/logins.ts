// Whether the programs that review and workflows call are there and logged in. Neither is asked to use the network.
import type { Policy } from "../../policy/policy.ts";
import { findProgram, type HostPlace } from "../../hosts/shared/places.ts";
import { run } from "../../process/run.ts";
import { diagnoseLogin } from "../../hosts/codex/login.ts";
import { resolveWorkflow } from "../../gates/workflow/resolve.ts";
import { type Diagnosis, failed, ok } from "../../core/diagnosis.ts";

export async function diagnoseLogins(policy: Policy, hosts: readonly HostPlace[]): Promise<Diagnosis[]> {
  const members = Object.keys(policy.workflows).flatMap((name) => resolveWorkflow(policy, name).gates).flatMap((gate) =>
    gate.members
  );
  const reviewers = [...members, ...policy.review ? [policy.review] : []].map(({ reviewer }) => reviewer);
  const needsCodex = reviewers.includes("codex") ||
    (reviewers.length > 0 && hosts.some(({ host, obstacle }) => !obstacle && !host.spawnsAgents));
  const needsGh = policy.review?.on.includes("merge") ||
    Object.values(policy.workflows).some(({ entry }) => entry.require_ticket);
  return await Promise.all([...needsCodex ? [diagnoseLogin()] : [], ...needsGh ? [ghLogin()] : []]);
}

async function ghLogin(): Promise<Diagnosis> {
  const program = findProgram("gh");
  if (!program) return failed("the policy needs gh, and it is not on PATH", "Install the GitHub CLI.");
  return (await run([program, "auth", "token"])).code === 0
    ? ok("gh is logged in")
    : failed("gh is not logged in", "Run `gh auth login`.");
}
