// From the gates' objections to what the agent is told: the user's overrides, who can be asked, and the log.
import { combine, type Decision, isObjection, type Objection } from "../core/decision.ts";
import type { Event, EventOf } from "../core/event.ts";
import { offerOverride, spendOverride, waivedRules } from "../marker/overrides.ts";
import { maskSecrets } from "../scan/mask.ts";
import { digest, excerpt } from "../core/text.ts";
import type { Context } from "../gate.ts";
import type { MarkerKind } from "../marker/marker.ts";

/** Beyond this, text is dropped from a summary before it is masked. */
const SUMMARY_SOURCE_LENGTH = 20_000;

/** What tells this call from every other, and what a person would call it. Other events cannot be overridden. */
function identify(event: Event): { readonly parts: readonly string[]; readonly summary: string } | undefined {
  switch (event.kind) {
    case "command":
      return { parts: [event.cwd, event.command], summary: event.command };
    case "edit":
      return { parts: [...event.paths, JSON.stringify(event.input)], summary: `edit ${event.paths.join(", ")}` };
    case "prompt":
      return { parts: [event.text], summary: "a prompt" };
    default:
      return undefined;
  }
}

async function keyOf(event: Event): Promise<string | undefined> {
  const identity = identify(event);
  return identity && await digest(event.kind, ...identity.parts);
}

export async function waiversFor(event: Event, context: Context): Promise<readonly string[]> {
  const key = await keyOf(event);
  return key ? waivedRules(context.store, key) : [];
}

/** One decision for gates of which at least one objects. */
export async function settle(decisions: readonly Decision[], event: Event, context: Context): Promise<Decision> {
  const { store } = context;
  const key = await keyOf(event);
  const waived = key ? waivedRules(store, key) : [];
  const summary = excerpt(maskSecrets(identify(event)?.summary.slice(0, SUMMARY_SOURCE_LENGTH) ?? ""), 200);
  const objections = decisions.filter(isObjection);
  const log = (outcome: "refused" | "asked" | "overridden", { rule, reason }: Objection): Promise<void> =>
    context.log({ gate: rule.split(".")[0], outcome, name: rule, detail: summary || reason });

  let decision = combine(decisions.filter((each) => !isWaived(each, waived)));
  const asks = (): boolean => decision.kind === "confirm" && event.canAsk && event.kind !== "prompt";
  if (key && objections.some((each) => isWaived(each, waived)) && (!isObjection(decision) || asks())) {
    if (!spendOverride(store, key)) decision = combine(decisions);
    else for (const each of objections) if (isWaived(each, waived)) await log("overridden", each);
  }
  if (!isObjection(decision)) return decision;

  const told = { ...decision, reason: maskSecrets(decision.reason), next: maskSecrets(decision.next) };
  await log(asks() ? "asked" : "refused", decision);
  if (asks() && event.kind === "command") {
    store.write(ASKED, await digest(event.session, event.command), { data: null });
  }
  if (asks()) return told;
  const rules = objections.map(({ rule }) => rule);
  const code = key && !decision.final &&
    store.attempt("offer an override", () => offerOverride(store, key, rules, summary));
  const lead = event.kind === "prompt" ? "To send it as it is, first run" : "If the user wants it anyway, they can run";
  return { ...told, kind: "deny", next: code ? `${told.next}\n${lead}: harness override ${code}` : told.next };
}

const ASKED: MarkerKind<null> = { name: "asked" };

export async function isAskedAbout(event: EventOf<"permission">, { store }: Context): Promise<boolean> {
  return store.remove(ASKED, await digest(event.session, event.command));
}

export function isWaived(decision: Decision, waived: readonly string[]): boolean {
  return isObjection(decision) && !decision.final && waived.includes(decision.rule);
}
