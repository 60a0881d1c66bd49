// Takes one event through the list of gates.
import { type Decision, isObjection, type Objection } from "../core/decision.ts";
import { messageOf, withoutColour } from "../core/text.ts";
import { type Context, type Gate, type GateEvent, isOutgoing, LeftToHook } from "../gate.ts";
import { GATES } from "../gates/mod.ts";

/** Whether the user has let this objection pass. It is asked only once a gate denies. */
export type IsApproved = (objection: Objection) => boolean | Promise<boolean>;

/** An event, and the work tree whose policy judges it. */
export type Placed = readonly [event: GateEvent, context: Context];

/** At these events a failure must refuse. At any other, a refusal could strand the user or loop. */
const FAILS_CLOSED = /^(?:command|harness-command|edit|commit|commit-message|push|disclosure)$/;

export function failure(error: unknown): Objection {
  return {
    kind: "deny",
    rule: "harness.error",
    reason: `could not check this: ${withoutColour(messageOf(error)).replace(/\.$/, "")}`,
    next: "Try once more. If it fails again, tell the user: `harness doctor` looks for the cause, and " +
      "`npx -y deno task setup` in a clone of Harness repairs the install.",
  };
}

/**
 * Each gate judges all of `events` before the next gate sees any. The walk ends at a denial that the user has not
 * approved, or when a gate takes over a subagent. A question does not end it, since a yes would let the call past the
 * gates behind. Nor does it wait for a gate that works alongside the rest, until it ends.
 */
export async function walk(events: readonly Placed[], isApproved?: IsApproved): Promise<Decision[]> {
  const decisions: Decision[] = [];
  const alongside: { readonly at: number; readonly judging: ReturnType<typeof judge> }[] = [];
  for (const gate of GATES) {
    const concerned = events.filter((placed) => gate.concerns(...placed));
    if (concerned.length === 0) continue;
    const judging = judge(gate, concerned, decisions, isApproved);
    if (concerned.every((placed) => gate.alongside?.(...placed))) {
      alongside.unshift({ at: decisions.length, judging });
      // A failure is thrown below.
      judging.catch(() => {});
      continue;
    }
    const { results, settled } = await judging;
    decisions.push(...results);
    if (settled) break;
  }
  for (const { at, judging } of alongside) decisions.splice(at, 0, ...(await judging).results);
  return decisions;
}

/** Takes `events` through one gate, up to one that ends the walk. */
async function judge(
  gate: Gate,
  events: readonly Placed[],
  earlier: readonly Decision[],
  isApproved?: IsApproved,
): Promise<{ results: Decision[]; settled: boolean }> {
  const results: Decision[] = [];
  for (const [event, context] of events) {
    const decide = async (): Promise<Decision[]> =>
      (await gate.load()).decide(event, context, [...earlier, ...results]);
    const own = await withContent(await (FAILS_CLOSED.test(event.kind) ? failClosed(decide) : decide()), event);
    results.push(...own);
    if (await isSettled(own, isApproved)) return { results, settled: true };
  }
  return { results, settled: false };
}

/** Runs `steps` in order, as `walk` runs gates. A step that throws denies. */
export async function inOrder(
  steps: readonly (() => Promise<Decision[]>)[],
  isApproved: IsApproved,
): Promise<Decision[]> {
  const decisions: Decision[] = [];
  for (const step of steps) {
    const results = await failClosed(step);
    decisions.push(...results);
    if (await isSettled(results, isApproved)) break;
  }
  return decisions;
}

async function withContent(results: Decision[], event: GateEvent): Promise<Decision[]> {
  if (!isOutgoing(event) || !results.some(isObjection)) return results;
  const content = await (await import("../git/content.ts")).treesOf(event.outgoing);
  return results.map((each) => isObjection(each) ? { ...each, content } : each);
}

function failClosed(work: () => Promise<Decision[]>): Promise<Decision[]> {
  return work().catch((error) => error instanceof LeftToHook ? Promise.reject(error) : [failure(error)]);
}

async function isSettled(results: readonly Decision[], isApproved?: IsApproved): Promise<boolean> {
  for (const denial of results.filter(isObjection).filter(({ kind }) => kind === "deny")) {
    if (!await isApproved?.(denial)) return true;
  }
  return results.some(({ kind }) => kind === "brief");
}
