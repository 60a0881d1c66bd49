import { hasWorkflows, POLICY_FILE } from "../config/policy.ts";
import type { Decision } from "../decision.ts";
import type { Repository } from "../git/repository.ts";
import { guardEdit } from "../guard/edit.ts";
import type { EventOf } from "../host/event.ts";
import { isWithin } from "../paths.ts";
import { type Context, inRepository } from "./context.ts";
import { guardPlaces } from "./guard_places.ts";
import { placeFiles, type Places } from "./places.ts";
import type { Run } from "./run.ts";
import { runStages, type Stage } from "./stages.ts";

/** The gates for an edit tool. */
export async function onEdit(event: EventOf<"edit">, run: Run): Promise<Decision[]> {
  const { own, foreign } = await placeFiles(event.paths, run);
  // A work tree's policy file is judged by the state of that work tree's policy.
  const policyFiles = [...own.map(({ context }) => context.repository), ...foreign].map(policyFileOf);
  const guarded = event.paths.filter((path) => !policyFiles.includes(path));
  const stages: Stage[] = [() => run.partial ? [] : guardEdit(guarded, guardPlaces(run.context, run.project))];

  for (const { context, paths } of [...own, ...inSubmodules(event.paths, foreign, run.context)]) {
    const others = paths.filter((path) => path !== policyFileOf(context.repository));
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

function policyFileOf({ root }: Repository): string {
  return `${root}/${POLICY_FILE}`;
}

/** A submodule has its own policy, and is still part of the project around it. */
function inSubmodules(edited: readonly string[], foreign: readonly Repository[], context: Context): Places["own"] {
  if (!inRepository(context)) return [];
  const submodules = foreign.filter(({ commonDir }) => isWithin(`${context.repository.gitDir}/modules`, commonDir));
  const paths = edited.filter((path) => submodules.some(({ root }) => isWithin(root, path)));
  return paths.length > 0 ? [{ context, paths }] : [];
}
