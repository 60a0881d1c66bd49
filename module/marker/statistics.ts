import type { LogRecord } from "./log.ts";

export interface CheckTimes {
  readonly name: string;
  readonly runs: number;
  readonly failures: number;
  readonly medianMs: number;
  readonly longestMs: number;
  /** Runs that a marker saved. */
  readonly saved: number;
}

export interface Week {
  /** Its Monday, in UTC. */
  readonly week: string;
  /** Reviews and workflow gates that ended with a verdict or a skip, and how many of those were skips. */
  reviews: number;
  skips: number;
  /** Refusals, and how many refused calls the user then let through. */
  refusals: number;
  overrides: number;
}

export interface Statistics {
  /** Refusals and questions, most first. */
  readonly blocks: readonly { readonly rule: string; readonly count: number }[];
  readonly reviews: {
    readonly runs: number;
    readonly rejected: number;
    readonly findings: number;
    readonly saved: number;
  };
  readonly weeks: readonly Week[];
  readonly checks: readonly CheckTimes[];
}

export function summarise(log: Iterable<LogRecord>): Statistics {
  const blocks = new Map<string, number>();
  const reviews = { runs: 0, rejected: 0, findings: 0, saved: 0 };
  const weeks = new Map<string, Week>();
  const mondays = new Map<string, string>();
  const checks = new Map<string, { times: number[]; failures: number; saved: number }>();

  for (const { at, gate, outcome, name = gate, ms = 0, findings = 0 } of log) {
    const monday = mondays.getOrInsertComputed(at.slice(0, 10), mondayOf);
    const week = weeks.getOrInsertComputed(
      monday,
      () => ({ week: monday, reviews: 0, skips: 0, refusals: 0, overrides: 0 }),
    );
    const verdict = outcome === "passed" || outcome === "rejected";
    if (outcome === "refused" || outcome === "asked") blocks.set(name, (blocks.get(name) ?? 0) + 1);
    if (outcome === "refused") week.refusals++;
    if (outcome === "granted" || outcome === "accepted") week.overrides++;
    if (outcome === "skipped") week.skips++;
    if (outcome === "skipped" || (verdict && (gate === "review" || gate === "workflow"))) week.reviews++;
    if (gate === "review") {
      if (verdict) reviews.runs++;
      if (verdict) reviews.findings += findings;
      if (outcome === "rejected") reviews.rejected++;
      if (outcome === "reused") reviews.saved++;
    }
    if (gate === "check" && (verdict || outcome === "reused")) {
      const check = checks.getOrInsertComputed(name, () => ({ times: [], failures: 0, saved: 0 }));
      if (verdict) check.times.push(ms);
      else check.saved++;
      if (outcome === "rejected") check.failures++;
    }
  }
  return {
    blocks: [...blocks].map(([rule, count]) => ({ rule, count })).sort((a, b) => b.count - a.count),
    reviews,
    weeks: [...weeks.values()].sort((a, b) => a.week.localeCompare(b.week)),
    checks: [...checks].map(([name, { times, failures, saved }]) => {
      times.sort((a, b) => a - b);
      const [medianMs, longestMs] = [times[times.length >> 1] ?? 0, times.at(-1) ?? 0];
      return { name, runs: times.length, failures, medianMs, longestMs, saved };
    }),
  };
}

function mondayOf(day: string): string {
  const date = new Date(day);
  date.setUTCDate(date.getUTCDate() - (date.getUTCDay() + 6) % 7);
  return date.toJSON()?.slice(0, 10) ?? day;
}
