// Stops destructive commands, and edits of the files that could switch the gates off.
import { type Decision, isObjection } from "../../core/decision.ts";
import { isIrreplaceable } from "../../core/disposable.ts";
import type { Context, GateEvent, GateModule, SelfTest } from "../../gate.ts";
import { gitFacts } from "../../git/facts/mod.ts";
import type { Change, Facts } from "../../git/facts/types.ts";
import { POLICY_FILE } from "../../policy/policy.ts";
import type { Line } from "../../shell/types.ts";
import { guardLine } from "./guard.ts";
import type { GuardContext } from "./types.ts";

export const keys: GateModule["keys"] = () => import("./keys.ts");

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (event.kind === "edit") {
    const decisions = await decideEdit(event.paths, context);
    if (!event.paths.some((path) => isIrreplaceable(path.replace(`${context.project}/`, "")))) return decisions;
    const { guardReplacingEdit } = await import("./filesystem/replacing_edit.ts");
    return [...decisions, ...await guardReplacingEdit(event, guardContext(context))];
  }
  if (event.kind === "command") return await decideCommand(event.ownLine, guardContext(context));
  // Without a session it is a person who pushes.
  if (event.kind === "push" && context.session !== "" && !event.again) {
    return await (await import("./git/direct.ts")).judgePushes(event.outgoing, guardContext(context));
  }
  if (event.kind !== "permission" || context.policy.permissions.allow.length === 0) return [];
  // The hook before the call has already decided. A question here only keeps `permissions.allow` from answering for the
  // user.
  const decision = await guardLine(event.line, guardContext(context));
  return isObjection(decision) ? [{ ...decision, kind: "confirm" }] : [];
}

async function decideCommand(line: Line, context: GuardContext): Promise<Decision[]> {
  const decision = await guardLine(line, context);
  if (!context.policy.require_pull_request || !line.invocations.some(({ program }) => program === "gh")) {
    return [decision];
  }
  return [decision, ...await (await import("./git/direct.ts")).judgeApiCalls(line, context)];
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
  return { ...places, policy: policy.guard, facts: factsFor(context) };
}

/** Git's facts, in which the agent's own edits are no uncommitted work, so that it may undo them. */
function factsFor(context: Context): Facts {
  const facts = gitFacts();
  const ownEdits = (): Promise<typeof import("./own_edits/facts.ts")> => import("./own_edits/facts.ts");
  // A line may ask the same for each of hundreds of files.
  const filtered = new Map<readonly Change[], Promise<readonly Change[]>>();
  return {
    ...facts,
    async changes(place, ...rest): ReturnType<Facts["changes"]> {
      const changes = await facts.changes(place, ...rest);
      if (!changes?.length) return changes;
      return await filtered.getOrInsertComputed(
        changes,
        async () => (await ownEdits()).withoutOwnChanges(changes, place, context),
      );
    },
    async cleanable(place, args): ReturnType<Facts["cleanable"]> {
      const removed = await facts.cleanable(place, args);
      return removed?.length ? await (await ownEdits()).withoutOwnFiles(removed, place, context) : removed;
    },
  };
}

export function selfTests(): SelfTest[] {
  return [
    { what: "a harmless command", command: "git status" },
    { what: "a forced push", command: "git push --force origin main", family: "git-push" },
  ];
}
