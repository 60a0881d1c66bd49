// What the user and the agent hear about the policy file.
import { POLICY_STATE, worktreeId } from "../../policy/state.ts";
import { type Decision, NONE } from "../../core/decision.ts";
import { type Context, inRepository, requireHook, userCommand } from "../../gate.ts";

const MOST_DETAILS = 20;

function listOf(details: readonly string[]): string {
  const more = details.length > MOST_DETAILS ? [`and ${details.length - MOST_DETAILS} more`] : [];
  return [...details.slice(0, MOST_DETAILS), ...more].map((line) => `\n  ${line}`).join("");
}

/** Says why the file is not wholly in force, and what to do; undefined when all is well. */
export function policyTrouble(context: Context): string | undefined {
  const { status, details, trusted } = context.policyState;
  const list = listOf(details);
  const trust = `\`${userCommand(context, "trust")}\``;
  switch (status) {
    case "active":
      return list ? `harness.yaml is in force as it was trusted, but has entries that do nothing:${list}` : undefined;
    case "untrusted":
      return `nobody has trusted this clone's harness.yaml, so nothing from it runs until the user runs ${trust}.`;
    case "waiting":
      return `harness.yaml has changed. The trusted copy stays in force until the user runs ${trust}, because the new one:${list}`;
    case "broken":
      return `harness.yaml has errors, so the ${trusted ? "last good" : "default"} policy stays in force:${list}`;
  }
}

/** Tells the user of the trouble, or of what an earlier version loosens, once for each version of the file. */
export function tellOnce(context: Context): Decision {
  const { loosened } = context.policyState;
  const trouble = policyTrouble(context) ?? (loosened &&
    `harness.yaml is back at a version that you trusted earlier. That is in force again, and it:${listOf(loosened)}`);
  if (!trouble || context.policyState.told || !inRepository(context)) return NONE;
  requireHook(context);
  const { store, repository, policyState } = context;
  store.attempt(
    "save the compiled policy",
    () =>
      store.update(
        POLICY_STATE,
        worktreeId(repository),
        (current) =>
          current?.data.source === policyState.source ? { data: { ...current.data, told: true } } : undefined,
      ),
  );
  return { kind: "none", notice: `harness: ${trouble}` };
}
