import assert from "assert";
import * as fc from "fast-check";
import { DEFAULT_POLICY } from "../mod.ts";
import type { StepSettings } from "./keys.ts";
import { compileGlob } from "../../policy/compile_glob.ts";
import { resolveWorkflow } from "./resolve.ts";
import { newRun, recordOf, tokenOf } from "./run.ts";
import { advance, type RunEvent, stop, turnBound } from "./sequencer.ts";
import {
  demandAtEdit,
  demandAtPush,
  demandAtStop,
  inputsOf,
  isDue,
  isSettled,
  type Position,
  stateOf,
} from "./position.ts";

const SEEN = { tree: "tree", at: 0 };
const PATHS = ["src/a.ts", "src/b.ts", "README.md", "__proto__"];
const OPTIONS = { seed: 5, numRuns: 300 };

const gates = fc.array(
  fc.record({
    agent: fc.constantFrom(undefined, "planner", "plan-reviewer", "qa-reviewer"),
    when: fc.constantFrom<string[] | undefined>(undefined, ["impl"]),
    reads: fc.option(fc.nat(), { nil: undefined }),
    optional: fc.boolean(),
    max_blocks: fc.integer({ min: 1, max: 4 }),
  }),
  { minLength: 1, maxLength: 5 },
).map((all): StepSettings[] =>
  all.map((gate, at) => ({
    ...gate,
    skill: `g${at}`,
    reads: at > 0 && gate.reads !== undefined ? `g${gate.reads % at}` : undefined,
  }))
);

const positions = fc.tuple(gates, fc.nat(2), fc.boolean()).map(([all, entries, chosen]): Position => {
  const workflow = {
    default: true,
    entry: { require_ticket: false, gates: all.slice(0, entries) },
    gates: all.slice(entries),
  };
  const paths = { impl: { include: [compileGlob("src/**")], exclude: [] } };
  return {
    workflow: resolveWorkflow({ ...DEFAULT_POLICY, paths, workflows: { w: workflow } }, "w"),
    run: { ...newRun("id", "w", SEEN), chosen },
  };
});

const KINDS = [
  "edit",
  "users-edit",
  "claim",
  "forge",
  "skip",
  "approve",
  "reject",
  "check",
  "fail",
  "alter",
  "pause",
  "stop",
  "reset",
] as const;
const move = (...kinds: (typeof KINDS[number])[]) =>
  fc.record({ kind: fc.constantFrom(...kinds), pick: fc.nat(9), version: fc.nat(2) });
type Move = ReturnType<typeof move> extends fc.Arbitrary<infer Value> ? Value : never;
const histories = fc.array(move(...KINDS, "approve", "check", "claim", "check"), { maxLength: 80, size: "max" });

function eventOf(position: Position, { kind, pick, version }: Move): RunEvent | undefined {
  const gate = position.workflow.gates[pick % position.workflow.gates.length];
  const { skill } = gate;
  const token = tokenOf(position.run, skill);
  const artifact = { file: "file", fingerprint: `report ${version}` };
  const claim = recordOf(position.run, skill).result;
  const change = [{ path: PATHS[pick % PATHS.length], before: "v0", after: `v${version}` }];
  const report = { kind: "reported", skill, saw: inputsOf(position, gate), artifact } as const;
  switch (kind) {
    case "edit":
      return { kind: "observed", seen: SEEN, own: change, others: [] };
    case "users-edit":
      return { kind: "observed", seen: SEEN, own: [], others: change };
    case "claim":
    case "forge":
      return {
        kind: "claimed",
        skill,
        token: kind === "claim" ? token : tokenOf({ ...position.run, id: "other" }, skill),
      };
    case "skip":
      return { kind: "skipped", skill, token, reason: "why not" };
    case "approve":
    case "reject":
      return gate.members.length > 0 ? { ...report, rejection: kind === "reject" ? "no" : undefined } : undefined;
    case "check":
    case "fail":
      return claim &&
        {
          kind: "checked",
          skill,
          claim,
          artifact: claim.artifact ?? artifact,
          failure: kind === "fail" ? { kind: "verdict", text: "no" } : undefined,
        };
    case "alter":
      return { kind: "altered", skill, recheck: version > 0 };
    case "pause":
      return { kind: "released", notice: "paused" };
    case "reset":
      return { kind: "reset", skill };
    case "stop":
      return undefined;
  }
}

function play(start: Position, moves: readonly Move[]): Position {
  return moves.reduce((position, each) => {
    const event = eventOf(position, each);
    const run = event ? advance(position, event) : each.kind === "stop" ? stop(position).run : position.run;
    return { ...position, run: JSON.parse(JSON.stringify(run)) };
  }, start);
}

