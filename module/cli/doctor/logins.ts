// Whether the programs that review and workflows call are there and logged in. Neither is asked to use the network.
import type { Policy } from "../../policy/policy.ts";
import { findProgram, type HostPlace } from "../../hosts/shared/places.ts";
import { run } from "../../process/run.ts";
import { diagnoseLogin } from "../../hosts/codex/login.ts";
import { resolveWorkflow } from "../../gates/workflow/resolve.ts";
import { type Diagnosis, failed, ok, warning } from "../../core/diagnosis.ts";

export async function diagnoseLogins(policy: Policy, hosts: readonly HostPlace[]): Promise<Diagnosis[]> {
  const members = Object.keys(policy.workflows).flatMap((name) => resolveWorkflow(policy, name).gates).flatMap((gate) =>
    gate.members
  );
  const reviewers = [...members, ...policy.review ? [policy.review] : []].map(({ reviewer }) => reviewer);
  const inUse = reviewers.length > 0 ? hosts.filter(({ obstacle }) => !obstacle) : [];
  const needsCodex = reviewers.includes("codex") || inUse.some(({ host }) => !host.spawnsAgents);
  const hasOtherReviewer = !reviewers.includes("codex") && inUse.some(({ host }) => host.spawnsAgents);
  const needsGh = policy.review?.on.includes("merge") ||
    Object.values(policy.workflows).some(({ entry }) => entry.require_ticket);
  return await Promise.all([...needsCodex ? [codexLogin(hasOtherReviewer)] : [], ...needsGh ? [ghLogin()] : []]);
}

/** Beside a host with reviewers of its own, Codex reviews only its own sessions, and one that is logged out has none. */
async function codexLogin(hasOtherReviewer: boolean): Promise<Diagnosis> {
  const found = await diagnoseLogin();
  return found.state === "failed" && hasOtherReviewer
    ? warning(`${found.subject}, which matters only in Codex and for \`harness review\` in a terminal`, found.remedy)
    : found;
}

async function ghLogin(): Promise<Diagnosis> {
  const program = findProgram("gh");
  if (!program) return failed("the policy needs gh, and it is not on PATH", "Install the GitHub CLI.");
  return (await run([program, "auth", "token"])).code === 0
    ? ok("gh is logged in")
    : failed("gh is not logged in", "Run `gh auth login`.");
}
