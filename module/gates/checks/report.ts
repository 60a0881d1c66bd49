// Turns the results of checks into messages and decisions.
import { type Decision, NONE, type Objection } from "../../core/decision.ts";
import { listSome } from "../../core/text.ts";
import type { Result } from "./execute.ts";

/** Codex cuts a Stop reason at about 10,000 characters, so later failures give only their log. */
const MOST_OUTPUTS = 3;

export function withVerdict(kind: Result["verdict"]["kind"], results: readonly Result[]): Result[] {
  return results.filter(({ verdict }) => verdict.kind === kind);
}

/** `the check "a"` or `the checks "a", "b"`. */
export function named(results: readonly Result[]): string {
  return `the check${results.length > 1 ? "s" : ""} ${listSome(results.map(({ job }) => `"${job.check.name}"`))}`;
}

/** Each check's command, how it ended, and its output. */
export function accounts(results: readonly Result[]): string {
  return results.map(({ job: { check }, verdict, output, log }, at) =>
    [
      `${check.name}: \`${check.run.trim()}\` ` +
      (verdict.kind === "could-not-run" ? `could not run: ${verdict.cause}. ${verdict.remedy}` : "") +
      (verdict.kind === "rejected" ? `ended with exit code ${verdict.code}.` : ""),
      ...output && at < MOST_OUTPUTS ? [output.replace(/^(?=.)/gm, "  ")] : [],
      ...output && log ? [`Full log: ${log}`] : [],
    ].join("\n")
  ).join("\n\n");
}

function whereItRan(results: readonly Result[]): string {
  const differing = [...new Set(results.flatMap((result) => result.differing ?? []))];
  if (differing.length === 0) return "";
  const noCheckout = results.find((result) => result.noCheckout)?.noCheckout;
  if (noCheckout) {
    return `This ran in the work tree, which differs from what would be committed or pushed in: ${
      listSome(differing)
    }. No scratch checkout can be used: ${noCheckout}.\n`;
  }
  return `This ran on what would be committed or pushed, from which the work tree differs in: ${
    listSome(differing)
  }. ` +
    "If a fix or a new file is there, stage or commit it.\n";
}

/** What the results mean for a commit or a push. */
export function decisionOn(results: readonly Result[]): Decision {
  const [failed, stuck] = [withVerdict("rejected", results), withVerdict("could-not-run", results)];
  if (failed.length > 0) {
    const next = `${accounts([...failed, ...stuck])}\n\n${whereItRan(failed)}Fix the cause, then try again.`;
    return { kind: "deny", rule: "check.failed", reason: `${named(failed)} failed`, next };
  }
  const unsettled = results.filter(({ rewritten }) => rewritten);
  if (unsettled.length > 0) return rewrote(unsettled);
  if (stuck.length === 0) return NONE;
  return {
    kind: stuck.some(({ verdict }) => "agentCanMend" in verdict && verdict.agentCanMend) ? "deny" : "confirm",
    rule: "check.could-not-run",
    reason: `${named(stuck)} could not run, so this content is unchecked`,
    next: `${accounts(stuck)}\n${whereItRan(stuck.filter(({ noCheckout }) => !noCheckout))}`.trimEnd(),
  };
}

function rewrote(results: readonly Result[]): Objection {
  const files = listSome([...new Set(results.flatMap(({ rewritten }) => rewritten ?? []))]);
  const step = results.some(({ differing, noCheckout }) => differing && !noCheckout)
    ? `${whereItRan(results)}\`harness check\` makes the same changes in the work tree. Include them`
    : "Look at the changes and include them";
  return {
    kind: "deny",
    rule: "check.changed-files",
    reason: `${files} changed while ${named(results)} ran, so the content as it was has not passed`,
    next: `${step}, then try again.`,
  };
}
