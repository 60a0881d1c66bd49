import type { Objection } from "../../core/decision.ts";
import { excerpt } from "../../core/text.ts";
import type { Invocation } from "../../shell/types.ts";
import { spellRedirect } from "../../shell/word.ts";
import type { Finding, Rule } from "./types.ts";

/** The start of a command, without the passwords that clients take as arguments. */
function sketch({ program, args, redirects }: Invocation): string {
  const text = args.length === 0
    ? [program, ...redirects.slice(0, 2).map(spellRedirect)]
    : [program, ...args.slice(0, 12).map((word) => word.text.slice(0, 200))];
  const masked = text.join(" ")
    .replace(/(:\/\/)[^\s/]+@/g, "$1…@")
    .replace(/((?:--[\w-]*(?:pass|token|secret|key|auth)[\w-]*|Bearer|token)[= ]| -[pP] ?)\S+/gi, "$1…")
    .replace(/^((?:redis|valkey|keydb)-cli.* -a |curl.* -u )\S+/, "$1…");
  return excerpt(masked, 60);
}

export function familyOf({ id }: Rule): string {
  return id.slice(0, id.indexOf("."));
}

export function objectionTo(invocation: Invocation, { rule, effect, next }: Finding): Objection {
  const reason = `\`${sketch(invocation)}\` would ${effect ?? rule.summary}`;
  return { kind: rule.verdict, rule: rule.id, reason, next: next ?? rule.next };
}
