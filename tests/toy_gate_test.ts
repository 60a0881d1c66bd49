import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";
import { harnessWithToyGate } from "./support/toy_gate.ts";

Deno.test("a gate of one folder and one line has its key, and shows in a hook, status and doctor", async () => {
  using box = new Sandbox();
  const clone = await harnessWithToyGate(box);
  assert.equal(await clone.git("status", "--porcelain"), " M module/gates/mod.ts\n?? module/gates/toy/");
  assert.equal(await clone.git("diff", "--numstat"), "1\t0\tmodule/gates/mod.ts");
  const typed = await box.run(["deno", "check", "module/gates/mod.ts"], { cwd: clone.root });
  assert.equal(typed.code, 0, typed.stderr);

  const repo = await box.repo({ "harness.yaml": "toy: [oops]\n" });
  const harness = async (...args) => (await box.run([`${clone.root}/bin/harness`, ...args], { cwd: repo.root })).stdout;
  const agent = new Agent(repo, { pluginRoot: clone.root });
  repo.write({ "a.ts": "1" });
  assert.doesNotMatch((await agent.bash("git add . && git commit -m oops")).text, /toy\.word/);
  assert.match(await harness("trust"), /toy/);

  assert.match((await agent.bash("git add . && git commit -m oops")).text, /the message says oops \(rule toy\.word\)/);
  assert.equal((await agent.bash("git add . && git commit -m fine")).verdict, "pass");
  assert.match(await harness("status"), /due +toy +oops/);
  assert.match(await harness("doctor"), /the toy gate refuses oops/);

  // Nobody said that dropping a word only tightens, so it waits for trust.
  repo.write({ "harness.yaml": "toy: []\n" });
  assert.equal((await agent.bash("git add . && git commit -m oops")).verdict, "deny");
});
