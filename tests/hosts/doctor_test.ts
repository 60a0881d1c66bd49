import assert from "assert";
import { adopt, harness } from "../support/hooks.ts";
import { install } from "../support/hosts/run.ts";
import { HOSTS } from "../support/hosts/session.ts";
import { Sandbox } from "../support/sandbox.ts";

async function doctor(repo) {
  const { code, stdout, stderr } = await harness(repo, ["doctor", "--json"]);
  assert.match(stdout, /^\{/, stderr);
  const all = JSON.parse(stdout).sections.flatMap(({ diagnoses }) => diagnoses);
  const failures = all.filter(({ state }) => state === "failed");
  assert.equal(code, failures.length > 0 ? 1 : 0);
  for (const { remedy } of failures) assert.ok(remedy);
  return { all, failures: failures.map(({ subject }) => subject).join("\n") };
}

for (const host of HOSTS) {
  Deno.test(`doctor trips every gate through the hooks that ${host} has installed`, async () => {
    using box = new Sandbox();
    await install(box, host);
    const { all, failures } = await doctor(await box.repo());
    assert.equal(failures, "");
    const stopped = all.flatMap(({ subject }) => /is stopped \(([\w-]+)\./.exec(subject)?.[1] ?? []);
    assert.deepEqual(stopped, ["git-push", "secrets", "check", "review", "workflow"]);
  });
}

Deno.test("doctor finds a gate that silently does nothing, and settings that switch hooks off", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  const repo = await box.repo({ ".claude/settings.local.json": '{"disableAllHooks": true}' });
  const gate = `${box.home}/.local/share/harness/plugin/lib/gate-checks.js`;
  const idle = 'async function checkOutgoing(){return{kind:"none"}}async function unused(';
  Deno.writeTextFileSync(gate, Deno.readTextFileSync(gate).replace("async function checkOutgoing(", idle));
  const { failures } = await doctor(repo);
  assert.match(failures, /"disableAllHooks" in .*settings\.local\.json/);
  assert.match(failures, /a commit that fails a check was NOT stopped/);
});

Deno.test("doctor finds hooks that Codex would skip, and a reviewer that is logged out", async () => {
  using box = new Sandbox();
  await install(box, "codex");
  const path = `${box.env.CODEX_HOME}/config.toml`;
  Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(/^(trusted_hash|model_provider) = .*$/gm, ""));
  const repo = await box.repo();
  await adopt(repo, "review:\n");
  const { failures } = await doctor(repo);
  assert.match(failures, /Codex silently skips \d+ hooks/);
  assert.match(failures, /reviewer is not logged in/);
});

Deno.test("doctor names all that a policy lacks, before it is trusted", async () => {
  using box = new Sandbox();
  const repo = await box.repo({
    "harness.yaml": `context: [gone.md]
checks: [{name: types, run: "CI=1 no-such-compiler . && echo ok", files: "*.elm"}]
workflows: {w: {gates: [{skill: audit, agent: auditor}, {skill: announce}]}}`,
  });
  const { failures } = await doctor(repo);
  for (
    const cause of [
      /nobody has trusted/,
      /gone\.md/,
      /"no-such-compiler"/,
      /"\*\.elm"/,
      /agent "auditor"/,
      /skill "announce"/,
    ]
  ) {
    assert.match(failures, cause);
  }
});

Deno.test("doctor finds a git hook that another tool has overwritten", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await harness(repo, ["init", "--yes", "--git-hooks"]);
  assert.doesNotMatch((await doctor(repo)).failures, /git's hooks/);
  repo.write({ ".git/hooks/pre-push": "#!/bin/sh\n" });
  assert.match((await doctor(repo)).failures, /no longer start Harness: pre-push$/m);
});
