// The findings contract, for every reviewer: `FINDINGS_CONTRACT` goes in the prompt, `FINDINGS_SCHEMA` to Codex,
// `parseFindings` reads the reply, and `blocks` decides. Nothing that a model says about its own verdict counts.
import { excerpt } from "../core/text.ts";
import { isFields } from "../core/json.ts";
import { jsonObjectIn, malformed, type Parsed } from "./report.ts";

/** The gravest first. */
export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
const CONFIDENCES = ["high", "medium", "low"] as const;
const CATEGORIES = ["secret", "auth", "injection", "data-loss", "bug", "instructions", "other"] as const;

export type Severity = typeof SEVERITIES[number];

export interface Finding {
  readonly severity: Severity;
  readonly confidence: typeof CONFIDENCES[number];
  readonly category: typeof CATEGORIES[number];
  /** As the model wrote it; "" for a finding about no one file. */
  readonly file: string;
  /** In the new version of the file. */
  readonly line: number | null;
  /** What goes wrong. */
  readonly problem: string;
  readonly fix: string;
}

export interface FindingsReport {
  readonly findings: readonly Finding[];
  /** The ids of the earlier findings that are now fixed. */
  readonly fixed: readonly string[];
}

export const FINDINGS_CONTRACT: string = `Your report is one JSON object, and holds no other:
{"findings": [{"severity": …, "confidence": …, "category": …, "file": …, "line": …, "problem": …, "fix": …}], "earlier": []}
- severity: "critical" (exploitable, or loses data), "high" (wrong in ordinary use), "medium" (wrong in rare cases) or "low".
- confidence: "high" only if what you read shows it; "medium" if it rests on something that you could not see; or "low".
- category: ${CATEGORIES.map((category) => `"${category}"`).join(", ")}.
- file: the path from the repository's root. line: a line number in its new version, or null.
- problem: what goes wrong, and for which input. fix: the smallest change that mends it.
- earlier: {"id": …, "status": "fixed" or "open"} for each earlier finding whose id you were given, if any.
With nothing to report, "findings" is an empty list. Harness decides what blocks, so give no verdict.`;

/** An object schema as strict mode wants it: every key required, and no others. */
export function strictObject(properties: Readonly<Record<string, object>>): object {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

export const FINDINGS_SCHEMA: object = strictObject({
  findings: {
    type: "array",
    items: strictObject({
      severity: { type: "string", enum: SEVERITIES },
      confidence: { type: "string", enum: CONFIDENCES },
      category: { type: "string", enum: CATEGORIES },
      file: { type: "string" },
      line: { type: ["integer", "null"] },
      problem: { type: "string" },
      fix: { type: "string" },
    }),
  },
  earlier: {
    type: "array",
    items: strictObject({ id: { type: "string" }, status: { type: "string", enum: ["fixed", "open"] } }),
  },
});

/** Reads a report, which must give a status for each of `earlierIds`. One bad finding spoils it: none is ever dropped. */
export function parseFindings(report: string, earlierIds: readonly string[] = []): Parsed<FindingsReport> {
  const object = jsonObjectIn(report, "findings");
  if (object.kind === "malformed") return object;
  const { findings: items, earlier } = object.value;
  if (!Array.isArray(items)) return malformed('"findings" is not a list');
  const findings: Finding[] = [];
  for (const [index, item] of items.entries()) {
    const finding = readFinding(item);
    if (typeof finding === "string") return malformed(`finding ${index + 1} ${finding}`);
    findings.push(finding);
  }
  const answers = Array.isArray(earlier) ? earlier.filter(isFields) : [];
  const statuses = new Map(answers.map(({ id, status }) => [String(id), oneOf(["fixed", "open"], status)]));
  const unanswered = earlierIds.find((id) => !statuses.get(id));
  if (unanswered) return malformed(`"earlier" does not say whether ${unanswered} is "fixed" or "open"`);
  return { kind: "valid", value: { findings, fixed: earlierIds.filter((id) => statuses.get(id) === "fixed") } };
}

/** The finding, or what is wrong with it. */
function readFinding(item: unknown): Finding | string {
  if (!isFields(item)) return "is not an object";
  const severity = oneOf(SEVERITIES, item.severity);
  const confidence = oneOf(CONFIDENCES, item.confidence);
  const problem = textOf(item.problem);
  if (!severity) return `needs a "severity" of ${SEVERITIES.join(", ")}`;
  if (!confidence) return `needs a "confidence" of ${CONFIDENCES.join(", ")}`;
  if (!problem) return 'needs a "problem"';
  if (typeof item.file !== "string" && item.file !== null) return 'needs a "file"';
  const line = Number.parseInt(String(item.line));
  const category = oneOf(CATEGORIES, item.category) ?? "other";
  const place = { file: textOf(item.file), line: line > 0 ? line : null };
  return { severity, confidence, category, ...place, problem, fix: textOf(item.fix) };
}

function oneOf<Word extends string>(words: readonly Word[], value: unknown): Word | undefined {
  return words.find((word) => word === textOf(value).toLowerCase());
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value.trim() : "";
}

export function isAtLeast(severity: Severity, level: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(level);
}

/** The engine's decision: a confident finding at or above `level` blocks, and any other is advice. */
export function blocks(finding: Finding, level: Severity = "high"): boolean {
  return finding.confidence === "high" && isAtLeast(finding.severity, level);
}

/** A finding on one line, for the agent or the user. */
export function describeFinding({ severity, confidence, file, line, problem, fix }: Finding): string {
  const doubt = confidence === "high" ? "" : `, ${confidence} confidence`;
  const place = file && ` ${excerpt(file, 300)}${line ? `:${line}` : ""}:`;
  return `[${severity}${doubt}]${place} ${excerpt(problem, 1000)}${fix && ` Fix: ${excerpt(fix, 600)}`}`;
}
