import { hasWorkflows } from "../config/policy.ts";
import type { Decision } from "../decision.ts";
import type { Repository } from "../git/repository.ts";
import { guardLine } from "../guard/guard.ts";
import type { EventOf } from "../host/event.ts";
import { placeOf, pushes } from "../shell/place.ts";
import type { Invocation, Line } from "../shell/types.ts";
import { type Context, requireHook } from "./context.ts";
import { guardContext, readLine } from "./line.ts";
import { isForeign, type Run } from "./run.ts";
import { runStages, type Stage } from "./stages.ts";

/** The gates for a shell command, cheapest first. */
export async function onCommand(event: EventOf<"command">, run: Run): Promise<Decision[]> {
  const { context } = run;
  let line: Line = { invocations: [] };
  let foreign: readonly Repository[] = [];
  const stages: Stage[] = [
    async () => {
      line = await readLine(event, context);
      const places = await placesOf(line, context);
      foreign = [...places.values()].filter((repository) => isForeign(repository, context));
      if (!run.partial) return guardStage(line, run);
      // The first run has judged the whole line. What this repository's own policy adds holds for what runs in it.
      const own = line.invocations.filter((each) => places.has(each) && !isForeign(places.get(each)!, context));
      return context.policyState.source === null ? [] : guardStage({ invocations: own }, run);
    },
    async () =>
      hasWorkflows(context.policy) ? (await import("../workflow/edits.ts")).checkShellWrites(line, event, context) : [],
    async () => line.invocations.some(sendsContent) ? (await import("./outgoing.ts")).checkLine(line, run) : [],
    async () =>
      line.invocations.some(concernsReview) ? (await import("../review/commands.ts")).onReviewLine(line, context) : [],
    () => run.handOver(foreign),
    async () => {
      if (!line.invocations.some(({ program }) => program === "harness")) return [];
      requireHook(context);
      return (await import("../workflow/commands.ts")).runAgentCommands(line, event, context);
    },
  ];
  const decisions = await runStages(stages, run.waivers);
  if (context.policyState.status === "active" && context.policy.permissions.allow.length === 0) return decisions;
  return (await import("./policy_notes.ts")).withPolicyNotes(decisions, event, context);
}

async function guardStage(line: Line, { context, project }: Run): Promise<Decision[]> {
  const guarded = await guardLine(line, guardContext(context, project));
  if (context.policy.permissions.deny.length === 0) return [guarded];
  return [guarded, (await import("./permissions.ts")).checkDenied(line, context.policy.permissions.deny)];
}

function sendsContent(invocation: Invocation): boolean {
  const { git, program, remote } = invocation;
  return !remote && (program === "gh" || git?.command === "commit" || pushes(invocation));
}

function concernsReview({ git, program }: Invocation): boolean {
  return program === "harness" || git?.command === "merge" || git?.command === "commit-tree";
}

/** The most folders that one line may have looked up. */
const MOST_PLACES = 200;

/** The repository in which each invocation runs, for those that run in one. */
async function placesOf(line: Line, context: Context): Promise<Map<Invocation, Repository>> {
  const places = new Map<Invocation, Repository>();
  const dirs = new Set<string>();
  for (const invocation of line.invocations) {
    const dir = placeOf(invocation);
    if (invocation.remote || dir === undefined) continue;
    if (dirs.add(dir).size > MOST_PLACES) throw new Error(`the command runs in more than ${MOST_PLACES} folders`);
    const repository = await context.findRepository(dir);
    if (repository) places.set(invocation, repository);
  }
  return places;
}
