// `harness trust`, typed as a prompt. The first one shows what needs trust, and the second one gives it.
import type { Decision } from "../../core/decision.ts";
import { digest, printable } from "../../core/text.ts";
import { replyToUser, type RepositoryContext, userCommand } from "../../gate.ts";
import { APPROVAL_MINUTES } from "../../marker/approvals.ts";
import { ageMs, type MarkerKind } from "../../marker/marker.ts";
import { changesNeedingTrust, describeChanges } from "../../policy/keys.ts";
import { parsePolicy } from "../../policy/parse.ts";
import { readPolicyFile, trustPolicy } from "../../policy/refresh.ts";

/** By session: a hash of the file and the changes that the user was last shown. */
const SHOWN: MarkerKind<string> = { name: "trust-shown" };

export async function trustByPrompt(context: RepositoryContext): Promise<Decision> {
  const { repository, store, session, policyState, policyState: { status, trusted, release } } = context;
  if (status === "active") return replyToUser("nothing waits for trust");
  const file = await readPolicyFile(repository, context.policyKeys);
  const parsed = await file.parse();
  if (parsed.kind === "problems") return replyToUser("harness.yaml has errors", printable(parsed.problems.join("\n")));

  const keys = await context.policyKeys();
  const empty = parsePolicy(keys, "");
  const changes = changesNeedingTrust(
    keys,
    trusted ?? (empty.kind === "policy" ? empty.policy : policyState.policy),
    parsed.policy,
  );
  const seen = await digest(repository.root, JSON.stringify([file.source, changes]));
  const shown = store.read(SHOWN, session);
  if (shown?.data !== seen || ageMs(shown) > APPROVAL_MINUTES * 60_000) {
    store.write(SHOWN, session, { data: seen });
    const what = describeChanges(changes, { hasFile: file.source !== null, hasTrusted: trusted !== undefined });
    return replyToUser("read this first", `${what}\nTo trust it, type \`${userCommand(context, "trust")}\` again.`);
  }
  store.remove(SHOWN, session);
  trustPolicy(repository, store, { source: file.source, policy: parsed.policy, release });
  await context.log({ gate: "policy", outcome: "trusted", detail: changes.join("; ") });
  const done = "harness: harness.yaml is trusted, and now in force in this clone.";
  return {
    kind: "context",
    text: `${done}\nThe user's command has been carried out. Go on with your task.`,
    notice: done,
  };
}
