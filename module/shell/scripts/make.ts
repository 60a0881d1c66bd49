// Finds the recipes that a call of make runs.

import { resolve } from "../../core/paths.ts";
import { shellQuote } from "../../core/text.ts";
import { parseOptions } from "../options.ts";
import type { Call, Launch } from "../program.ts";
import { pathOf } from "../state.ts";
import { isKnown, toWord } from "../trace.ts";
import { Makefile } from "./makefile.ts";
import { isEnvFile, shortPath, textAt } from "./stored.ts";

const OPTIONS = "C|directory= f|file|makefile= I|include-dir= o|old-file= W|what-if= j|jobs=? l|load-average=? " +
  "O|output-sync=? n|dry-run|just-print|recon q|question t|touch v|version h|help";

/** The launches for `goals`, each after those for its prerequisites. */
function recipes(makefile: Makefile, goals: readonly string[], file: string, seen: Set<string>): Launch[] {
  const { rules } = makefile;
  return goals.flatMap((goal): Launch[] => {
    const rule = rules.get(goal);
    if (!rule || seen.has(goal)) return [];
    seen.add(goal);
    const automatic = { "@": goal, "<": rule.prerequisites[0] ?? "", "^": rule.prerequisites.join(" ") };
    const lines = rule.recipe.flatMap((line) => makefile.expand(line, automatic).split("\n"))
      .map((line) => line.replace(/^[\s@+-]+/, ""));
    // A recipe that makes a file is taken to run only where that file is missing.
    const makesFile = /[./]/.test(goal) && !rules.get(".PHONY")?.prerequisites.includes(goal);
    return [
      ...recipes(makefile, rule.prerequisites, file, seen),
      ...(rules.has(".ONESHELL") ? [lines.join("\n")] : lines).map((line): Launch => ({
        kind: "script",
        source: makesFile ? `test -e ${shellQuote(goal)} || {\n${line}\n}` : line,
        stored: `"${goal}" of ${file}`,
      })),
    ];
  });
}

export async function makeRecipes(call: Call): Promise<Launch[]> {
  const { env } = call;
  // Expanding a Makefile counts against the limits of the scripts, not those of the line.
  const trace = { ...call.trace, script: { name: "", running: [] } };
  const options = parseOptions(call.args, OPTIONS);
  const dir = options.values("C").reduce(pathOf, call.cwd);
  if (dir === undefined || options.has("n", "q", "t", "v", "h")) return [];
  const words = options.operands.map(({ text }) => text);
  const given = new Map(words.flatMap((word) => {
    const [, name, value] = /^([\w.-]+):?=(.*)/s.exec(word) ?? [];
    return name ? [[name, value]] : [];
  }));
  const environment = new Map([
    ...Object.entries({ MAKE: "make", RM: "rm -f", CURDIR: dir, PWD: call.cwd ?? dir, HOME: trace.context.home }),
    ...[...env].map(([name, { text }]) => [name, text] as const),
  ]);

  const included = new Set<string>();
  async function include(name: string): Promise<string | undefined> {
    if (!isKnown(name) || isEnvFile(name) || included.has(name)) return undefined;
    included.add(name);
    return await textAt(call, resolve(dir ?? "/", name));
  }
  for (const name of options.has("f") ? [options.value("f")?.text ?? ""] : ["Makefile", "GNUmakefile", "makefile"]) {
    const text = await include(name);
    if (text === undefined) continue;
    const makefile = new Makefile(trace, given, environment);
    await makefile.read(text, include);
    // A number is the value of `-j`.
    const named = words.filter((word) => !/=|^\d+$/.test(word));
    const goals = named.length > 0 ? named : [makefile.defaultGoal ?? ""];
    // A make that a recipe starts gets the variables of the command line through its environment.
    const inherited = new Map([...env, ...[...given].map(([name, value]) => [name, toWord(value)] as const)]);
    return recipes(makefile, goals, shortPath(trace, resolve(dir, name)), new Set())
      .map((launch) => ({ ...launch, chdir: toWord(dir), env: inherited }));
  }
  return [];
}
