import * as v from "valibot";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { excerpt, messageOf } from "../core/text.ts";
import { suggest } from "../core/nearest.ts";
import { entriesOf, type KeyError, type KeyPath, type PolicyKeys } from "./keys.ts";
import { type Policy, POLICY_FILE } from "./policy.ts";
import { about, mapping } from "./schema.ts";

/** The deepest nesting of brackets. The schema itself goes six deep. */
const MAX_DEPTH = 64;

export type Parsed =
  | { readonly kind: "policy"; readonly policy: Policy }
  | {
    readonly kind: "problems";
    /** Each reads `file:line: what is wrong`. */
    readonly problems: readonly string[];
    /** The policy without the top-level keys that fail their schemas; absent when the text is no YAML mapping. */
    readonly rest?: Policy;
    /** Whether every key meets its schema, so that `rest` is the whole policy. */
    readonly meetsSchema?: boolean;
  };

type Located = readonly [offset: number, message: string];

export function policySchema(keys: PolicyKeys): v.GenericSchema<unknown, Policy> {
  return mapping({
    version: about("The format of this file", v.optional(v.literal(1, "this Harness reads version 1"), 1)),
    ...Object.fromEntries(entriesOf(keys).map(([name, { schema }]) => [name, schema])),
  }) as v.GenericSchema as v.GenericSchema<unknown, Policy>;
}

/** Validates the text of a policy file. It reports all problems together, each with its line. */
export function parsePolicy(keys: PolicyKeys, source: string, file: string = POLICY_FILE): Parsed {
  const text = source.replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const report = (found: readonly Located[]): Parsed & { kind: "problems" } => {
    const problems = [slipsIn(text), found].flatMap((each) => each.toSorted(([a], [b]) => a - b))
      .map(([offset, message]) => `${file}:${Math.max(1, lines.linePos(offset).line)}: ${message}`);
    return { kind: "problems", problems: [...new Set(problems)] };
  };
  if (new RegExp(`(?:[[{]\\s*|- +){${MAX_DEPTH}}`).test(text)) {
    return report([[0, `it nests more than ${MAX_DEPTH} levels deep`]]);
  }

  const options = { lineCounter: lines, prettyErrors: false, merge: true };
  const document = parseDocument(text, options);
  // A warning is an unknown tag, which is how YAML reads an unquoted "!pattern".
  const syntaxErrors = [...document.errors, ...document.warnings];
  if (syntaxErrors.length > 0) return report(syntaxErrors.map((error) => [error.pos[0], error.message]));
  let input: unknown;
  try {
    input = document.toJS() ?? {};
  } catch (error) {
    const alias = /: (\S+)$/.exec(messageOf(error))?.[1];
    const hint = alias ? "; put a value that starts with * in quotes" : "";
    return report([[text.indexOf(`*${alias}`), `${messageOf(error)}${hint}`]]);
  }

  const { errors, rest, meetsSchema } = validate(keys, input);
  if (rest && errors.length === 0) return { kind: "policy", policy: rest };
  const located = errors.map(({ path, message }): Located => [offsetOf(document, path), `${label(path)}${message}`]);
  return { ...report(located), rest, meetsSchema };
}

/** The keys that meet their schemas are asked for their own errors too, so that one round of repairs is enough. */
function validate(keys: PolicyKeys, input: unknown): { errors: KeyError[]; rest?: Policy; meetsSchema: boolean } {
  const schema = policySchema(keys);
  const errors = (v.safeParse(schema, input).issues ?? []).map(toKeyError);
  const failed = new Set(errors.map(({ path }) => path.at(0)));
  if (failed.has(undefined)) return { errors, meetsSchema: false };
  const rest = v.parse(schema, Object.fromEntries(Object.entries(input!).filter(([name]) => !failed.has(name))));
  for (const [name, key] of entriesOf(keys)) {
    if (key.refersTo?.some((other) => failed.has(other))) continue;
    for (const { path, message } of key.errors?.(rest[name], rest) ?? []) {
      errors.push({ path: [name, ...path], message });
    }
  }
  return { errors, rest, meetsSchema: failed.size === 0 };
}

/** Slips of typing and pasting. YAML's own errors for them name something else, often on another line. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^ *\t(?=[ \t]*[^\s#])/gm, "this line is indented with a tab; use spaces"],
  [/^ *(?:- *)?(?:[\w-]+:)?[\u00A0\u3000]/gm, "this line has a no-break or wide space; use a plain one"],
  [/^```/gm, "this line is a Markdown fence; remove it"],
];

function slipsIn(text: string): Located[] {
  return SLIPS.flatMap(([slip, message]) => Array.from(text.matchAll(slip), ({ index }): Located => [index, message]));
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number without quotes or unit",
  boolean: "true or false",
  array: "a list",
  record: "keys and values",
  object_with_rest: "keys and values",
};

function toKeyError(issue: v.BaseIssue<unknown>): KeyError {
  const path = (issue.path ?? []).map((item) => item.key as string | number);
  const last = issue.path?.at(-1);
  const parent = path.slice(0, -1);
  if (last?.type === "object" && Array.isArray(last.input)) {
    return { path: parent, message: "expected keys and values, found a list" };
  }
  if (issue.type === "never") {
    return { path, message: `unknown key; ${suggest(String(last?.key), issue.message.split(" "))}` };
  }
  if (last?.origin === "key" && issue.kind === "schema") {
    return { path: parent, message: `the key "${last.key}" is missing` };
  }
  if (issue.type === "picklist") {
    const choices = issue.expected?.match(/[\w-]+/g) ?? [];
    const problem = issue.input === null ? "it has no value" : `${found(issue.input)} is not allowed here`;
    return { path, message: `${problem}; ${suggest(String(issue.input ?? ""), choices)}` };
  }
  const expected = TYPE_NAMES[issue.type];
  if (!expected) return { path, message: issue.message };
  const unquoted = issue.type === "string" && issue.input !== null ? "; put it in quotes" : "";
  return { path, message: `expected ${expected}, found ${found(issue.input)}${unquoted}` };
}

function found(value: unknown): string {
  if (value === null) return "nothing";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "keys and values";
  return excerpt(JSON.stringify(value), 60);
}

function label(path: KeyPath): string {
  const text = path.map((key) => typeof key === "number" ? `[${key}]` : `.${excerpt(key, 60)}`).join("").slice(1);
  return text && `${text}: `;
}

/** Where the key or item at `path` starts, or the nearest one above it. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}
