// Turns the results of checks into messages and decisions.
import { combine, type Decision, type Objection } from "../../core/decision.ts";
import { excerpt, listSome } from "../../core/text.ts";
import type { Blame, Result } from "./execute.ts";

/** Codex cuts a Stop reason at about 10,000 characters, so later failures give only their log. */
const MOST_OUTPUTS = 3;
const MOST_NEW_LINES = 12;

/** Options that end a run at its first failure, and a chain in a subshell, whose commands cannot be told apart. */
const STOPS_EARLY =
  /\s--?(?:bail|fail-?fast|exitfirst|maxfail|max-failures|stop-on-\w+)\b(?!=(?:0|false))|pytest\b[^|]*\s-[qvsl]*x|\((?:[^()]*&&){2}/;
/** What pytest, make, cargo and others print when they give up, and how npm shows a script of several commands. */
const STOPPED =
  /stopping after \d+ failure|Interrupted: \d+ error|^make(?:\[\d+\])?: \*\*\*|--no-fail-fast|could not compile|^Bail out!|^(?:[>$]|Task \S+) .* && /m;

export function withVerdict(kind: Result["verdict"]["kind"], results: readonly Result[]): Result[] {
  return results.filter(({ verdict }) => verdict.kind === kind);
}

/** `the check "a"` or `the checks "a", "b"`. */
export function named(results: readonly Result[]): string {
  return `the check${results.length > 1 ? "s" : ""} ${listSome(results.map(({ job }) => `"${job.check.name}"`))}`;
}

/** Each check's command, how it ended, and its output. */
export function accounts(results: readonly Result[]): string {
  return results.map(({ job: { check }, verdict, output, log, blame }, at) =>
    [
      `${check.name}: \`${check.run.trim()}\` ${check.dir ? `in ${check.dir} ` : ""}` +
      (verdict.kind === "could-not-run" ? `could not run: ${verdict.cause}. ${verdict.remedy}` : "") +
      (verdict.kind === "rejected" ? `ended with exit code ${verdict.code}.` : ""),
      ...at < MOST_OUTPUTS ? [...comparison(blame), ...output ? [indented(output)] : []] : [],
      ...output !== "" && log ? [`Full log: ${log}`] : [],
    ].join("\n")
  ).join("\n\n");
}

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

/** What stands before the output of a failure that was compared with the content that the agent started from. */
function comparison(blame: Blame | undefined): string[] {
  if (blame?.kind === "unknown" && blame.why) {
    return [`Whether it failed before your changes is not known: ${blame.why}.`];
  }
  if (blame?.kind !== "new" || blame.lines.length === 0) return [];
  // Of many lines, those that name a failure say the most.
  const telling = blame.lines.length > MOST_NEW_LINES ? blame.lines.filter((line) => /fail|error/i.test(line)) : [];
  const shown = (telling.length > 1 ? telling : blame.lines).slice(0, MOST_NEW_LINES).map((line) => excerpt(line, 160));
  const more = blame.lines.length - shown.length;
  return [
    "It failed before your changes too, but these lines are new, and only they are yours to fix:",
    indented([...shown, ...more > 0 ? [`[${more} more]`] : []].join("\n")),
    "The end of its output:",
  ];
}

/** The failures, apart by whether they were there before. */
export function failuresIn(results: readonly Result[]): { old: Result[]; own: Result[] } {
  const failed = withVerdict("rejected", results);
  const { old = [], own = [] } = Object.groupBy(failed, ({ blame }) => blame?.kind === "old" ? "old" : "own");
  return { old, own };
}

export function failedBefore(old: readonly Result[]): string {
  const unrun = old.flatMap(({ unrun }) => unrun?.commands ?? []).map((text) => `\`${excerpt(text, 60)}\``);
  const mayHide = old.some(({ job, wholeOutput = "" }) => STOPS_EARLY.test(job.check.run) || STOPPED.test(wholeOutput));
  const doubt = unrun.length > 0
    ? `, and ${listSome(unrun)} never ran, so a new failure there would not show`
    : mayHide
    ? ", but may have stopped at that failure, which would hide a new one"
    : "";
  return `${named(old)} failed, in the same way as before the agent's changes${doubt}`;
}

/** A line that keeps the agent from mending what is not its own. */
export function leaveAlone(old: readonly Result[]): string {
  return old.length > 0 ? `You need not fix ${named(old)}, which failed in the same way before your changes.\n` : "";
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
  const [{ old, own: failed }, stuck] = [failuresIn(results), withVerdict("could-not-run", results)];
  if (failed.length > 0) {
    const next = `${accounts([...failed, ...stuck])}\n\n${whereItRan(failed)}${
      leaveAlone(old)
    }Fix the cause, then try again.`;
    return { kind: "deny", rule: "check.failed", reason: `${named(failed)} failed`, next };
  }
  const unsettled = results.filter(({ rewritten }) => rewritten);
  if (unsettled.length > 0) return rewrote(unsettled);
  return combine([...old.length > 0 ? [askAbout(old)] : [], ...stuck.length > 0 ? [unchecked(stuck)] : []]);
}

function askAbout(old: readonly Result[]): Objection {
  const lasts = old.some(({ unrun }) => unrun)
    ? "holds for this content only"
    : "lasts while the failure stays the same";
  const next = `${accounts(old)}\n\nThe user decides whether to go on. A yes ${lasts}.`;
  return { kind: "confirm", rule: "check.failed-before", reason: failedBefore(old), next };
}

function unchecked(stuck: readonly Result[]): Objection {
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
    ? `${whereItRan(results)}\`harness check --again\` makes the same changes in the work tree. Include them`
    : "Look at the changes and include them";
  return {
    kind: "deny",
    rule: "check.changed-files",
    reason: `${files} changed while ${named(results)} ran, so the content as it was has not passed`,
    next: `${step}, then try again.`,
  };
}
