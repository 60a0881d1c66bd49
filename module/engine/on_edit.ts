import { hasWorkflows, POLICY_FILE } from "../config/policy.ts";
import type { Decision } from "../decision.ts";
import type { Repository } from "../git/repository.ts";
import { guardEdit } from "../guard/edit.ts";
import type { EventOf } from "../host/event.ts";
import { isWithin } from "../paths.ts";
import { inRepository } from "./context.ts";
import { guardPlaces } from "./guard_places.ts";
import { placeFiles } from "./places.ts";
import type { Run } from "./run.ts";
import { runStages, type Stage } from "./stages.ts";

/** The gates for an edit tool. */
export async function onEdit(event: EventOf<"edit">, run: Run): Promise<Decision[]> {
  const { own, foreign } = await placeFiles(event.paths, run);
  // A broken policy file never blocks its own repair. Whatever the repair loosens still waits for trust.
  const repairs = own.filter(({ context }) => context.policyState.status === "broken")
    .map(({ context }) => `${context.repository.root}/${POLICY_FILE}`);
  const guarded = event.paths.filter((path) => !repairs.includes(path));

  const stages: Stage[] = [
    () => run.partial ? [] : guardEdit(guarded, guardPlaces(run.context, run.project)),
  ];
  const { context: outer } = run;
  // A submodule has its own policy, and is still part of the project around it.
  const isSubmodule = ({ commonDir }: Repository): boolean =>
    commonDir.startsWith(`${outer.repository?.gitDir}/modules/`);
  const inner = event.paths.filter((path) => foreign.some((each) => isSubmodule(each) && isWithin(each.root, path)));
  for (
    const { context, paths } of inRepository(outer) && inner.length > 0
      ? [...own, { context: outer, paths: inner }]
      : own
  ) {
    const policyFile = `${context.repository.root}/${POLICY_FILE}`;
    const others = paths.filter((path) => path !== policyFile);
    if (others.length > 0 && hasWorkflows(context.policy)) {
      stages.push(async () => (await import("../workflow/edits.ts")).checkEdit(others, event, context));
    }
    if (others.length < paths.length) {
      stages.push(async () => (await import("./policy_edit.ts")).beforePolicyEdit(context));
    }
    if (context.policyState.status !== "active") {
      stages.push(async () => (await import("./policy_notes.ts")).tellOnce(context));
    }
  }
  return await runStages([...stages, () => run.handOver(foreign)], run.waivers);
}
