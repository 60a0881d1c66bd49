import assert from "assert";
import * as fc from "fast-check";
import { readReport, strictSchema } from "./contracts.ts";

const SECTIONS = ["Scope", "Non-goals", "Files", "Steps", "Risks"];

Deno.test("a plan is read in the forms that models write", () => {
  const forms = [
    (name: string) => `## ${name}\r\n\r\nText\r\n`,
    (name: string) => `### 1. ${name} of the change\n- text\n`,
    (name: string) => `## ${name.replace("-", "\u2011").replace("Steps", "Implementation steps")}\ntext\n`,
    (name: string) => `**${name}:** text\n`,
    (name: string) => `- ${name.toUpperCase()}: 設定\n`,
    (name: string) => `"${name.toLowerCase().replace("-", "_")}": ["text"],`,
  ];
  for (const form of forms) assert.equal(readReport("plan", SECTIONS.map(form).join("")).kind, "valid", form("Scope"));
});

Deno.test("a report that lacks its substance is malformed", () => {
  const cases = [
    ["text", " \n", /empty/],
    ["plan", "The scope, non-goals, files, steps and risks are clear.", /no section "Scope"/],
    ["plan", JSON.stringify({ scope: "", non_goals: [], files: [], steps: [], risks: [] }), /sections are empty/],
    ["approval", "Looks good to me", /no valid JSON/],
    ["approval", '{"approved": "yes"}', /neither true nor false/],
    ["approval", '{"approved": false, "feedback": " "}', /no "feedback"/],
    ["approval", '{"approved": true} or {"approved": false}', /more than one/],
    ["findings", '{"approved": true}', /no valid JSON/],
  ] as const;
  for (const [contract, report, problem] of cases) {
    const parsed = readReport(contract, report);
    assert.match(parsed.kind === "malformed" ? parsed.problem : "valid", problem);
  }
});

Deno.test("no prose around a rejection turns it into an approval", async () => {
  await fc.assert(
    fc.property(fc.string(), fc.string(), (before, after) => {
      const parsed = readReport("approval", `${before}\n{"approved": false, "feedback": "No"}\n${after}`);
      assert.ok(parsed.kind === "malformed" || parsed.value.objections[0] === "No");
    }),
    { seed: 5 },
  );
});

Deno.test("a loosely written finding is tidied, and not refused", () => {
  const loose = {
    severity: " High",
    confidence: "LOW",
    category: "perf",
    file: null,
    line: "12-14",
    problem: " Slow ",
  };
  const parsed = readReport(
    "findings",
    JSON.stringify({ findings: [loose, { ...loose, line: -1, category: undefined }], earlier: 1 }),
  );
  const tidy = { severity: "high", confidence: "low", category: "other", file: "", line: 12, problem: "Slow", fix: "" };
  assert.deepEqual(parsed.kind === "valid" && parsed.value.findings, [tidy, { ...tidy, line: null }]);
  const fileless = readReport("findings", JSON.stringify({ findings: [{ ...loose, file: undefined }] }));
  assert.deepEqual(fileless, { kind: "malformed", problem: 'finding 1 needs a "file"' });
});

Deno.test("Codex gets each JSON contract as a strict schema", async () => {
  const object = (properties: object) => ({
    type: "object",
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  });
  const list = (items: object) => ({ type: "array", items });
  const text = { type: "string" };
  const oneOf = (words: string) => ({ type: "string", enum: words.split(" ") });
  assert.deepEqual(
    await strictSchema("approval"),
    object({ approved: { type: "boolean" }, feedback: text, concerns: list(text) }),
  );
  assert.deepEqual(
    await strictSchema("findings"),
    object({
      findings: list(object({
        severity: oneOf("critical high medium low"),
        confidence: oneOf("high medium low"),
        category: oneOf("secret auth injection data-loss bug rule instructions other"),
        file: text,
        line: { anyOf: [{ type: "integer" }, { type: "null" }] },
        problem: text,
        fix: text,
      })),
      earlier: list(object({ id: text, status: oneOf("fixed open") })),
    }),
  );
  assert.equal(await strictSchema("plan"), undefined);
});

Deno.test("a plan in another language needs five headings, and an English one its own sections", () => {
  const plan = (headings: string, text: string) => headings.split("|").map((each) => `${each}\n${text}\n`).join("");
  const cases = [
    ["## 範囲|## 対象外|## ファイル|## 手順|## リスク", "`src/a.ts` の定数を変更する", "valid"],
    ["【範囲】|【対象外】|【ファイル】|【手順】|【リスク】", "定数を変更する", "valid"],
    ["**Umfang**|**Nicht-Ziele**|**Dateien**|**Schritte**|**Risiken**", "Die Konstante wird geändert.", "valid"],
    ["## 範囲|## 手順", "定数を変更する", "malformed"],
    ["## 範囲|## 対象外|## ファイル|## 手順|## リスク", "", "malformed"],
    ["## Goal|## Why|## How|## When|## Who", "Change the constant in the module.", "malformed"],
  ];
  for (const [headings, text, kind] of cases) {
    assert.equal(readReport("plan", plan(headings, text)).kind, kind, headings);
  }
});
