// Decides what a report means. A model's own summary of its findings never counts.
import { excerpt } from "../core/text.ts";
import type { Finding, Report } from "./contracts.ts";

/** The gravest first. */
export const SEVERITIES = ["critical", "high", "medium", "low"] as const;

export type Severity = typeof SEVERITIES[number];

export function isAtLeast(severity: Severity, level: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(level);
}

/** A confident finding at or above `level` blocks. Any other is advice. */
export function blocks(finding: Finding, level: Severity = "high"): boolean {
  return finding.confidence === "high" && isAtLeast(finding.severity, level);
}

/** A finding on one line, for the agent or the user. */
export function describeFinding({ severity, confidence, file, line, problem, fix }: Finding): string {
  const doubt = confidence === "high" ? "" : `, ${confidence} confidence`;
  const place = file && ` ${excerpt(file, 300)}${line ? `:${line}` : ""}:`;
  return `[${severity}${doubt}]${place} ${excerpt(problem, 1000)}${fix && ` Fix: ${excerpt(fix, 600)}`}`;
}

/** The objections and the advice of a report, with its findings sorted into the two. One objection rejects. */
export function verdictOf(report: Report, level?: Severity): Pick<Report, "objections" | "advice"> {
  const { objections = [], advice = [] } = Object.groupBy(
    report.findings,
    (finding) => blocks(finding, level) ? "objections" : "advice",
  );
  return {
    objections: [...report.objections, ...objections.map(describeFinding)],
    advice: [...report.advice, ...advice.map(describeFinding)],
  };
}
