// What a gate's report must look like, and what the engine makes of it. A model's own summary never decides.
import {
  blocks,
  describeFinding,
  type Finding,
  FINDINGS_CONTRACT,
  FINDINGS_SCHEMA,
  parseFindings,
  type Severity,
  strictObject,
} from "../../review/findings.ts";
import { jsonObjectIn, malformed, MAX_REPORT_LENGTH, type Parsed } from "../../review/report.ts";
import type { Contract } from "./resolve.ts";

/** A report, as far as it bears on the gate. */
export interface Reading {
  /** Any one of these rejects. */
  readonly objections: readonly string[];
  readonly advice: readonly string[];
  readonly findings: readonly Finding[];
}

const PLAN_SECTIONS = ["Scope", "Non-goals", "Files", "Steps", "Risks"];
const SECTION = "scope|non[-_ \\u2010-\\u2013]?goals|files|(?:implementation )?steps|risks";
/** A Markdown heading, a bold or plain label, or a JSON key. */
const HEADING = new RegExp(
  `^[ \\t]*(?:#+|\\*\\*)[ \\d.)*]*(${SECTION})\\b[^:*\\n]*[:*]*|^[ \\d.)*-]*(${SECTION})\\**:|"(${SECTION})"\\s*:`,
  "gim",
);

const TEXTS: Readonly<Record<Contract, string>> = {
  plan: `Your report is a plan in Markdown, with these headings: ${
    PLAN_SECTIONS.map((name) => `## ${name}`).join(", ")
  }.`,
  approval: `Your report is one JSON object, and holds no other:
{"approved": true or false, "feedback": "…", "concerns": ["…"]}
- feedback: if you do not approve, exactly what must change. Its author sees nothing else of your reasoning.
- concerns: what is worth watching, but no reason to reject.`,
  findings: FINDINGS_CONTRACT,
  text: "Your report is your last message, in full.",
};

const SCHEMAS: Readonly<Partial<Record<Contract, object>>> = {
  approval: strictObject({
    approved: { type: "boolean" },
    feedback: { type: "string" },
    concerns: { type: "array", items: { type: "string" } },
  }),
  findings: FINDINGS_SCHEMA,
};

export function contractText(contract: Contract): string {
  return TEXTS[contract];
}

export function contractSchema(contract: Contract): object | undefined {
  return SCHEMAS[contract];
}

/** `level` is the lowest severity at which a finding rejects. */
export function readReport(contract: Contract, report: string, level?: Severity): Parsed<Reading> {
  if (report.trim() === "") return malformed("it is empty");
  if (report.length > MAX_REPORT_LENGTH) return malformed(`it is longer than ${MAX_REPORT_LENGTH} characters`);
  switch (contract) {
    case "text":
      return valid({});
    case "plan":
      return readPlan(report);
    case "approval":
      return readApproval(report);
    case "findings": {
      const parsed = parseFindings(report);
      if (parsed.kind === "malformed") return parsed;
      const { findings } = parsed.value;
      const { objections = [], advice = [] } = Object.groupBy(
        findings,
        (each) => blocks(each, level) ? "objections" : "advice",
      );
      return valid({ findings, objections: objections.map(describeFinding), advice: advice.map(describeFinding) });
    }
  }
}

function valid(reading: Partial<Reading>): Parsed<Reading> {
  return { kind: "valid", value: { objections: [], advice: [], findings: [], ...reading } };
}

function readPlan(report: string): Parsed<Reading> {
  const key = (name: string): string => name.toLowerCase().replace(/implementation|[^a-z]/g, "");
  const headings = [...report.matchAll(HEADING)];
  const names = headings.map((match) => key(match[1] ?? match[2] ?? match[3]));
  const missing = PLAN_SECTIONS.filter((name) => !names.includes(key(name)));
  if (missing.length > 0) {
    return malformed(`the plan has no section ${missing.map((name) => `"${name}"`).join(" or ")}`);
  }
  // A step may have a "Files:" line of its own, so only a plan that says nothing under any heading is empty.
  const said = headings.some((match, at) =>
    /[\p{L}\p{N}]/u.test(report.slice(match.index + match[0].length, headings[at + 1]?.index))
  );
  return said ? valid({}) : malformed("the plan's sections are empty");
}

function readApproval(report: string): Parsed<Reading> {
  const object = jsonObjectIn(report, "approved");
  if (object.kind === "malformed") return object;
  const { approved, feedback, concerns } = object.value;
  if (typeof approved !== "boolean") return malformed('"approved" is neither true nor false');
  const lines = (value: unknown): string[] =>
    [value ?? []].flat().map((each) => typeof each === "string" ? each.trim() : JSON.stringify(each)).filter(Boolean);
  if (approved) return valid({ advice: lines(concerns) });
  const objections = [...lines(feedback), ...lines(concerns)];
  return objections.length > 0 ? valid({ objections }) : malformed('it does not approve, and gives no "feedback"');
}
