// The parts from which gates build the schemas of their keys. A schema gives the type, the validation and the JSON Schema.
import * as v from "valibot";
import { compileGlob } from "./compile_glob.ts";
import { type Glob, hasOnlyNegations } from "./globs.ts";

/** A mapping with just these keys. Each unknown key is an issue of type `never` whose message lists the known ones. */
export function mapping<const Entries extends v.ObjectEntries>(entries: Entries): v.ObjectSchema<Entries, undefined> {
  const schema = v.objectWithRest(entries, v.never(Object.keys(entries).join(" ")));
  return schema as unknown as v.ObjectSchema<Entries, undefined>;
}

export function about<Schema extends v.GenericSchema>(description: string, schema: Schema): Schema {
  return v.pipe(schema, v.description(description)) as unknown as Schema;
}

/** It is lazy because the JSON Schema would drop a description that follows a transformation in the same pipe. */
export function transformed<Input, From, To>(
  schema: v.GenericSchema<Input, From>,
  change: (value: From) => To,
): v.GenericSchema<Input, To> {
  const piped = v.pipe(schema, v.transform(change));
  return v.lazy(() => piped);
}

/** A list, for which a single item may stand. */
export function list<Item extends v.GenericSchema<string, unknown>>(
  item: Item,
  least: number = 0,
): v.GenericSchema<string | string[], v.InferOutput<Item>[]> {
  const many = least > 0 ? v.pipe(v.array(item), v.minLength(least, "it is empty")) : v.array(item);
  const one = v.pipe(item, v.transform((value) => [value]));
  return v.lazy((input) => input === undefined ? v.union([one, many]) : Array.isArray(input) ? many : one);
}

export function wholeNumber(most: number): v.GenericSchema<number> {
  const message = `it must be a whole number from 1 to ${most}`;
  return v.pipe(v.number(), v.integer(message), v.minValue(1, message), v.maxValue(most, message));
}

/** A command's time limit, in seconds. The largest leaves a hook time to answer within its own limit. */
export const timeout = wholeNumber(1500);

export const text = v.pipe(
  v.string(),
  v.check((value) => value.trim() !== "", "it is empty"),
  v.check((value) => !value.includes("\uFFFD"), "it holds bytes that are not UTF-8; save the file as UTF-8"),
);
export const name = v.pipe(
  v.string(),
  v.regex(/^[^\s/\\]{1,64}$/, "a name has 1 to 64 characters, and no space or slash"),
);
export const projectPath = v.pipe(
  text,
  v.regex(/^(?![/~]|(.*\/)?\.\.(\/|$))/, "it must be a path inside the repository, relative to its root"),
);

/** Patterns of files that a gate leaves out. A list of only negations leaves out nothing. */
export const excludedFiles = list(v.pipe(
  text,
  v.maxLength(1000, "a pattern has at most 1000 characters"),
  v.regex(/^(?!.*\\[\w])/, "patterns separate folders with /, on every platform"),
  v.transform(compileGlob),
));

/** Patterns of files that a gate applies to. A list of only negations stands for all other files. */
export const includedFiles = transformed(
  excludedFiles,
  (globs): Glob[] => hasOnlyNegations(globs) ? [compileGlob("**"), ...globs] : globs,
);

/** Who runs a review. */
export const reviewer = v.optional(v.picklist(["auto", "subagent", "codex"]), "auto");
