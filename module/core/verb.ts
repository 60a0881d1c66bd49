/** The exit codes of `harness`. */
export const EXIT = {
  ok: 0,
  /** A gate refuses, or a check, review or diagnosis found a problem. */
  refused: 1,
  /** The command line or a file that the user wrote is wrong. */
  mistake: 2,
  couldNotRun: 3,
} as const;

export type ExitCode = typeof EXIT[keyof typeof EXIT];

/** The user's mistake. Its message is printed as it is. */
export class UsageError extends Error {}

export interface Option {
  /** The placeholder of its value, such as "FILE". Without one it is a switch. */
  readonly value?: string;
  readonly short?: string;
  readonly help: string;
}

export interface Call {
  readonly operands: readonly string[];
  /** Where to work: the current directory, or `-C`. */
  readonly cwd: string;
  readonly json: boolean;
  flag(name: string): boolean;
  value(name: string): string | undefined;
  /** Prints the result: `data` with `--json`, and otherwise `text`. Call it once. */
  report(data: unknown, text: string): void;
}

/** Each file of module/cli that main.ts lists exports one of these as `verb`. */
export interface Verb {
  /** What follows the verb's name, one form a line, such as "[NAME]". */
  readonly usage: readonly string[];
  readonly about: string;
  /** Whole command lines. */
  readonly examples: readonly string[];
  /** Every verb also has `--json`, `--help` and `-C`. */
  readonly options?: Readonly<Record<string, Option>>;
  /** The fewest and most operands. Default: none. */
  readonly operands?: readonly [least: number, most: number];
  run(call: Call): Promise<ExitCode>;
}

export const COMMON_OPTIONS: Readonly<Record<string, Option>> = {
  json: { help: "Print the result as JSON" },
  directory: { short: "C", value: "DIR", help: "Work in DIR" },
  help: { short: "h", help: "Show this help" },
};

export function usageOf(name: string, verb: Verb): string {
  return verb.usage.map((form) => `  harness ${name} ${form}`.trimEnd()).join("\n");
}
