// Decides a tool call in the resident worker, with the same engine as the command hook.
import { combine } from "../../../core/decision.ts";
import { type Context, LeftToHook } from "../../../gate.ts";
import { route } from "../../../engine/run.ts";
import { settle, waiversFor } from "../../../engine/settle.ts";
import { HOOKS } from "../../hook_table.ts";
import { type Launch, launchContext } from "../../launch.ts";
import { toOutput } from "../../shared/output.ts";
import type { CallPayload } from "./protocol.ts";

export interface EarlyAnswer {
  /** What the command hook would print. */
  readonly output: string;
  readonly context: Context;
}

/** Throws `LeftToHook` unless the call passes in silence, or needs only the user's confirmation. */
export async function decideEarly(payload: CallPayload, launch: Launch): Promise<EarlyAnswer> {
  const name = HOOKS[launch.hook].event;
  const event = launch.host.toEvent(name, { ...payload }, launch);
  const context = await launchContext(event, launch, { resident: true });
  const decisions = await route({ event, handTo: () => Promise.reject(new LeftToHook()) }, context);
  const { kind, notice } = combine(decisions);
  if (notice || context.store.problems.size > 0) throw new LeftToHook();
  if (kind === "none") return { output: "", context };
  // An override is spent once, so only where the answer is sure to reach the host.
  if (kind !== "confirm" || !payload.permission_mode || (await waiversFor(event, context)).length > 0) {
    throw new LeftToHook();
  }
  return { output: toOutput(name, await settle(decisions, event, context), event), context };
}
