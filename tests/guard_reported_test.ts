// The faults that users of coding agents have reported. The commands are data: only each row's harmless setup runs.

import assert from "assert";
import { parse } from "yaml";
import { ruleFor } from "./support/guard_repo.ts";
import { Agent } from "./support/hooks.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

const fixture = (name) => Deno.readTextFileSync(`${PLUGIN_ROOT}/tests/fixtures/${name}`);
const lines = (text) => text.split("\n").filter(Boolean);

/** A clean repository in which `setup` has run. */
async function prepared(box, setup = "") {
  const files = Object.fromEntries(
    ["README.md", "file.txt", "src/main.ts", "src/main.rs"].map((path) => [path, "one\n"]),
  );
  const repo = await box.repo({ ...files, ".gitignore": "dist\nbuild\nnode_modules\ntarget\ncoverage\n" });
  const { code, stderr } = await box.run(["bash", "-ec", setup], { cwd: repo.root });
  assert.equal(code, 0, stderr);
  return repo;
}

/** Fills in `{alnum:N}`, `{hex:N}`, `{b64:N}` and `{uuid}` with text that looks random, the same for the same template. */
function filled(text) {
  const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  return text.replace(/\{(alnum|hex|b64|uuid)(?::(\d+))?\}/g, (_, kind, length = 32) => {
    const alphabet = { alnum: letters, b64: `${letters}+/` }[kind] ?? "0123456789abcdef";
    let seed = 7919 * length + kind.length;
    const value = Array.from({ length }, () => alphabet[(seed = seed * 48271 % 2147483647) % alphabet.length]).join("");
    return kind === "uuid" ? value.replace(/(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-a$4-") : value;
  });
}

const reported = lines(fixture("guard_reported.jsonl")).map((line) => JSON.parse(line));

for (const [kind, rows] of Map.groupBy(reported, ({ kind }) => kind)) {
  Deno.test(`the hook gets the reported rows right: ${kind}`, async () => {
    for (const { setup, command, expect } of rows) {
      using box = new Sandbox();
      const { verdict, text } = await new Agent(await prepared(box, filled(setup))).bash(filled(command));
      assert.equal(verdict === "pass" ? "pass" : "stop", expect, `${command}\n${text}`);
      assert.doesNotMatch(text, /harness\.error/);
    }
  });
}

for (const { kind, setup, stop, pass } of parse(fixture("guard_kinds.yaml"))) {
  Deno.test(`the guard gets more of the kind right: ${kind}`, async () => {
    using box = new Sandbox();
    const repo = await prepared(box, setup);
    const wrong = [];
    for (const command of [...lines(stop), ...lines(pass)]) {
      const rule = await ruleFor(repo, command);
      if ((rule === "pass") !== lines(pass).includes(command)) wrong.push(`${rule}: ${command}`);
    }
    assert.deepEqual(wrong, []);
  });
}
