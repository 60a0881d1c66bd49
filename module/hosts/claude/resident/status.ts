// The status line's text. It is asked for every second, so it only reads the store.
import { hasWorkflows } from "../../../gates/workflow/resolve.ts";
import { inRepository } from "../../../gate.ts";
import { openContext } from "../../../engine/context.ts";
import type { StatusQuestion } from "./protocol.ts";
import { callerOf, type Launch } from "../../launch.ts";
import { workInProgress } from "../../../marker/progress.ts";
import { excerpt, listSome } from "../../../core/text.ts";

/** Undefined when there is nothing to show. */
export async function statusText(
  { session, planMode, agents }: StatusQuestion,
  launch: Launch,
): Promise<string | undefined> {
  const context = await openContext({ ...callerOf(launch), session, call: "", resident: true }, launch);
  if (!inRepository(context)) return undefined;

  const { policy, store } = context;
  const run = hasWorkflows(policy)
    ? (await import("../../../gates/workflow/status.ts")).describeStoredRun(context)
    : undefined;
  const gatesAtStop = run?.workflow !== undefined || policy.checks.some((check) => check.on.includes("stop"));
  const personas = Object.values(policy.personas).map(({ agent }) => agent);
  const ours = new Set(agents.filter((type) => type.startsWith("harness:") || personas.includes(type)));
  const parts = [
    run?.workflow && `workflow ${run.workflow}`,
    run?.current && `gate ${run.current}`,
    ...workInProgress(store, session),
    ours.size > 0 && `${listSome([...ours])} at work…`,
    planMode && gatesAtStop && "gates rest in plan mode",
  ];
  return parts.flatMap((part) => part ? excerpt(part) : []).join(" · ") || undefined;
}
