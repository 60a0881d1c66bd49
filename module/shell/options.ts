import type { Word } from "./types.ts";
import { dropStart, knownStart } from "./word.ts";

/** How a program's parser departs from GNU getopt, which takes options anywhere and abbreviations of long ones. */
export interface OptionStyle {
  /** Options end at the first operand, as for `sudo` or `ssh`. */
  readonly stopAtOperand?: boolean;
  /** Long options must be spelt in full. */
  readonly exact?: boolean;
  /** `--no-x` takes back an earlier `--x`, and `--x` an earlier `--no-x`, as in git. */
  readonly negation?: boolean;
  /** `-name` is a long option and there are no clusters, as in Go's flag package. */
  readonly singleDashLong?: boolean;
}

/** One option on the line, under the first of its names in the spec. */
export interface Option {
  readonly name: string;
  readonly value?: Word;
}

/** Parsed arguments. An option is asked for by any of its names, without dashes. */
export interface Options {
  /** Whether any of these options is given. */
  has(...names: readonly string[]): boolean;
  /** The last value of the option. */
  value(name: string): Word | undefined;
  values(name: string): Word[];
  /** Every option in force, in order, whether the spec names it or not. */
  readonly given: readonly Option[];
  readonly operands: readonly Word[];
  /** How many operands come before `--`, or undefined when there is no `--`. */
  readonly dashDash: number | undefined;
}

/** Entries for a table of programs, which give one value to each of the space-separated `names`. */
export function each<T>(names: string, value: T): Record<string, T> {
  return Object.fromEntries(names.split(" ").map((name) => [name, value]));
}

interface Definition {
  readonly name: string;
  readonly takes: "nothing" | "value" | "attached";
}

type Definitions = ReadonlyMap<string, Definition>;

const compiled = new Map<string, Definitions>();

function compile(spec: string): Definitions {
  const cached = compiled.get(spec);
  if (cached) return cached;
  const definitions = new Map<string, Definition>();
  for (const entry of spec.match(/\S+/g) ?? []) {
    const names = entry.replace(/=\??$/, "").split("|");
    const takes = entry.endsWith("=") ? "value" : entry.endsWith("=?") ? "attached" : "nothing";
    const definition: Definition = { name: names[0], takes };
    for (const name of names) definitions.set(name, definition);
  }
  compiled.set(spec, definitions);
  return definitions;
}

function findLong(definitions: Definitions, name: string, style: OptionStyle): Definition | undefined {
  if (definitions.has(name) && (name.length > 1 || style.singleDashLong)) return definitions.get(name);
  if (style.exact || style.singleDashLong) return undefined;
  const matches = new Set<Definition>();
  for (const [full, definition] of definitions) if (full.length > 1 && full.startsWith(name)) matches.add(definition);
  return matches.size === 1 ? [...matches][0] : undefined;
}

/**
 * Parses arguments as getopt would.
 *
 * `spec` lists options separated by white space, and `|` separates an option's names. A final `=` means that it takes a
 * value, and `=?` that it takes one only when attached (`-uno`, `--force-with-lease=main`). An option that the spec
 * leaves out is a flag under its own name. A word whose start is only known at run time is an operand.
 *
 * ```ts ignore
 * const options = parseOptions(args, "f|force m|message= u|untracked-files=?", { negation: true });
 * options.has("force");
 * options.value("m")?.text;
 * ```
 */
export function parseOptions(args: readonly Word[], spec: string, style: OptionStyle = {}): Options {
  const definitions = compile(spec);
  const given: Option[] = [];
  const takenBackAt = new Map<string, number>();
  let operands: Word[] = [];
  let dashDash: number | undefined;
  let index = 0;

  function readLong(word: Word, dashes: number): void {
    const equals = word.text.indexOf("=");
    const spelt = word.text.slice(dashes, equals < 0 ? undefined : equals);
    const definition = findLong(definitions, spelt, style);
    const name = definition?.name ?? spelt;
    if (style.negation) {
      const negative = spelt.startsWith("no-");
      const opposite = findLong(definitions, negative ? spelt.slice(3) : `no-${spelt}`, style);
      takenBackAt.set(opposite?.name ?? (negative ? spelt.slice(3) : `no-${name}`), given.length);
    }
    if (equals >= 0) given.push({ name, value: dropStart(word, equals + 1) });
    else given.push(definition?.takes === "value" ? { name, value: args[index++] } : { name });
  }

  function readCluster(word: Word): void {
    const letters = knownStart(word);
    for (let at = 1; at < letters.length; at++) {
      const { name, takes } = definitions.get(letters[at]) ?? { name: letters[at], takes: "nothing" };
      if (takes !== "nothing" && at + 1 < word.text.length) {
        given.push({ name, value: dropStart(word, at + 1) });
        return;
      }
      given.push(takes === "value" ? { name, value: args[index++] } : { name });
    }
  }

  while (index < args.length) {
    const word = args[index++];
    const start = knownStart(word);
    if (word.text === "--") {
      dashDash = operands.length;
      break;
    }
    if (!start.startsWith("-") || word.text === "-") {
      operands.push(word);
      if (style.stopAtOperand) break;
    } else if (start.startsWith("--")) readLong(word, 2);
    else if (style.singleDashLong) readLong(word, 1);
    else readCluster(word);
  }
  operands = operands.concat(args.slice(index));

  const inForce = given.filter((option, at) => at >= (takenBackAt.get(option.name) ?? 0));
  function named(name: string): Option[] {
    const first = definitions.get(name)?.name ?? name;
    return inForce.filter((option) => option.name === first);
  }
  function values(name: string): Word[] {
    return named(name).flatMap((option) => option.value ?? []);
  }
  return {
    has: (...names) => names.some((name) => named(name).length > 0),
    value: (name) => values(name).at(-1),
    values,
    given: inForce,
    operands,
    dashDash,
  };
}
