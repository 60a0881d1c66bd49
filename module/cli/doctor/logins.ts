// Whether the programs that review and workflows call are there and logged in. Neither is asked to use the network.
import type { Policy } from "../../policy/policy.ts";
import { findProgram, type HostPlace, hostPlace } from "../setup/places.ts";
import { run } from "../../process/run.ts";
import { readUserFile } from "../setup/user_file.ts";
import { resolveWorkflow } from "../../gates/workflow/resolve.ts";
import { type Diagnosis, failed, ok, warning } from "../../core/diagnosis.ts";

export async function diagnoseLogins(policy: Policy, hosts: readonly HostPlace[]): Promise<Diagnosis[]> {
  const members = Object.keys(policy.workflows).flatMap((name) => resolveWorkflow(policy, name).gates).flatMap((gate) =>
    gate.members
  );
  const reviewers = [...members, ...policy.review ? [policy.review] : []].map(({ reviewer }) => reviewer);
  const needsCodex = reviewers.includes("codex") ||
    (reviewers.length > 0 && hosts.some(({ host }) => host === "codex"));
  const needsGh = policy.review?.on.includes("merge") ||
    Object.values(policy.workflows).some(({ entry }) => entry.require_ticket);
  return await Promise.all([...needsCodex ? [codexLogin()] : [], ...needsGh ? [ghLogin()] : []]);
}

async function codexLogin(): Promise<Diagnosis> {
  const program = findProgram("codex");
  if (!program) {
    return failed("the policy needs codex as a reviewer, and it is not on PATH", "Run `npm install -g @openai/codex`.");
  }
  if ((await run([program, "login", "status"])).code === 0) return ok("the Codex reviewer is logged in");
  const ownProvider = /^\s*model_provider\s*=\s*["'](?!openai["'])/m.test(
    readUserFile(`${hostPlace("codex").dir}/config.toml`) ?? "",
  );
  return ownProvider || Deno.env.has("CODEX_API_KEY")
    ? warning(
      "the Codex reviewer uses a provider or key whose login only a model call would prove",
      "Try `harness review`.",
    )
    : failed("the Codex reviewer is not logged in", "Run `codex login`.");
}

async function ghLogin(): Promise<Diagnosis> {
  const program = findProgram("gh");
  if (!program) return failed("the policy needs gh, and it is not on PATH", "Install the GitHub CLI.");
  return (await run([program, "auth", "token"])).code === 0
    ? ok("gh is logged in")
    : failed("gh is not logged in", "Run `gh auth login`.");
}
