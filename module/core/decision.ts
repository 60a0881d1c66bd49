/** Why a gate objects, and what to do about it. */
export interface Objection {
  /** `confirm` asks the user, or becomes a denial that the user can override where nobody can be asked. */
  readonly kind: "confirm" | "deny";
  /** Such as "git.reset-hard". The part before the dot is the family. */
  readonly rule: string;
  /** The cause, as one sentence without its full stop. */
  readonly reason: string;
  /** The agent's next step, in whole sentences; it may run over several lines. */
  readonly next: string;
  /** Set when `next` already names the user's way out, so that no override code is offered. */
  readonly final?: boolean;
  /** The trees and commits that it is about. The engine fills this in, so that a yes covers no other content. */
  readonly content?: readonly string[];
  /** Hashes of what it is about, which stay the same however the call is spelt. Without them a yes covers only the very call. */
  readonly targets?: readonly string[];
}

/** What the gates make of an event. */
export type Decision =
  & (
    | { readonly kind: "none" }
    /** No objection, and something that the agent should know. */
    | { readonly kind: "context"; readonly text: string }
    | Objection
    /** Answers a permission request for the user. Never a mere pass. */
    | { readonly kind: "approve" }
    /** Starts a subagent with these in place of the main agent's. */
    | { readonly kind: "brief"; readonly prompt: string; readonly model?: string; readonly effort?: string }
  )
  & {
    /** Shown to the user, not to the agent. */
    readonly notice?: string;
    /** The gate's results as plain JSON, under a key of its own, for a command that reports them, such as `harness ci`. */
    readonly details?: Readonly<Record<string, unknown>>;
  };

/** Stands in place of a rule when a prompt is stopped only because Harness answers it. */
export const REPLY = "reply";

export const NONE: Decision = { kind: "none" };

const WEIGHT: Readonly<Record<Decision["kind"], number>> = {
  none: 0,
  context: 1,
  approve: 2,
  brief: 2,
  confirm: 3,
  deny: 4,
};

export function isObjection<T extends Decision>(decision: T): decision is T & Objection {
  return decision.kind === "confirm" || decision.kind === "deny";
}

/**
 * One decision for several gates. The strictest wins, and nothing that the others had to say is lost: a user who
 * confirms has seen every question, and context rides along with a refusal.
 */
export function combine(decisions: readonly Decision[]): Decision {
  const strictest = decisions.reduce((a, b) => WEIGHT[b.kind] > WEIGHT[a.kind] ? b : a, NONE);
  const notice = decisions.flatMap((each) => each.notice ?? []).join("\n");
  const texts = decisions.flatMap((each) => each.kind === "context" ? each.text : []);
  let result = strictest;
  if (strictest.kind === "context") result = { kind: "context", text: texts.join("\n\n") };
  if (isObjection(strictest)) {
    const others = decisions.filter(isObjection).filter((each) => each !== strictest);
    const also = others.map((each) => `Also: ${each.reason} (rule ${each.rule}). ${each.next}`);
    const next = [strictest.next, ...also, ...texts].join("\n");
    const all = [strictest, ...others];
    const targets = all.every((each) => each.targets) ? all.flatMap((each) => each.targets!) : undefined;
    result = {
      ...strictest,
      next,
      ...strictest.targets && { targets },
      ...others.some((each) => each.final) && { final: true },
    };
  }
  const details = decisions.flatMap((each) => each.details ?? []);
  return { ...result, ...notice && { notice }, ...details.length > 0 && { details: Object.assign({}, ...details) } };
}

/** An objection in the product's voice. */
export function describe(objection: Objection): string {
  const rule = objection.rule === REPLY ? "" : ` (rule ${objection.rule})`;
  return `harness: ${objection.reason}${rule}.\n${objection.next}`.trimEnd();
}
