// The checks before a commit or a push.
import { combine, type Decision, isObjection, type Objection } from "../../core/decision.ts";
import type { OutgoingEvent, RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import type { Occasion } from "./blame.ts";
import type { Result } from "./execute.ts";
import { decisionOn, withVerdict } from "./report.ts";
import { runChecks } from "./run.ts";
import { checksOn, pushChecks, targetsOf } from "./targets.ts";

const UNKNOWN_PUSH: Objection = {
  kind: "confirm",
  rule: "check.unknown-content",
  reason: "what this line would push is not known until it runs, so it cannot be checked first",
  next: "Run the earlier commands on their own, then push in a command of its own, with the branch's name spelt out.",
};

const GUESSED = "This ran before the line's earlier commands. If they would mend it, run them on their own first.";

export function isUnknownPush(outgoing: Outgoing): boolean {
  return outgoing.kind !== "commit" && outgoing.updates === undefined;
}

function isGuess(outgoing: Outgoing): boolean {
  return outgoing.kind === "commit" && outgoing.tree === undefined;
}

/** What the results mean for a commit or a push, once each failure has been compared with what was there before. */
export async function judge(
  results: readonly Result[],
  occasion: Occasion,
  context: RepositoryContext,
): Promise<Decision> {
  if (withVerdict("rejected", results).length === 0) return decisionOn(results);
  const [{ withBlame }, { asking, withoutAccepted }] = await Promise.all([
    import("./blame.ts"),
    import("./accepted.ts"),
  ]);
  const open = await withBlame(results, occasion, context, (blamed) => withoutAccepted(blamed, context));
  return await asking(decisionOn(open), open, context);
}

export async function checkOutgoing({ outgoing, again }: OutgoingEvent, context: RepositoryContext): Promise<Decision> {
  for (const push of outgoing.filter((each) => each.kind === "push" && each.afterPull)) {
    // The pull makes a new tree, for which no earlier pass holds.
    const targets = await targetsOf(push, context, true);
    if (targets.some(({ jobs }) => jobs.length > 0)) return { ...UNKNOWN_PUSH, kind: "deny" };
  }
  // A commit can be checked once it is made, but a push cannot be taken back.
  const decisions: Decision[] = outgoing.some(isUnknownPush) && pushChecks(context).length > 0 ? [UNKNOWN_PUSH] : [];
  if (outgoing.some(isGuess) && checksOn("commit", context).length > 0) {
    await (await import("./after_commit.ts")).checkAfterCommit(context);
  }

  // A check that has had its say on the line's commit is not asked again for the push of it.
  const objected = new Set<string>();
  for (const each of outgoing) {
    for (const target of await targetsOf(each, context, again)) {
      const jobs = target.jobs.filter(({ check }) => !objected.has(target.tree + check.name));
      const results = await runChecks({ ...target, jobs }, context, { again });
      for (const { job, verdict } of results) {
        if (verdict.kind === "could-not-run" || verdict.kind === "rejected") objected.add(target.tree + job.check.name);
      }
      const moment = each.kind === "commit" ? "commit" : "push";
      let decision = again ? decisionOn(results) : await judge(results, { target, moment }, context);
      if (isObjection(decision) && isGuess(each)) decision = { ...decision, next: `${decision.next}\n${GUESSED}` };
      decisions.push(again ? { ...decision, details: { results } } : decision);
      if (decision.kind === "deny") return combine(decisions);
    }
  }
  return combine(decisions);
}
