// The forms that a report can take. One valibot schema gives a form's type, its validation and Codex's JSON Schema.
// Import this file lazily, so that a hook with nothing to review does not load valibot.
import * as v from "valibot";
import { SEVERITIES } from "./findings.ts";
import { jsonObjectIn } from "./json_object.ts";
import { PLAN_SECTIONS, planProblem } from "./plan_form.ts";

export type Contract = "findings" | "approval" | "plan" | "text";

export type Finding = Readonly<v.InferOutput<typeof FINDING>>;

/** A reply that meets its contract. The lists that the contract lacks are empty. */
export interface Report {
  readonly text: string;
  readonly findings: readonly Finding[];
  /** The ids of the earlier findings that are now fixed. */
  readonly fixed: readonly string[];
  /** Why an approval was withheld. */
  readonly objections: readonly string[];
  /** The concerns of an approval that was given. */
  readonly advice: readonly string[];
}

/** `problem` is a clause that can be sent back to the model, such as "it is empty". */
export type Parsed =
  | { readonly kind: "valid"; readonly value: Report }
  | { readonly kind: "malformed"; readonly problem: string };

/** Far above what a model can write in one reply. */
const MAX_REPORT_LENGTH = 1024 * 1024;
const CATEGORIES = ["secret", "auth", "injection", "data-loss", "bug", "rule", "instructions", "other"] as const;

/** Subagents are not held to the JSON Schema, so `tidy` first turns what they write into the form that `schema` wants. */
function lenient<Value>(
  tidy: (value: unknown) => unknown,
  schema: v.GenericSchema<unknown, Value>,
): v.GenericSchema<unknown, Value> {
  return v.pipe(v.optional(v.unknown(), null), v.transform(tidy), schema);
}

function trimmed(value: unknown): string {
  return typeof value === "string" ? value.trim() : "";
}

function lines(value: unknown): string[] {
  return [value ?? []].flat().map((each) => typeof each === "string" ? each.trim() : JSON.stringify(each))
    .filter(Boolean);
}

function oneOf<Word extends string>(name: string, words: readonly Word[]): v.GenericSchema<unknown, Word> {
  return lenient(
    (value) => trimmed(value).toLowerCase(),
    v.picklist(words, `needs a "${name}" of ${words.join(", ")}`),
  );
}

const FINDING = v.object({
  severity: oneOf("severity", SEVERITIES),
  confidence: oneOf("confidence", ["high", "medium", "low"]),
  category: v.fallback(oneOf("category", CATEGORIES), "other"),
  /** As the model wrote it; "" for a finding about no one file. */
  file: v.pipe(v.nullable(v.string('needs a "file"'), ""), v.trim(), v.string()),
  /** In the new version of the file. */
  line: lenient(
    (value) => Math.max(0, Number.parseInt(String(value))) || null,
    v.nullable(v.pipe(v.number(), v.integer())),
  ),
  problem: lenient((value) => trimmed(value) || null, v.string('needs a "problem"')),
  fix: lenient(trimmed, v.string()),
}, ({ path, expected }) => path ? `needs a ${expected}` : "is not an object");

const FINDINGS = v.object({
  findings: v.array(FINDING, '"findings" is not a list'),
  earlier: v.fallback(
    v.array(v.object({ id: lenient(String, v.string()), status: oneOf("status", ["fixed", "open"]) })),
    [],
  ),
});

const APPROVAL = v.object({
  approved: v.boolean('"approved" is neither true nor false'),
  feedback: lenient((value) => lines(value).join("\n"), v.string()),
  concerns: lenient(lines, v.array(v.string())),
});

/** The parts of a report that a contract fills, or a clause that says what is wrong with the reply. */
type Reading = Partial<Report> | string;

interface Definition {
  /** Tells the model what to write. A prompt ends with it. */
  readonly instructions: string;
  readonly schema?: v.GenericSchema;
  read(reply: string, earlierIds: readonly string[]): Reading;
}

