// A tool call through the command hook's own engine, as far as the worker may take it.
import { combine } from "../decision.ts";
import { type Context, LeftToHook } from "../engine/context.ts";
import { onDone } from "../engine/on_done.ts";
import { onTool } from "../engine/on_tool.ts";
import { launchContext, route } from "../engine/run.ts";
import { settle, waiversFor } from "../engine/settle.ts";
import { HOOKS } from "../host/hook_table.ts";
import type { Launch } from "../host/launch.ts";
import { toOutput } from "../host/output.ts";
import { toEvent } from "../host/payload.ts";
import type { CallPayload } from "./protocol.ts";

export interface Judgement {
  /** What the command hook would print. */
  readonly output: string;
  readonly context: Context;
}

/** Throws `LeftToHook` unless the call passes in silence, or needs only the user's confirmation. */
export async function judge(payload: CallPayload, launch: Launch): Promise<Judgement> {
  const name = HOOKS[launch.hook].event;
  const event = toEvent(name, payload, launch);
  // The payload is only for a hand-over, which the worker never makes.
  const arrival = { event, payload: "", launch, resident: true };
  const context = await launchContext(arrival);
  const decisions = await route(arrival, context, name === "PreToolUse" ? onTool : onDone);
  const { kind, notice } = combine(decisions);
  if (notice || context.store.problems.size > 0) throw new LeftToHook();
  if (kind === "none") return { output: "", context };
  // An override is spent once, so only where the answer is sure to reach the host.
  if (kind !== "confirm" || !payload.permission_mode || (await waiversFor(event, context)).length > 0) {
    throw new LeftToHook();
  }
  return { output: toOutput(name, await settle(decisions, event, context), event), context };
}
