import * as v from "valibot";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { excerpt, messageOf } from "../core/text.ts";
import { suggest } from "../core/nearest.ts";
import { type Policy, POLICY_FILE } from "./policy.ts";
import { type Fault, type KeyPath, referenceFaults } from "./references.ts";
import { POLICY_SCHEMA } from "./schema.ts";

/** The deepest nesting of brackets. The schema itself goes six deep. */
const MAX_DEPTH = 64;

export type Parsed =
  | { readonly kind: "policy"; readonly policy: Policy }
  /** Each problem reads `file:line: what is wrong`. */
  | { readonly kind: "problems"; readonly problems: readonly string[] };

type Located = readonly [offset: number, message: string];

/** Validates the text of a policy file. It reports all problems together, in the order of their lines. */
export function parsePolicy(source: string, file: string = POLICY_FILE): Parsed {
  const text = source.replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const report = (found: readonly Located[]): Parsed => {
    const problems = [...strayBlanks(text), ...found].sort(([a], [b]) => a - b)
      .map(([offset, message]) => `${file}:${Math.max(1, lines.linePos(offset).line)}: ${message}`);
    return { kind: "problems", problems: [...new Set(problems)] };
  };
  if (new RegExp(`(?:[[{]\\s*|- +){${MAX_DEPTH}}`).test(text)) {
    return report([[0, `it nests more than ${MAX_DEPTH} levels deep`]]);
  }

  const options = { lineCounter: lines, prettyErrors: false, merge: true };
  const document = parseDocument(text, options);
  // A warning is an unknown tag, which is how YAML reads an unquoted "!pattern".
  const errors = [...document.errors, ...document.warnings];
  if (errors.length > 0) return report(errors.map((error) => [error.pos[0], error.message]));
  let input: unknown;
  try {
    input = document.toJS() ?? {};
  } catch (error) {
    const alias = /: (\S+)$/.exec(messageOf(error))?.[1];
    const hint = alias ? "; put a value that starts with * in quotes" : "";
    return report([[text.indexOf(`*${alias}`), `${messageOf(error)}${hint}`]]);
  }

  const result = v.safeParse(POLICY_SCHEMA, input);
  const faults = result.success ? referenceFaults(result.output) : faultsBeside(result.issues.map(toFault), input);
  if (result.success && faults.length === 0) return { kind: "policy", policy: result.output };
  return report(faults.map(({ path, message }) => [offsetOf(document, path), `${label(path)}${message}`]));
}

/** Blanks that look like spaces but are none to YAML. Its own errors for them name something else. */
function strayBlanks(text: string): Located[] {
  return Array.from(text.matchAll(/^ *(\t)(?=\s*[^\s#])|^ *(?:-|[\w-]+:)?[\u00A0\u3000]/gm), (match) => [
    match.index,
    match[1]
      ? "this line is indented with a tab; use spaces"
      : "this line has a no-break or wide space; use a plain one",
  ]);
}

/** Adds the wrong references in the sections that are sound, so that one round of repairs is enough. */
function faultsBeside(faults: Fault[], input: unknown): Fault[] {
  const unsound = new Set(faults.map(({ path }) => path[0]));
  if (unsound.has("paths") || unsound.has("personas")) unsound.add("workflows");
  const rest = v.safeParse(POLICY_SCHEMA, Object.fromEntries(Object.entries(input!).filter(([k]) => !unsound.has(k))));
  return rest.success ? [...faults, ...referenceFaults(rest.output)] : faults;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number without quotes or unit",
  boolean: "true or false",
  array: "a list",
  record: "keys and values",
  object_with_rest: "keys and values",
};

function toFault(issue: v.BaseIssue<unknown>): Fault {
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
    return { path, message: `${found(issue.input)} is not allowed here; ${suggest(String(issue.input), choices)}` };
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
