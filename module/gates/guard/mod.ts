// Stops destructive commands, and edits of the files that could switch the gates off.
import { type Decision, isObjection } from "../../core/decision.ts";
import type { Context, GateEvent, GateModule, SelfTest } from "../../gate.ts";
import { gitFacts } from "../../git/facts/mod.ts";
import { POLICY_FILE } from "../../policy/policy.ts";
import { guardLine } from "./guard.ts";
import type { GuardContext } from "./types.ts";

export const keys: GateModule["keys"] = () => import("./keys.ts");

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (event.kind === "edit") return await decideEdit(event.paths, context);
  if (event.kind === "command") return [await guardLine(event.ownLine, guardContext(context))];
  if (event.kind !== "permission" || context.policy.permissions.allow.length === 0) return [];
  // The hook before the call has already decided. A question here only keeps `permissions.allow` from answering for the
  // user.
  const decision = await guardLine(event.line, guardContext(context));
  return isObjection(decision) ? [{ ...decision, kind: "confirm" }] : [];
}

async function decideEdit(paths: readonly string[], context: Context): Promise<Decision[]> {
  const { guardEdit } = await import("./edit.ts");
  const { repository, home } = context;
  const policyFile = repository && `${repository.root}/${POLICY_FILE}`;
  const decisions = [guardEdit(paths.filter((path) => path !== policyFile), guardContext(context))];
  if (!repository || !policyFile || !paths.includes(policyFile)) return decisions;
  // A broken policy file never blocks its own repair. Whatever the repair loosens still waits for trust.
  if ((await context.at(repository)).policyState.status === "broken") return decisions;
  return [...decisions, guardEdit([policyFile], { home, project: repository.root })];
}

export function guardContext(context: Context): GuardContext {
  const { home, tmpdir, project, pluginRoot, dataDir, hostDirs, repository, policy } = context;
  const places = { home, tmpdir, project, commonDir: repository?.commonDir, pluginRoot, dataDir, hostDirs };
  return { ...places, policy: policy.guard, facts: gitFacts() };
}

export function selfTests(): SelfTest[] {
  return [
    { what: "a harmless command", command: "git status" },
    { what: "a forced push", command: "git push --force origin main", family: "git-push" },
  ];
}
