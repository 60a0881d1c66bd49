import assert from "assert";
import * as fc from "fast-check";
import { KEYS } from "../module/engine/keys.ts";
import { loosenings, parsePolicy } from "../module/engine/policy.ts";
import { beforeTrust, underOrganisation } from "../module/policy/keys.ts";

const policy = (text) => parsePolicy(text).policy ?? assert.fail(text);

/** Each pair is a policy and a strictly looser one. */
const PAIRS = [
  ["", "guard: {off: [cloud]}"],
  ["guard: {protected_branches: [main, dev]}", "guard: {protected_branches: [main]}"],
  ["guard: {rules: [{id: a, command: b}]}", "guard: {rules: [{id: a, command: b, verdict: confirm}]}"],
  ["", "secrets: {allow_paths: [x]}"],
  ["", "permissions: {allow: [npm test]}"],
  ["permissions: {deny: [npm publish]}", ""],
  ["checks: [{name: a, run: b, on: [commit, push]}]", "checks: [{name: a, run: b}]"],
  ["checks: [{name: a, run: b}]", "checks: [{name: a, run: b, files: '*.ts'}]"],
  ["review:", ""],
  ["review: {block_at: low}", "review:"],
  ["review:", "review: {exclude: [src]}"],
  ["workflows: {w: {gates: [{skill: a}, {skill: b}]}}", "workflows: {w: {gates: [{skill: a}]}}"],
  ["workflows: {w: {permissions: read-only}}", "workflows: {w: {}}"],
];

Deno.test("a looser policy waits for trust, and a tighter one does not", () => {
  for (const [strict, loose] of PAIRS) {
    assert.equal(loosenings(policy(strict), policy(loose)).length, 1, loose);
    assert.deepEqual(loosenings(policy(loose), policy(strict)), [], strict);
  }
});

Deno.test("a new command waits for trust", () => {
  const text =
    "{checks: [{name: a, run: x}], format: [{files: a, run: y}], workflows: {w: {gates: [{skill: s, verify: z}]}}}";
  assert.deepEqual(loosenings(policy(""), policy(text)), [
    "runs as a check: x",
    "runs as a formatter: y",
    "runs at a gate: z",
  ]);
});

Deno.test("no policy laid over another loosens it", async () => {
  const any = fc.constantFrom(...PAIRS.flat()).map(policy);
  await fc.assert(
    fc.property(any, any, (base, extra) => {
      assert.deepEqual(loosenings(base, beforeTrust(KEYS, base, extra)), []);
      const combined = underOrganisation(KEYS, base, extra);
      // Where the organisation asks for no review at all, any review is more than it asks.
      if (!base.review && Object.keys(base.workflows).length === 0) delete combined.review;
      assert.deepEqual(loosenings(base, combined).filter((line) => !line.startsWith("runs")), []);
    }),
    { seed: 2, numRuns: 300 },
  );
});
