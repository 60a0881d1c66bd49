// `harness` in Claude Code's real sandbox, which mounts /dev/null over dotfiles and makes most folders read-only.
import assert from "assert";
import { findProgram } from "../../module/hosts/shared/places.ts";
import { adopt } from "../support/hooks.ts";
import { bash } from "../support/hosts/messages_api.ts";
import { install, runClaude } from "../support/hosts/run.ts";
import { Sandbox } from "../support/sandbox.ts";

const canSandbox = findProgram("socat") && findProgram("bwrap") &&
  new Deno.Command("bwrap", { args: ["--ro-bind", "/", "/", "--unshare-all", "true"] }).outputSync().success;
const reason = canSandbox ? "" : " (ignored: it needs socat, and a bwrap that works)";

const EXPECTED = {
  "test -c .bashrc": /^/,
  "harness status": /due +check/,
  "harness check": /sound/,
  "harness explain 'git reset --hard'": /git reset/,
  "harness ci --base origin/main": /sound/,
  "harness flow w": /in force/,
  "harness map": /flowchart/,
  "harness log": /trusted/,
  "harness stats": /Week/,
  "harness doctor": /a forced push is stopped[^]*Harness is in force/,
};

Deno.test(`the verbs work inside Claude Code's sandbox${reason}`, { ignore: !canSandbox }, async () => {
  using box = new Sandbox();
  await install(box, "claude", "codex");
  const repo = await box.repo({ ".claude/skills/a/SKILL.md": "Do it.\n" });
  await repo.addRemote();
  await adopt(repo, "checks: [{name: sound, run: 'true'}]\nworkflows: {w: {gates: [{skill: a, verify: 'true'}]}}\n");
  repo.write({ "a.txt": "a\n" });
  const main = Object.keys(EXPECTED).map((command) => bash(`${command}; echo "exit $?"`));
  const settings = JSON.stringify({ sandbox: { enabled: true, failIfUnavailable: true } });
  const { results } = await runClaude(repo, { main }, { args: ["--settings", settings] });
  for (const [index, expected] of Object.values(EXPECTED).entries()) {
    assert.match(results[index], /^exit 0$/m);
    assert.match(results[index], expected);
  }
});
