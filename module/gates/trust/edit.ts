// The guard asks the user before each edit of a policy file that has no errors. An edit that then ran is trusted.
import { readPolicyFile, trustPolicy } from "../../policy/refresh.ts";
import { type Decision, NONE } from "../../core/decision.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { digest } from "../../core/text.ts";
import { type RepositoryContext, requireHook } from "../../gate.ts";
import { policyTrouble } from "./notices.ts";

/** Marks a call that is about to edit a file which is wholly in force. */
const ASKED_EDIT: MarkerKind<null> = { name: "policy-edit" };

function subjectOf({ session, call, repository }: RepositoryContext): Promise<string> {
  return digest(session, call, repository.root);
}

export async function beforePolicyEdit(context: RepositoryContext): Promise<void> {
  requireHook(context);
  const { policyState } = await context.at(context.repository);
  // The user sees only this edit. It must not carry along changes that were already waiting in the file.
  if (policyState.status === "active") context.store.write(ASKED_EDIT, await subjectOf(context), { data: null });
}

export async function afterPolicyEdit(context: RepositoryContext): Promise<Decision> {
  requireHook(context);
  const { store, repository } = context;
  if (store.remove(ASKED_EDIT, await subjectOf(context))) {
    const file = await readPolicyFile(repository, context.policyKeys);
    const parsed = await file.parse();
    if (parsed.kind === "policy") {
      trustPolicy(repository, store, {
        source: file.source,
        policy: parsed.policy,
        release: context.policyState.release,
      });
      await context.log({ gate: "policy", outcome: "trusted", detail: "an edit that the user approved" });
      return NONE;
    }
  }
  const trouble = policyTrouble(await context.at(repository));
  return trouble ? { kind: "context", text: `harness: ${trouble}` } : NONE;
}
