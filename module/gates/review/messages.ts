// What the agent is told about a review.
import type { Objection } from "../../core/decision.ts";
import { type RepositoryContext, userCommand } from "../../gate.ts";
import { count, listSome } from "../../core/text.ts";
import { describeFinding } from "../../review/findings.ts";
import type { KnownFinding } from "../../review/ledger.ts";
import type { CouldNotRun } from "../../core/outcome.ts";
import type { Coverage } from "./coverage.ts";

/** Hosts cut long messages in the middle, or move them to a file. */
const LIST_LENGTH = 4000;

/** "Unreviewed" and "could not review" share this rule, so that the user's override of a failed review also holds in git's pre-push hook. */
const REQUIRED = "review.required";

/** One finding a line, as many as fit. */
function listFindings(findings: readonly KnownFinding[]): string {
  let text = "";
  for (const [shown, finding] of findings.entries()) {
    if (text.length > LIST_LENGTH) {
      return `${text}\n  and ${findings.length - shown} more: \`harness review\` lists all`;
    }
    text += `\n  ${finding.id} ${describeFinding(finding)}`;
  }
  return text;
}

export function adviceText(advice: readonly KnownFinding[]): string {
  return `The reviewer's advice, which does not block:${listFindings(advice)}`;
}

export function rejection({ target, blocking, advice }: Coverage, context: RepositoryContext): Objection {
  return {
    kind: "deny",
    rule: "review.findings",
    reason: `the review of ${nameOf(target.branch)} has ${count(blocking.length, "blocking finding")}`,
    next: [
      `The reviewer found:${listFindings(blocking)}`,
      ...advice.length > 0 ? [adviceText(advice)] : [],
      "Fix what blocks, commit, and try again: only what you change is reviewed, and unchanged code keeps its findings.",
      `If a finding is wrong, tell the user why. They can type this as a prompt, or run it in a terminal: ${
        userCommand(context, 'review dismiss ID --reason "…"')
      }`,
    ].join("\n"),
    final: true,
  };
}

export function unreviewed({ target, due }: Coverage, next: string): Objection {
  const reason = `${nameOf(target.branch)} has changes that nobody has reviewed, in ${
    listSome(due.map(({ path }) => path), 3)
  }`;
  return { kind: "deny", rule: REQUIRED, reason, next };
}

/** The refusal for a target that has not passed. `next` says how to get the review that is due, if one is. */
export function refusalFor(coverage: Coverage, next: string, context: RepositoryContext): Objection {
  return coverage.due.length > 0 ? unreviewed(coverage, next) : rejection(coverage, context);
}

export function couldNotReview({ cause, remedy }: CouldNotRun): Objection {
  return {
    kind: "deny",
    rule: REQUIRED,
    reason: `could not review: ${cause}`,
    next: `${remedy} Nothing leaves without a review, so if you cannot mend this, tell the user and stop.`,
  };
}

function nameOf(branch: string): string {
  return branch ? `"${branch}"` : "HEAD";
}
