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

/** The runs of one type of agent, for reviews and workflow gates alike. */
export interface ReviewerRuns {
  readonly agent: string;
  readonly runs: number;
  readonly medianMs: number;
  readonly totalMs: number;
  /** Over the runs whose host reported them; null if none did. */
  readonly tokens: number | null;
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
  readonly reviewers: readonly ReviewerRuns[];
  readonly weeks: readonly Week[];
  readonly checks: readonly CheckTimes[];
}

export function summarise(log: Iterable<LogRecord>): Statistics {
  const blocks = new Map<string, number>();
  const reviews = { runs: 0, rejected: 0, findings: 0, saved: 0 };
  const reviewers = new Map<string, { times: number[]; tokens: number | null }>();
  const weeks = new Map<string, Week>();
  const mondays = new Map<string, string>();
  const checks = new Map<string, { times: number[]; failures: number; saved: number }>();

  for (const { at, gate, outcome, name = gate, ms = 0, findings = 0, tokens } of log) {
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
    if (gate === "reviewer") {
      const reviewer = reviewers.getOrInsertComputed(name, () => ({ times: [], tokens: null }));
      reviewer.times.push(ms);
      if (tokens !== undefined) reviewer.tokens = (reviewer.tokens ?? 0) + tokens;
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
    reviewers: [...reviewers].map(([agent, { times, tokens }]) => {
      const totalMs = times.reduce((sum, ms) => sum + ms, 0);
      return { agent, runs: times.length, medianMs: median(times), totalMs, tokens };
    }),
    weeks: [...weeks.values()].sort((a, b) => a.week.localeCompare(b.week)),
    checks: [...checks].map(([name, { times, failures, saved }]) => {
      const longestMs = times.reduce((most, ms) => Math.max(most, ms), 0);
      return { name, runs: times.length, failures, medianMs: median(times), longestMs, saved };
    }),
  };
}

function median(times: readonly number[]): number {
  return times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0;
}

function mondayOf(day: string): string {
  const date = new Date(day);
  date.setUTCDate(date.getUTCDate() - (date.getUTCDay() + 6) % 7);
  return date.toJSON()?.slice(0, 10) ?? day;
}
