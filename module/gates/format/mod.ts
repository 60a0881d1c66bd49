// Runs the project's formatters after an edit.
import type { Decision } from "../../core/decision.ts";
import { type Context, type GateEvent, type GateModule, inRepository } from "../../gate.ts";
import { formatEdited } from "./format.ts";

export const keys: GateModule["keys"] = () => import("./keys.ts");
export const diagnose: GateModule["diagnose"] = async (context) => (await import("./diagnose.ts")).diagnose(context);

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  return event.kind === "edit-done" && inRepository(context) ? [await formatEdited(event.paths, context)] : [];
}
