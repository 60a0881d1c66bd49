import assert from "assert";
import { install } from "../support/hosts/run.ts";
import { Sandbox } from "../support/sandbox.ts";
import { harnessWithToyGate } from "../support/toy_gate.ts";

Deno.test("doctor runs a new gate's self-test through the installed hooks", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  const clone = await harnessWithToyGate(box);
  const setup = await box.run([`${clone.root}/bin/harness`, "setup", "--host", "claude"]);
  assert.equal(setup.code, 0, setup.stdout + setup.stderr);
  const { stdout, stderr } = await box.run([`${box.home}/.local/bin/harness`, "doctor"]);
  assert.match(stdout, /a toy's word is stopped \(toy\.word\)/, stderr);
});
