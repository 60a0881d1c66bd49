// The checks before a commit or a push.
import { combine, type Decision, isObjection, NONE, type Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing, PlannedCommit } from "../../git/outgoing.ts";
import { judge } from "./report.ts";
import { runChecks } from "./run.ts";
import { checksOn, targetsOf } from "./targets.ts";

const UNKNOWN_PUSH: Objection = {
  kind: "confirm",
  rule: "check.unknown-content",
  reason: "what this line would push is not known until it runs, so it cannot be checked first",
  next: "Run the earlier commands on their own, then push in a command of its own, with the branch's name spelt out.",
};

const GUESSED = "This ran before the line's earlier commands. If they would mend it, run them on their own first.";

export async function checkContent(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Decision> {
  if (checksOn("push", context).length > 0 && outgoing.some((each) => each.kind === "push" && each.afterPull)) {
    return { ...UNKNOWN_PUSH, kind: "deny" };
  }
  const guessed = outgoing.filter((each): each is PlannedCommit => each.kind === "commit" && each.tree === undefined);
  const owesCommitChecks = guessed.length > 0 && checksOn("commit", context).length > 0;
  // A commit can be checked once it is made, but a push cannot be taken back.
  const blind = outgoing.some((each) => each.kind === "push" && each.updates === undefined);
  const decisions: Decision[] = blind && (owesCommitChecks || checksOn("push", context).length > 0)
    ? [UNKNOWN_PUSH]
    : [];
  if (owesCommitChecks) await (await import("./after_commit.ts")).expectCommits(context);

  const seen = new Set<string>();
  for (const each of outgoing) {
    for (const target of await targetsOf(each, context)) {
      const jobs = target.jobs.filter(({ check, files }) => {
        const key = JSON.stringify([target.tree, check.name, files]);
        return !seen.has(key) && seen.add(key);
      });
      let decision = jobs.length > 0 ? judge(await runChecks({ ...target, jobs }, context)) : NONE;
      if (isObjection(decision) && each.kind === "commit" && each.tree === undefined) {
        decision = { ...decision, next: `${decision.next}\n${GUESSED}` };
      }
      decisions.push(decision);
      if (decision.kind === "deny") return combine(decisions);
    }
  }
  return combine(decisions);
}
