// Turns the gates' objections into one answer: it applies the user's approval, asks or refuses, and logs the result.
import { combine, type Decision, isObjection, type Objection, REPLY } from "../core/decision.ts";
import type { Event, EventOf } from "../core/event.ts";
import { digest, excerpt } from "../core/text.ts";
import type { Context } from "../gate.ts";
import {
  beginApprovedCall,
  type Grant,
  grantsCovering,
  hasOpenOffer,
  makeOffer,
  openGrants,
  type Refusal,
  spendApproval,
  targetsOf,
} from "../marker/approvals.ts";
import { maskSecrets } from "../scan/mask.ts";
import { maskedStart } from "./log.ts";

/** Something that the user can say yes to. */
export interface Attempt {
  /** A hash that tells it from every other attempt. Undefined for an event that cannot be overridden, such as a stop. */
  readonly key?: string;
  /** What a person would call it. It may hold secrets. */
  readonly summary: string;
  readonly canAsk: boolean;
  /** Set for a prompt, whose refusal the user reads and not the agent. */
  readonly byUser?: boolean;
}

async function attemptOf(event: Event): Promise<Attempt> {
  const { canAsk } = event;
  switch (event.kind) {
    case "command":
    case "permission":
      return { key: await digest("command", event.cwd, event.command), summary: event.command, canAsk };
    case "edit": {
      const key = await digest("edit", ...event.paths, JSON.stringify(event.input));
      return { key, summary: `edit ${event.paths.join(", ")}`, canAsk };
    }
    case "read":
      return { key: await digest("read", event.path), summary: `read ${event.path}`, canAsk };
    case "prompt":
      return { key: await digest("prompt", event.text), summary: "a prompt", canAsk: false, byUser: true };
    default:
      return { summary: "", canAsk };
  }
}

/** The user's overrides that wait, and the hash by which they would know this very call. */
export interface Overrides {
  readonly key?: string;
  readonly grants: readonly Grant[];
}

export async function overridesFor(event: Event, { store }: Context): Promise<Overrides> {
  const { key } = await attemptOf(event);
  return { key, grants: key ? openGrants(store) : [] };
}

/** The rules that the user has overridden, for this call or for one that it may be another spelling of. */
export async function waiversFor(event: Event, context: Context): Promise<readonly string[]> {
  return (await overridesFor(event, context)).grants.flatMap(({ rules }) => rules);
}

/** Whether this permission request comes from a question of Harness's own, which only the user may answer. */
export async function isAskedAbout(event: EventOf<"permission">, { store }: Context): Promise<boolean> {
  return hasOpenOffer(store, (await attemptOf(event)).key!);
}

/** One decision for a host's event to which at least one gate objects. */
export async function settle(decisions: readonly Decision[], event: Event, context: Context): Promise<Decision> {
  return await settleAttempt(decisions, await attemptOf(event), context);
}

export async function settleAttempt(
  decisions: readonly Decision[],
  attempt: Attempt,
  context: Context,
): Promise<Decision> {
  const { store } = context;
  const { key } = attempt;
  const summary = excerpt(maskedStart(attempt.summary), 200);
  const objections = decisions.filter(isObjection);
  const refusal = refusalOf(objections);
  const log = (outcome: "refused" | "asked" | "overridden", { rule, reason }: Objection): Promise<void> =>
    context.log({ gate: rule.split(".")[0], outcome, name: rule, detail: summary || reason });
  const refuses = ({ kind }: Decision): boolean => kind === "deny" || kind === "confirm" && !attempt.canAsk;

  const grants = key ? openGrants(store) : [];
  const approved: readonly Decision[] = objections.filter((each) => grantsCovering(grants, each, key).length > 0);
  let decision = combine(decisions.filter((each) => !approved.includes(each)));
  if (approved.length > 0 && !refuses(decision)) {
    const used = new Set(objections.flatMap((each) => grantsCovering(grants, each, key)));
    if (![...used].every((grant) => spendApproval(store, grant.key))) decision = combine(decisions);
    else for (const each of approved.filter(isObjection)) await log("overridden", each);
  }
  if (context.call !== "" && !refuses(decision)) {
    const how = isObjection(decision) ? "question" : "override";
    store.attempt("note an approval", () => beginApprovedCall(store, context, { ...refusal, how }));
  }
  if (!isObjection(decision) || decision.rule === REPLY) return decision;

  await log(refuses(decision) ? "refused" : "asked", decision);
  const offer = { ...refusal, summary, byUser: attempt.byUser, asked: !refuses(decision), sessions: [context.session] };
  const code = key && !decision.final &&
    store.attempt("offer an override", () => makeOffer(store, key, { kind: "call", key, ...offer }));
  const told = { ...decision, reason: maskSecrets(decision.reason), next: maskSecrets(decision.next) };
  if (!refuses(decision)) return told;
  const lead = attempt.byUser
    ? "To send it as it is, first type or run"
    : context.session === ""
    ? "To go ahead anyway, run"
    : "If the user wants it anyway, as a prompt or in a terminal they can run";
  return { ...told, kind: "deny", next: code ? `${told.next}\n${lead}: harness override ${code}` : told.next };
}

function refusalOf(objections: readonly Objection[]): Refusal {
  const content = [...new Set(objections.flatMap((each) => each.content ?? []))];
  return {
    rules: [...new Set(objections.map(({ rule }) => rule))],
    ...content.length > 0 && { content },
    targets: objections.flatMap((each) => targetsOf(each) ?? []),
  };
}
