// Labelled commands. They are data: nothing here runs one.

import assert from "assert";
import { guardRepo, ruleFor } from "./support/guard_repo.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

/** The rows that the guard gets wrong, each with what it decided. */
async function misjudged(path: string) {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const rows = Deno.readTextFileSync(path).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  assert.ok(rows.length > 200);
  const wrong = [];
  for (const { command, expect } of rows) {
    const rule = await ruleFor(repo, command);
    if ((rule === "pass") !== (expect === "allow")) wrong.push(`${rule}: ${command}`);
  }
  return wrong;
}

Deno.test("the guard gets every kind of difficulty right", async () => {
  assert.deepEqual(await misjudged(`${PLUGIN_ROOT}/tests/fixtures/guard_cases.jsonl`), []);
});

Deno.test("the guard tells each program's destructive uses from their look-alikes", async () => {
  assert.deepEqual(await misjudged(`${PLUGIN_ROOT}/tests/fixtures/guard_more_cases.jsonl`), []);
});

const everyday = Deno.env.get("HARNESS_EVERYDAY");

Deno.test("the guard stops at most two everyday commands", { ignore: !everyday }, async () => {
  const wrong = await misjudged(everyday ?? "");
  assert.ok(wrong.length <= 2, wrong.join("\n"));
});
