import { readLog } from "../marker/log.ts";
import { type Statistics, summarise } from "../marker/statistics.ts";
import { count, printable } from "../core/text.ts";
import { cliContext, reportProblems } from "./context.ts";
import { duration, paint, table } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: [""],
  about: "Sums up this clone's log: blocks by rule, check times, reviewers' time and tokens, and skips and overrides.",
  examples: ["harness stats", "harness stats --json"],
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const { store } = await cliContext(call);
  const statistics = summarise(readLog(store));
  call.report(statistics, statistics.weeks.length === 0 ? "The log is empty." : sections(statistics).join("\n\n"));
  reportProblems(store);
  return EXIT.ok;
}

function sections({ blocks, reviews, reviewers, weeks, checks }: Statistics): string[] {
  const saved = checks.reduce((sum, check) => sum + check.saved, 0);
  const savedMs = checks.reduce((sum, check) => sum + check.saved * check.medianMs, 0);
  const perReview = (reviews.findings / reviews.runs).toFixed(1);
  return [
    ...section(["Blocks by rule", "count"], blocks.map((block) => [block.rule, block.count])),
    ...section(
      ["Checks", "runs", "failed", "median", "longest", "saved"],
      checks.map((
        each,
      ) => [each.name, each.runs, each.failures, duration(each.medianMs), duration(each.longestMs), each.saved]),
    ),
    ...section(
      ["Reviewers", "runs", "median", "in all", "tokens"],
      reviewers.map((
        each,
      ) => [each.agent, each.runs, duration(each.medianMs), duration(each.totalMs), each.tokens ?? "not reported"]),
    ),
    ...section(
      ["Week of", "reviews and gates skipped", "refusals overridden"],
      weeks.map((each) => [each.week, rate(each.skips, each.reviews), rate(each.overrides, each.refusals)]),
    ),
    ...reviews.runs > 0
      ? [`${count(reviews.runs, "review")}: ${reviews.rejected} blocked, ${perReview} findings per review.`]
      : [],
    `Markers saved ${count(saved, "check run")} (about ${duration(savedMs)}) and ${count(reviews.saved, "review")}.`,
  ];
}

function section(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  return rows.length === 0 ? [] : [table([head.map((title) => paint("bold", title)), ...cells])];
}

function rate(part: number, whole: number): string {
  return whole === 0 ? `${part} of 0` : `${part} of ${whole} (${Math.round(100 * part / whole)}%)`;
}
