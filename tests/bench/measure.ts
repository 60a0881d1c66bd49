// Timing and reporting for the benchmarks.
//
//   const ms = await medians({ bare: bareScript(repo), hook: () => agent.bash("ls") });
//   return [ratio("a harmless command / bare Deno", ms.hook, ms.bare, { atMost: 1.5 })];

/** `round` counts from 0, warm-up included, and is the same for all variants, so that they can share an input. */
type Step = (round: number) => unknown;

/** What is timed. `prepare` runs before each `run`, off the clock. */
export type Variant = Step | { readonly prepare: Step; readonly run: Step };

export interface Rounds {
  /** Default: 30. */
  readonly rounds?: number;
  /** Rounds that are run first and not counted. Default: 2. */
  readonly warmUp?: number;
}

export interface Target {
  readonly atMost?: number;
  readonly atLeast?: number;
}

/** One line of the report. */
export interface Row extends Target {
  readonly name: string;
  readonly value: number;
  /** What `value` is divided by. The target then applies to the ratio. */
  readonly baseline?: number;
  readonly unit: string;
}

export function median(values: readonly number[]): number {
  if (values.length === 0) throw new Error("Cannot take the median of no values");
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function shuffled<T>(items: readonly T[]): T[] {
  return items.map((item) => ({ item, key: Math.random() })).sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** Each variant's median in milliseconds. */
export async function medians<Name extends string>(
  variants: Readonly<Record<Name, Variant>>,
  rounds?: Rounds,
): Promise<Record<Name, number>> {
  const times = Object.entries<number[]>(await samples(variants, rounds));
  return Object.fromEntries(times.map(([name, each]) => [name, median(each)])) as Record<Name, number>;
}

/** Each variant's time in each round. A round runs them all in a new order, so that noise hits them alike. */
export async function samples<Name extends string>(
  variants: Readonly<Record<Name, Variant>>,
  { rounds = 30, warmUp = 2 }: Rounds = {},
): Promise<Record<Name, number[]>> {
  const timed = Object.entries<Variant>(variants).map(([name, variant]) => ({ name, variant, times: [] as number[] }));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const { variant, times } of shuffled(timed)) {
      const { prepare, run } = typeof variant === "function" ? { prepare: undefined, run: variant } : variant;
      await prepare?.(round);
      const start = performance.now();
      await run(round);
      if (round >= warmUp) times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(timed.map(({ name, times }) => [name, times])) as Record<Name, number[]>;
}

/** What `times` took beyond `baseline` in the same round. */
export function added(times: readonly number[], baseline: readonly number[]): number[] {
  return times.map((time, round) => time - baseline[round]);
}

export function percentile95(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.95) - 1];
}

/** Two rows: the medians, to which the target applies, and the 95th percentiles. */
export function spread(name: string, times: readonly number[], baseline: readonly number[], target?: Target): Row[] {
  return [
    ratio(name, median(times), median(baseline), target),
    ratio("  95th percentile", percentile95(times), percentile95(baseline)),
  ];
}

/** `value` beside `baseline`, both in milliseconds unless `unit` says otherwise. */
export function ratio(name: string, value: number, baseline: number, options: Target & { unit?: string } = {}): Row {
  return { name, value, baseline, unit: "ms", ...options };
}

/** A figure that stands alone. */
export function figure(name: string, value: number, unit: string, target: Target = {}): Row {
  return { name, value, unit, ...target };
}

export function meetsTarget({ value, baseline = 1, atMost = Infinity, atLeast = -Infinity }: Row): boolean {
  return baseline > 0 && value / baseline <= atMost && value / baseline >= atLeast;
}

/** The rows as a Markdown table. */
export function table(rows: readonly Row[]): string {
  const lines = [["Measure", "Value", "Baseline", "Ratio", "Target", ""], ...rows.map(cellsOf)];
  const widths = lines[0].map((_, column) => Math.max(3, ...lines.map((cells) => cells[column].length)));
  lines.splice(1, 0, widths.map((width) => "-".repeat(width)));
  const pad = (cell: string, column: number) => column ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return lines.map((cells) => `| ${cells.map(pad).join(" | ")} |`).join("\n");
}

function cellsOf(row: Row): string[] {
  const { name, value, baseline, unit, atMost, atLeast } = row;
  const amount = (number: number) => `${number.toFixed(Math.abs(number) < 1000 ? 1 : 0)} ${unit}`;
  const target = atMost !== undefined ? `<= ${atMost}` : atLeast !== undefined ? `>= ${atLeast}` : "";
  const compared = baseline === undefined ? ["", ""] : [amount(baseline), (value / baseline).toFixed(2)];
  return [name, amount(value), ...compared, target, target && (meetsTarget(row) ? "met" : "MISSED")];
}
