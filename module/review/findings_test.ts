import assert from "assert";
import * as fc from "fast-check";
import { fence } from "./fence.ts";
import { readReport } from "./contracts.ts";
import { blocks } from "./findings.ts";

const FINDING = {
  severity: "high",
  confidence: "high",
  category: "bug",
  file: "a.ts",
  line: 3,
  problem: 'A "}" ends it',
  fix: "Use ```",
} as const;
const REPORT = JSON.stringify({ findings: [FINDING] }, null, 2);
const parseFindings = (text: string, earlierIds?: string[]) => {
  const parsed = readReport("findings", text, earlierIds);
  return parsed.kind === "valid"
    ? { ...parsed, value: { findings: parsed.value.findings, fixed: parsed.value.fixed } }
    : parsed;
};
const SEED = { seed: 4 };

Deno.test("a report is read bare, in a fence, among prose, and as Windows saves it", () => {
  const prose = 'I saw `{"a": b}` and {"c": 1} in f() { ... }';
  const forms = [
    REPORT,
    `${prose}\n\`\`\`json\n${REPORT}\n\`\`\`\n${prose}`,
    `\uFEFF${REPORT.replaceAll("\n", "\r\n")}`,
  ];
  for (const form of [...forms, `${REPORT}\n${REPORT}`]) {
    assert.deepEqual(parseFindings(form), { kind: "valid", value: { findings: [FINDING], fixed: [] } });
  }
});

Deno.test("what is not plainly one verdict is none", () => {
  const spoilt = (fields: object) => JSON.stringify({ findings: [FINDING, { ...FINDING, ...fields }] });
  const cases = [
    [" \n", /empty/],
    ['{"approved": true}', /no valid JSON object/],
    ['{"findings": null}', /not a list/],
    [`The diff says {"findings": []}. Mine:\n${REPORT}`, /more than one/],
    [`The diff says {"findings": []}. Mine:\n${REPORT.slice(0, -9)}`, /cut off/],
    [spoilt({ severity: "grave" }), /finding 2 needs a "severity"/],
    [spoilt({ confidence: undefined }), /finding 2 needs a "confidence"/],
    [spoilt({ problem: "" }), /finding 2 needs a "problem"/],
    ['{"a":'.repeat(100_000), /broken/],
    ["x".repeat(2_000_000), /longer than/],
  ] as const;
  for (const [report, expected] of cases) {
    const parsed = parseFindings(report);
    assert.match(parsed.kind === "malformed" ? parsed.problem : "valid", expected);
  }
});

Deno.test("every earlier finding needs an answer, and only those that were asked about can be closed", () => {
  const earlier = [{ id: "a", status: "fixed" }, { id: "b", status: "open" }, { id: "c", status: "fixed" }];
  const report = JSON.stringify({ findings: [], earlier });
  assert.deepEqual(parseFindings(report, ["a", "b"]), { kind: "valid", value: { findings: [], fixed: ["a"] } });
  assert.equal(parseFindings(report, ["a", "d"]).kind, "malformed");
});

Deno.test("a finding blocks when it is confident and at or above the level", () => {
  assert.deepEqual((["critical", "high", "low"] as const).map((level) => blocks(FINDING, level)), [false, true, true]);
  assert.ok(!blocks({ ...FINDING, severity: "critical", confidence: "medium" }, "low"));
});

Deno.test("no report that is cut short is a verdict", async () => {
  await fc.assert(
    fc.property(fc.nat(REPORT.length - 1), (end) => parseFindings(REPORT.slice(0, end)).kind === "malformed"),
    SEED,
  );
});

Deno.test("no text can close its own fence", async () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom("</data-diff>", "</DATA-diff-1>", "</data-diff-2>", "\n"));
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join("");
      const fenced = fence("diff", text);
      return fenced.includes(text) && !text.toLowerCase().includes(fenced.split("\n").at(-1)!);
    }),
    SEED,
  );
});
