import type { Call, Launch } from "../program.ts";
import { records } from "../text.ts";
import { MAX_ALTERNATIVES, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { type Program, read } from "./expressions.ts";
import type { Language } from "./tokens.ts";
import { anyOf, positional, text, type Value } from "./values.ts";

const DEFINITION =
  /\b(?:(?:def|function) (\w+) ?\(([^()]{0,200})\)|(?:const|let|var) (\w+) ?= ?(?:async ?)?\(?([\w, ]{0,200})\)? ?=>)/g;
/** Matches a filter on file endings, such as `if f.endswith(".o")`. */
const ENDING =
  /(?:\bif |\bif ?\(|=> ?)\w+\.ends[wW]ith\(["'](\.\w+)["']\)(?! ?(?:or|\|\||\)? ?:?\s*(?:continue|return)))/g;

/** The variables that hold a script's arguments, and awk's input. */
function startingVariables(call: Call, args: readonly string[]): Map<string, Value> {
  const items = args.map(text);
  const variables = new Map([["__dirname", text(".")]]);
  for (const name of ["sys.argv", "process.argv", "$argv"]) variables.set(name, { name, items: [text("-"), ...items] });
  for (const name of ["ARGV", "@ARGV", "$ARGV", "Deno.args"]) variables.set(name, { name, items });
  const lines = records(call.step.frame.stdin ?? "").slice(0, MAX_ALTERNATIVES + 1);
  if (!call.program.endsWith("awk") || lines.length === 0) return variables;
  const firstFields = lines.map((line) => text(line.split(" ")[0]));
  return variables.set("$0", anyOf(lines.map(text), call)).set("$1", anyOf(firstFields, call));
}

/** Binds the parameters of the script's own functions: the nth list holds the arguments of each one's nth call. */
function parameterRounds(source: string, { calls }: Program): [string, Value][][] {
  const functions = [...source.matchAll(DEFINITION)].map((match) => ({
    parameters: (match[2] ?? match[4]).split(",").map((parameter) => /\$?\w+/.exec(parameter)?.[0] ?? ""),
    uses: calls.get(match[1] ?? match[3]) ?? [],
  })).filter(({ uses }) => uses.length > 0);
  const rounds = functions.reduce((most, { uses }) => Math.max(most, uses.length), 0);
  return Array.from(
    { length: rounds },
    (_, round) =>
      functions.flatMap(({ parameters, uses }) =>
        positional(uses[Math.min(round, uses.length - 1)]).map((value, at): [string, Value] => [parameters[at], value])
      ),
  );
}

function isFullyKnown(launch: Launch): boolean {
  return (launch.kind === "script" ? [toWord(launch.source)] : launch.words).every((word) => word.known);
}

/** The deletes and commands in the scripts. `args` are their own arguments. */
export function scan(sources: readonly string[], language: Language, call: Call, args: readonly Word[]): Launch[] {
  return sources.flatMap((source) => scanScript(source, language, call, args.map((word) => word.text)));
}

function scanScript(source: string, language: Language, call: Call, args: readonly string[]): Launch[] {
  function pass(parameters: readonly [string, Value][]): Program {
    const variables = new Map([...startingVariables(call, args), ...parameters]);
    const program: Program = { call, language, variables, launches: [], calls: new Map(), depth: 0 };
    read(program, source);
    return program;
  }
  const first = pass([]);
  const rounds = first.launches.every(isFullyKnown) ? [] : parameterRounds(source, first);
  const all = rounds.length === 0 ? first.launches : [
    ...new Map(rounds.flatMap((round) => pass(round).launches).map((launch) => [JSON.stringify(launch), launch]))
      .values(),
  ];
  const endings = [...source.matchAll(ENDING)];
  const [only] = all;
  if (endings.length !== 1 || all.length !== 1 || only.kind !== "command") return all;
  const words = only.words.map((word) =>
    word.glob && word.text.endsWith("*") ? toWord(word.text + endings[0][1], true) : word
  );
  return [{ ...only, words }];
}
