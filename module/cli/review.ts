import { describe } from "../core/decision.ts";
import type { RepositoryContext } from "../gate.ts";
import { describeFinding } from "../review/findings.ts";
import type { KnownFinding } from "../review/ledger.ts";
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import { dismissFinding } from "../gates/review/dismiss.ts";
import { requested } from "../gates/review/request.ts";
import { pullRequestIn } from "../gates/review/settings.ts";
import { type Coverage, coverageOf, isReviewed } from "../gates/review/coverage.ts";
import { count, printable } from "../core/text.ts";
import { reportProblems, repositoryContext } from "./context.ts";
import { paint } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["[--pr N | --uncommitted]", "dismiss ID --reason TEXT"],
  about: "Has Codex review the commits of this branch that nobody has reviewed, and lists the open findings.",
  examples: [
    "harness review",
    "harness review --uncommitted",
    "harness review --pr 12 --json",
    'harness review dismiss 3f9a01c2 --reason "Test data"',
  ],
  options: {
    pr: { value: "N", help: "Review this pull request, by number or URL" },
    uncommitted: { help: "Also review what is not yet committed; the result counts once it is" },
    reason: { value: "TEXT", help: "Why the finding is dismissed" },
  },
  operands: [0, 2],
  run,
};

const EXITS = { "passed": EXIT.ok, "rejected": EXIT.refused, "could-not-run": EXIT.couldNotRun } as const;

async function run(call: Call): Promise<ExitCode> {
  const [action] = call.operands;
  if (action !== undefined && action !== "dismiss") {
    throw new UsageError(
      `Unexpected argument "${action}". There are \`harness review\` and \`harness review dismiss\`.`,
    );
  }
  const stray = action ? call.flag("uncommitted") ? "uncommitted" : "pr" : "reason";
  if (call.value(stray) || call.flag(stray)) {
    throw new UsageError(`"--${stray}" is ${action ? "not" : "only"} for \`harness review dismiss\``);
  }
  const context = await repositoryContext(call);
  try {
    return action ? await dismiss(call, context) : await review(call, context);
  } finally {
    reportProblems(context.store);
  }
}

async function review(call: Call, context: RepositoryContext): Promise<ExitCode> {
  const given = call.value("pr");
  const pr = given && pullRequestIn(given);
  if (given && !pr) throw new UsageError(`"--pr" needs a pull request's number or URL, not "${given}"`);
  const uncommitted = call.flag("uncommitted");
  if (pr && uncommitted) throw new UsageError('"--pr" and "--uncommitted" cannot be used together');
  const asked = await requested({ pr, uncommitted }, context);
  if (!Array.isArray(asked)) return report(call, [], asked);
  if (asked.every(({ due }) => due.length === 0)) return report(call, asked);
  if (context.session) return report(call, asked, leftToAgent(context, uncommitted));

  const result = await (await import("../gates/review/run.ts")).scanAndReview(asked, context);
  const failure = Array.isArray(result) ? undefined : result;
  if (failure && failure.kind !== "could-not-run") {
    const { rule, reason } = failure;
    call.report({ outcome: "refused", rule, reason, findings: [] }, printable(describe(failure)));
    return EXIT.refused;
  }
  const coverages = await Promise.all(asked.map(({ target }) => coverageOf(target, context)));
  const remedy = `${failure?.remedy} In a host with subagents, /harness:review needs no Codex.`;
  return report(
    call,
    coverages,
    failure && (context.policy.review?.reviewer === "codex" ? failure : { ...failure, remedy }),
  );
}

/** An agent's own shell never starts a reviewer: a hook does, before the command runs. */
function leftToAgent({ spawnsAgents }: RepositoryContext, uncommitted: boolean): CouldNotRun {
  const remedy = spawnsAgents === false
    ? "Run `harness review` by itself, in the repository's folder. If that changes nothing, run `harness doctor`."
    : `Run /harness:review${uncommitted ? " --uncommitted" : ""}.`;
  return couldNotRun("no reviewer has seen all of this change", remedy);
}

function report(call: Call, coverages: readonly Coverage[], failure?: CouldNotRun): ExitCode {
  const findings = coverages.flatMap(({ blocking, advice }) => [
    ...blocking.map((finding) => shown(finding, true)),
    ...advice.map((finding) => shown(finding, false)),
  ]);
  const blocking = findings.filter(({ blocks }) => blocks).length;
  const outcome = failure ? "could-not-run" : blocking > 0 ? "rejected" : "passed";
  const files = coverages.flatMap((each) => each.files);
  const reviewed = files.filter(isReviewed).map(({ path }) => path);
  const due = coverages.flatMap((each) => each.due.map(({ path }) => path));
  const listed = coverages.flatMap((each) => each.listed);
  const verdict = failure
    ? `Could not review: ${failure.cause}.\n${failure.remedy}`
    : blocking > 0
    ? `Rejected: ${
      count(blocking, "finding blocks", "findings block")
    }. Commit a fix, or if one is wrong, the user can ` +
      'run: harness review dismiss ID --reason "…"'
    : reviewed.length > 0
    ? `Passed: ${count(reviewed.length, "file")} reviewed.`
    : `Nothing to review: this branch has no ${call.flag("uncommitted") ? "" : "committed "}change to code.`;
  const lines = findings.map((each) =>
    `${each.id} ${each.blocks ? paint("red", "blocks") : paint("dim", "advice")} ${printable(describeFinding(each))}`
  );
  const { cause, remedy } = failure ?? {};
  call.report({ outcome, cause, remedy, findings, reviewed, due, listed }, [...lines, printable(verdict)].join("\n"));
  return EXITS[outcome];
}

function shown({ version: _version, place: _place, ...finding }: KnownFinding, blocks: boolean): KnownFinding & {
  readonly blocks: boolean;
} {
  return { ...finding, blocks };
}

async function dismiss(call: Call, context: RepositoryContext): Promise<ExitCode> {
  const reason = call.value("reason")?.trim();
  const finding = await dismissFinding(call.operands[1], reason, context);
  if (typeof finding === "string") throw new UsageError(printable(finding));
  call.report({ dismissed: finding.id, reason }, `Dismissed ${finding.id} ${printable(describeFinding(finding))}`);
  return EXIT.ok;
}
