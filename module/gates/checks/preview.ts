import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import { snapshotWorkTree } from "../../git/snapshot.ts";
import { isUnknownPush } from "./outgoing.ts";
import { planJobs } from "./run.ts";
import { pushChecks, targetsOf } from "./targets.ts";

export interface CheckPreview {
  readonly name: string;
  readonly state: "passed" | "due" | "not-needed";
}

/** Where each of the policy's checks stands for these commits and pushes. Nothing runs. */
export async function previewChecks(
  outgoing: readonly Outgoing[],
  context: RepositoryContext,
): Promise<CheckPreview[]> {
  const targets = (await Promise.all(outgoing.map((each) => targetsOf(each, context)))).flat()
    .filter(({ jobs }) => jobs.length > 0);
  const now = targets.length > 0 ? await snapshotWorkTree(context) : undefined;
  const plans = now ? (await Promise.all(targets.map((target) => planJobs(target, now, context)))).flat() : [];
  const unknown = outgoing.some(isUnknownPush) ? pushChecks(context) : [];
  return context.policy.checks.map((check) => {
    const own = plans.filter(({ job }) => job.check === check);
    const due = own.some(({ pass }) => !pass) || unknown.includes(check);
    return { name: check.name, state: due ? "due" : own.length > 0 ? "passed" : "not-needed" };
  });
}