export const CONTRACTS: Readonly<Record<Contract, Definition>> = {
  findings: {
    instructions: `Your report is one JSON object, and holds no other:
{"findings": [{"severity": …, "confidence": …, "category": …, "file": …, "line": …, "problem": …, "fix": …}], "earlier": []}
- severity: "critical" (exploitable, or loses data), "high" (some real users will meet it), "medium" (only a contrived input fails) or "low".
- confidence: "high" only if what you read shows it; "medium" if it rests on something that you could not see; or "low".
- category: ${CATEGORIES.map((category) => `"${category}"`).join(", ")}.
- file: the path from the repository's root. line: a line number in its new version, or null.
- problem: what goes wrong, and for which input. fix: the smallest change that mends it.
- earlier: {"id": …, "status": "fixed" or "open"} for each earlier finding whose id you were given, if any.
With nothing to report, "findings" is an empty list. Harness decides what blocks, so give no verdict.`,
    ...inJson(FINDINGS, ({ findings, earlier }, earlierIds) => {
      const statuses = new Map(earlier.map(({ id, status }) => [id, status]));
      const unanswered = earlierIds.find((id) => !statuses.has(id));
      if (unanswered) return `"earlier" does not say whether ${unanswered} is "fixed" or "open"`;
      return { findings, fixed: earlierIds.filter((id) => statuses.get(id) === "fixed") };
    }),
  },
  approval: {
    instructions: `Your report is one JSON object, and holds no other:
{"approved": true or false, "feedback": "…", "concerns": ["…"]}
- feedback: if you do not approve, exactly what must change. Its author sees nothing else of your reasoning.
- concerns: what is worth watching, but no reason to reject.`,
    ...inJson(APPROVAL, ({ approved, feedback, concerns }) => {
      if (approved) return { advice: concerns };
      const objections = [feedback, ...concerns].filter(Boolean);
      return objections.length > 0 ? { objections } : 'it does not approve, and gives no "feedback"';
    }),
  },
  plan: {
    instructions: `Your report is a plan in Markdown, with these headings: ## ${PLAN_SECTIONS.join(", ## ")}. ` +
      "Write it in the language of the task.",
    read: (reply) => planProblem(reply) ?? {},
  },
  text: { instructions: "Your report is your last message, in full.", read: () => ({}) },
};

/** Checks a reply against its contract. One bad finding makes the whole reply malformed, so that none is ever dropped. */
export function readReport(contract: Contract, text: string, earlierIds: readonly string[] = []): Parsed {
  const reading = text.trim() === ""
    ? "it is empty"
    : text.length > MAX_REPORT_LENGTH
    ? `it is longer than ${MAX_REPORT_LENGTH} characters`
    : CONTRACTS[contract].read(text, earlierIds);
  return typeof reading === "string"
    ? { kind: "malformed", problem: reading }
    : { kind: "valid", value: { text, findings: [], fixed: [], objections: [], advice: [], ...reading } };
}

/** The contract's JSON Schema for OpenAI's strict mode, where every key is required and no other is allowed. */
export async function strictSchema(contract: Contract): Promise<object | undefined> {
  const { schema } = CONTRACTS[contract];
  if (!schema) return undefined;
  const { $schema: _, ...strict } = (await import("valibot-json-schema")).toJsonSchema(schema, {
    typeMode: "output",
    overrideSchema: ({ jsonSchema: json }) =>
      json.properties && { ...json, required: Object.keys(json.properties), additionalProperties: false },
  });
  return strict;
}

/** A contract whose reply holds one JSON object, which is recognised by the schema's first key. */
function inJson<Schema extends v.GenericSchema & { readonly entries: v.ObjectEntries }>(
  schema: Schema,
  interpret: (value: v.InferOutput<Schema>, earlierIds: readonly string[]) => Reading,
): Omit<Definition, "instructions"> {
  return {
    schema,
    read(reply, earlierIds): Reading {
      const object = jsonObjectIn(reply, Object.keys(schema.entries)[0]);
      if (typeof object === "string") return object;
      const result = v.safeParse(schema, object, { abortEarly: true });
      if (result.success) return interpret(result.output, earlierIds);
      const [{ path, message }] = result.issues;
      return typeof path?.[1]?.key === "number" ? `finding ${path[1].key + 1} ${message}` : message;
    },
  };
}
