// An agent's edit of a sound policy file always gets `confirm`, so one that went through was approved, and counts as trusted.
import { POLICY_FILE } from "../config/policy.ts";
import { readPolicyFile, trustPolicy } from "../config/refresh.ts";
import { type Decision, NONE } from "../decision.ts";
import { guardEdit } from "../guard/edit.ts";
import type { MarkerKind } from "../marker/marker.ts";
import { digest } from "../text.ts";
import { type RepositoryContext, requireHook } from "./context.ts";
import { policyTrouble } from "./policy_notes.ts";

const ASKED_EDIT: MarkerKind<null> = { name: "policy-edit" };

function subjectOf({ session, call, repository }: RepositoryContext): Promise<string> {
  return digest(session, call, repository.root);
}

export async function beforePolicyEdit(context: RepositoryContext): Promise<Decision> {
  requireHook(context);
  const { policyState } = await context.at(context.repository);
  // A broken file never blocks its own repair. Whatever the repair loosens still waits for trust.
  if (policyState.status === "broken") return NONE;
  // The user sees only this edit. It must not carry along changes that were already waiting in the file.
  if (policyState.status === "active") context.store.write(ASKED_EDIT, await subjectOf(context), { data: null });
  const { root } = context.repository;
  return guardEdit([`${root}/${POLICY_FILE}`], { home: context.home, project: root });
}

export async function afterPolicyEdit(context: RepositoryContext): Promise<Decision> {
  requireHook(context);
  const { store, repository } = context;
  if (store.remove(ASKED_EDIT, await subjectOf(context))) {
    const file = await readPolicyFile(repository);
    const parsed = await file.parse();
    if (parsed.kind === "policy") {
      trustPolicy(repository, store, file.source, parsed.policy);
      await context.log({ gate: "policy", outcome: "trusted", detail: "an edit that the user approved" });
      return NONE;
    }
  }
  const trouble = policyTrouble(await context.at(repository));
  return trouble ? { kind: "context", text: `harness: ${trouble}` } : NONE;
}
