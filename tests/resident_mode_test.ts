import assert from "assert";
import * as fc from "fast-check";
import { ModeTracker } from "../module/permission_mode.ts";
import { PLUGIN_ROOT } from "./support/sandbox.ts";

function captured(name) {
  return JSON.parse(Deno.readTextFileSync(`${PLUGIN_ROOT}/tests/fixtures/payloads/claude-code/${name}.json`));
}

Deno.test("the mode is unknown until an event carries it", () => {
  const modes = new ModeTracker();
  const prompt = captured("UserPromptSubmit");
  modes.note({ ...captured("SessionStart.startup"), session_id: prompt.session_id });
  assert.equal(modes.modeOf(prompt.session_id), "unknown");
  modes.note(prompt);
  assert.equal(modes.modeOf(prompt.session_id), "default");
});

Deno.test("a subagent's mode is its own", () => {
  const modes = new ModeTracker();
  const inside = captured("PostToolUse.SubagentHandback.in-subagent.auto");
  modes.note({ session_id: inside.session_id, permission_mode: "plan" });
  assert.equal(modes.modeOf(inside.session_id, inside.agent_id), "unknown");
  modes.note(inside);
  assert.equal(modes.modeOf(inside.session_id, inside.agent_id), "auto");
  modes.forget(inside.session_id, inside.agent_id);
  assert.equal(modes.modeOf(inside.session_id, inside.agent_id), "unknown");
  assert.equal(modes.modeOf(inside.session_id), "plan");
});

Deno.test("a mode from a newer host replaces the last one with unknown", () => {
  const modes = new ModeTracker();
  modes.note({ session_id: "s", permission_mode: "default" });
  modes.note({ session_id: "s", permission_mode: "review" });
  assert.equal(modes.modeOf("s"), "unknown");
});

Deno.test("threads that were seen long ago are dropped, and a busy one is kept", () => {
  const modes = new ModeTracker();
  for (let n = 0; n < 3000; n++) {
    modes.note({ session_id: "s", agent_id: `agent-${n}`, permission_mode: "auto" });
    if (n % 500 === 0) modes.note({ session_id: "s", permission_mode: "plan" });
  }
  assert.deepEqual(["agent-0", "agent-2999", undefined].map((id) => modes.modeOf("s", id)), [
    "unknown",
    "auto",
    "plan",
  ]);
});

Deno.test("each thread has the last mode that was reported for it", async () => {
  const freshness = fc.record({
    session_id: fc.constantFrom("a", "ab"),
    agent_id: fc.constantFrom(undefined, "b", "a"),
    permission_mode: fc.constantFrom(undefined, "default", "plan", "dontAsk"),
  });
  const property = fc.property(fc.array(freshness), freshness, (events, { session_id, agent_id }) => {
    const modes = new ModeTracker();
    for (const event of events) modes.note(event);
    const last = events.findLast((each) =>
      each.session_id === session_id && each.agent_id === agent_id && each.permission_mode
    );
    assert.equal(modes.modeOf(session_id, agent_id), last?.permission_mode ?? "unknown");
  });
  await fc.assert(property, { seed: 1 });
});
