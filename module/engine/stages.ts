import { type Decision, isObjection, type Objection } from "../decision.ts";
import { messageOf, withoutColour } from "../text.ts";
import { LeftToHook } from "./context.ts";

/** One gate's turn. */
export type Stage = () => Decision | readonly Decision[] | Promise<Decision | readonly Decision[]>;

/** The rules that the user has waived for this call. It is asked only once a gate objects. */
export type Waivers = () => Promise<readonly string[]>;

export function failure(error: unknown): Objection {
  return {
    kind: "deny",
    rule: "harness.error",
    reason: `could not check this: ${withoutColour(messageOf(error)).replace(/\.$/, "")}`,
    next: "Try once more. If it fails again, tell the user: `harness doctor` looks for the cause, and " +
      "`npx -y deno task setup` in a clone of Harness repairs the install.",
  };
}

export function isWaived(decision: Decision, waived: readonly string[]): boolean {
  return isObjection(decision) && !decision.final && waived.includes(decision.rule);
}

/**
 * Runs the stages in order, up to the first denial that stands. A question does not end them, since a yes would let the
 * call past the gates behind it. A stage that throws denies.
 */
export async function runStages(stages: readonly Stage[], waivers?: Waivers): Promise<Decision[]> {
  const decisions: Decision[] = [];
  for (const stage of stages) {
    let results: readonly Decision[];
    try {
      results = [await stage()].flat();
    } catch (error) {
      if (error instanceof LeftToHook) throw error;
      results = [failure(error)];
    }
    decisions.push(...results);
    const denials = results.filter(({ kind }) => kind === "deny");
    if (denials.length === 0) continue;
    const waived = await waivers?.() ?? [];
    if (!denials.every((denial) => isWaived(denial, waived))) break;
  }
  return decisions;
}
