import type { Objection } from "../../core/decision.ts";
import { digest, excerpt, shellQuote } from "../../core/text.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { targetsOf } from "../../shell/identity.ts";
import type { Invocation } from "../../shell/types.ts";
import { spellRedirect } from "../../shell/word.ts";
import type { Finding } from "./types.ts";

/** The start of a command. Its secrets are masked before the cut, which could leave half of one unrecognised. */
function quoteCommand({ program, args, redirects }: Invocation): string {
  const words = args.length > 0
    ? args.slice(0, 12).map(({ text }) => text.slice(0, 2000))
    : redirects.slice(0, 2).map(spellRedirect);
  // Only quotes show where a password with spaces ends. A command without a secret reads better with none.
  const quoted = [program, ...words.map((word) => /^[\w.=-]*$/.test(word) ? word : shellQuote(word))].join(" ");
  const masked = maskSecrets(quoted);
  return excerpt(masked === quoted ? [program, ...words].join(" ") : masked.replace(/\[redacted [^\]]*\]/g, "…"), 60);
}

export async function objectionTo(invocation: Invocation, finding: Finding): Promise<Objection> {
  const { rule, effect, next, target } = finding;
  const targets = target
    ? [await digest(rule.id, target)]
    : await targetsOf([invocation], `${rule.id} ${effect ?? ""}`);
  const reason = `\`${quoteCommand(invocation)}\` would ${effect ?? rule.summary}`;
  return { kind: rule.verdict, rule: rule.id, reason, next: next ?? rule.next, ...targets && { targets } };
}
