// What the agent is told about secrets.
import type { Decision, Objection } from "../../core/decision.ts";
import { type Context, userCommand } from "../../gate.ts";
import { makeOffer } from "../../marker/approvals.ts";
import { count, digest, listSome } from "../../core/text.ts";
import type { Leak } from "./leaks.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { MOST_PATCH_MB } from "./patch.ts";

const MOST_SHOWN = 20;

export const ADVICE = {
  commit:
    "Take it out, and read it from the environment or from a file that git ignores. Stage the change, or unstage " +
    "the file, and commit again.",
  history:
    "A later commit that removes it does not help, since history leaves too. Rewrite the unpushed commits without " +
    "it (`git commit --amend`, or `git reset --soft` to before them and commit again), and tell the user.",
  subtree: "The folder's whole history leaves, so a later commit that removes it does not help. Tell the user, and " +
    "rewrite only commits that no remote has.",
  text: "Take it out of the text, and try again.",
} as const;

/** Such as "src/pay.ts:3: Stripe secret key". */
export function describeLeak({ place, line, kind, commit }: Leak): string {
  // A file's name can hold a line break, or a secret.
  const name = maskSecrets(place).replace(/\p{Cc}/gu, "?");
  return `${name}${name.startsWith("the ") ? ", line " : ":"}${line}: ${kind}${
    commit ? ` (commit ${commit.slice(0, 7)})` : ""
  }`;
}

export interface Wording {
  readonly rule: string;
  /** What comes before "2 secrets", such as "this commit would hold". */
  readonly lead: string;
  readonly advice: string;
}

export async function refuseLeaks(
  leaks: readonly Leak[],
  wording: Wording,
  context: Context,
): Promise<Decision & Objection> {
  const rows = leaks.map(describeLeak);
  const fingerprints = [...new Set(leaks.map(({ fingerprint }) => fingerprint))].sort();
  const key = await digest(...fingerprints);
  const { store } = context;
  const code = store.attempt(
    "offer an override",
    () =>
      makeOffer(store, key, { kind: "finding", fingerprints, summary: listSome(rows), sessions: [context.session] }),
  );
  const none = leaks.length === 1 ? "it is no secret" : "none is a secret";
  const next = [
    ...rows.slice(0, MOST_SHOWN).map((row) => `  ${row}`),
    ...rows.length > MOST_SHOWN ? [`  and ${rows.length - MOST_SHOWN} more`] : [],
    wording.advice,
    ...code ? [`If ${none}, the user can accept that for good with: ${userCommand(context, `override ${code}`)}`] : [],
  ];
  const reason = `${wording.lead} ${count(leaks.length, "secret")}`;
  return { kind: "deny", rule: wording.rule, reason, next: next.join("\n"), final: true, details: { leaks } };
}

export const UNKNOWN_PUSH: Objection = {
  kind: "deny",
  rule: "secrets.unknown-push",
  reason: "what this line would push only shows once it runs, so it cannot be scanned for secrets first",
  next: "Run the earlier commands first, then the push as its own command, with its folder and branch spelt out. " +
    "Push a submodule from its own folder.",
};

export const TOO_LARGE: Objection = {
  kind: "confirm",
  rule: "secrets.too-large",
  reason: `these changes are larger than ${MOST_PATCH_MB} MB, so they were not scanned for secrets`,
  next: "Leave out large files that do not belong in git, or send the changes in smaller parts.",
};
