import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import { snapshotWorkTree } from "../../git/snapshot.ts";
import { needsOf } from "./run.ts";
import { targetsOf } from "./targets.ts";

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
  const needs = now ? (await Promise.all(targets.map((target) => needsOf(target, now, context)))).flat() : [];
  const blind = outgoing.some((each) => each.kind === "push" && each.updates === undefined);
  return context.policy.checks.map((check) => {
    const own = needs.filter(({ job }) => job.check === check);
    const due = own.some(({ pass }) => !pass) || (blind && check.on.includes("push"));
    return { name: check.name, state: due ? "due" : own.length > 0 ? "passed" : "not-needed" };
  });
}
