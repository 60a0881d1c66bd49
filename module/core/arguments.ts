import { parseArgs } from "util";
import { suggest } from "./nearest.ts";
import { resolve } from "./paths.ts";
import { COMMON_OPTIONS, usageOf } from "./verb.ts";
import { type Call, UsageError, type Verb } from "./verb.ts";

/** Throws a `UsageError` for words that the verb does not take, unless they ask for help. */
export function parseCall(name: string, verb: Verb, args: readonly string[], cwd: string): Call {
  const known = { ...verb.options, ...COMMON_OPTIONS };
  const options = Object.fromEntries(
    Object.entries(known).map(([long, { short, value }]) => [
      long,
      { type: value ? "string" as const : "boolean" as const, ...short && { short } },
    ]),
  );
  const { values, positionals, tokens } = parseArgs({ args: [...args], options, strict: false, tokens: true });
  const value = (option: string): string | undefined => values[option] as string | undefined;
  const json = values.json === true;
  const call: Call = {
    operands: positionals,
    cwd: resolve(cwd, String(values.directory ?? ".")),
    json,
    flag: (option) => values[option] === true,
    value,
    report: (data, text) => console.log(json ? JSON.stringify(data, null, 2) : text),
  };
  if (call.flag("help")) return call;

  const mistake = (problem: string): UsageError => new UsageError(`${problem}\nUsage:\n${usageOf(name, verb)}`);
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    if (!Object.hasOwn(known, token.name)) {
      const choices = Object.keys(known).map((long) => `--${long}`);
      throw mistake(`Unknown option "${token.rawName}"; ${suggest(token.rawName, choices)}`);
    }
    const placeholder = known[token.name].value;
    if (placeholder && !token.value) throw mistake(`"${token.rawName}" needs a value: ${placeholder}`);
    if (!placeholder && token.value !== undefined) throw mistake(`"${token.rawName}" takes no value`);
  }
  const [least, most] = verb.operands ?? [0, 0];
  if (positionals.length < least) throw mistake("An argument is missing");
  if (positionals.length > most) throw mistake(`Unexpected argument "${positionals[most]}"`);
  return call;
}