Deno.test("a turn always ends, whatever the agent does between its stops", async () => {
  const moves = fc.array(move(...KINDS.filter((kind) => !["stop", "reset", "pause"].includes(kind))));
  const between = fc.array(moves, { minLength: 1 });
  await fc.assert(
    fc.property(positions, histories, between, (start, history, moves) => {
      let position = play(start, history);
      for (let blocks = 0;; blocks++) {
        assert.ok(blocks <= turnBound(position.workflow));
        const { run, outcome } = stop(position);
        if (outcome.kind !== "block") return;
        position = play({ ...position, run }, moves[blocks % moves.length]);
      }
    }),
    OPTIONS,
  );
});

Deno.test("gates that keep reopening each other end at the turn's bound, with the push held", () => {
  const gate = (skill: string) => ({ skill, optional: false, max_blocks: 5 });
  const workflow = { default: true, entry: { require_ticket: false, gates: [] }, gates: [gate("a"), gate("b")] };
  let position = {
    workflow: resolveWorkflow({ ...DEFAULT_POLICY, workflows: { w: workflow } }, "w"),
    run: newRun("id", "w", SEEN),
  };
  for (let round = 0;; round++) {
    position = play(
      position,
      (["edit", "claim", "check"] as const).map((kind) => ({
        kind,
        pick: kind === "edit" ? 0 : round,
        version: round + 1,
      })),
    );
    const { run, outcome } = stop(position);
    position = { ...position, run };
    if (outcome.kind === "block") continue;
    assert.deepEqual([outcome.kind, round], ["exhausted", turnBound(position.workflow)]);
    return assert.ok(demandAtPush(position));
  }
});

Deno.test("no gate is passed without evidence on the content as it is", async () => {
  let passes = 0;
  await fc.assert(
    fc.property(positions, histories, (start, history) => {
      // What the agent's files were when each gate was last reported on or claimed, and last checked.
      const offered = new Set<string>();
      const checked = new Set<string>();
      let position = start;
      for (const each of history.filter(({ kind }) => kind !== "users-edit")) {
        const target = position.workflow.gates[each.pick % position.workflow.gates.length];
        const content = (gate = target) =>
          JSON.stringify(gate.entry ? [] : position.run.changes.filter(({ path }) => gate.concerns(path)));
        if (each.kind === (target.members.length > 0 ? "approve" : "claim")) {
          offered.add(target.skill + (each.kind === "approve" ? content() : ""));
        }
        if (each.kind === "check") checked.add(target.skill + content());
        position = play(position, [each]);
        for (const gate of position.workflow.gates) {
          const state = stateOf(position, gate);
          if (state === "skipped") assert.ok(gate.optional);
          if (state !== "passed") continue;
          passes++;
          assert.ok(
            offered.has(gate.skill + (gate.members.length > 0 ? content(gate) : "")) &&
              checked.has(gate.skill + content(gate)),
          );
          const read = position.workflow.gates.find(({ skill }) => skill === gate.reads);
          assert.ok(!read || isSettled(position, read));
        }
      }
    }),
    OPTIONS,
  );
  assert.ok(passes > 1000);
});

Deno.test("pauses, stops, resets and forged tokens settle no gate, and open neither an edit nor the push", async () => {
  await fc.assert(
    fc.property(
      positions,
      histories,
      fc.array(move("pause", "stop", "reset", "forge", "reject", "alter")),
      (start, history, moves) => {
        const before = play(start, history);
        // A reset only gives back what the gate had before its breaker opened.
        fc.pre(before.workflow.gates.every((gate) => stateOf(before, gate) !== "breaker"));
        const after = play(before, moves.filter(({ kind }) => kind !== "alter" || before.run.chosen));
        for (const gate of before.workflow.gates) assert.ok(isSettled(before, gate) || !isSettled(after, gate));
        for (const demand of [demandAtEdit, demandAtPush]) assert.ok(!demand(before) || demand(after));
      },
    ),
    OPTIONS,
  );
});

Deno.test("someone else's edit changes no gate that has passed, and makes none due", async () => {
  await fc.assert(
    fc.property(positions, histories, move("users-edit"), (start, history, edit) => {
      const before = play(start, history);
      const after = play(before, [edit]);
      for (const gate of before.workflow.gates) {
        assert.ok(!isSettled(before, gate) || isSettled(after, gate));
        assert.ok(isDue(before, gate) || !isDue(after, gate));
      }
    }),
    OPTIONS,
  );
});

Deno.test("from any state, doing what each stop asks leads to a clean stop", async () => {
  await fc.assert(
    fc.property(positions, histories, (start, history) => {
      const { gates } = start.workflow;
      let position = play(start, [
        ...history,
        ...gates.map((_, pick) => ({ kind: "reset" as const, pick, version: 0 })),
      ]);
      for (let steps = 0, demand = demandAtStop(position); demand; demand = demandAtStop(position)) {
        assert.ok(demand.kind === "gate" && ++steps <= gates.length);
        const pick = gates.indexOf(demand.gate);
        position = play(position, (["approve", "claim", "check"] as const).map((kind) => ({ kind, pick, version: 7 })));
      }
      assert.deepEqual([stop(position).outcome.kind, demandAtPush(position)], ["end", undefined]);
    }),
    OPTIONS,
  );
});
