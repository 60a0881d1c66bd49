import assert from "assert";
import { harness } from "../support/hooks.ts";
import { listing, writeScript } from "../support/hosts/machine.ts";
import { cloneHarness } from "../support/hosts/release.ts";
import { addHosts, install, setup } from "../support/hosts/run.ts";
import { assertGuarded, HOSTS } from "../support/hosts/session.ts";
import { codexBinary } from "../support/hosts/tools.ts";
import { PLUGIN_ROOT, Sandbox } from "../support/sandbox.ts";

Deno.test("a failed upgrade leaves both hosts guarded by the earlier install, still approved", async () => {
  using box = new Sandbox();
  await install(box, ...HOSTS);
  const clone = await cloneHarness(box);
  clone.write({ "hooks/pre_tool_use.ts": "Deno.exit(1);\n" });
  for (const file of ["deno.json", ".claude-plugin/plugin.json", ".codex-plugin/plugin.json"]) {
    clone.write({ [file]: clone.read(file).replace(/"version": ".*"/, '"version": "99.0.0"') });
  }
  // The hosts write state of their own whenever they start.
  const others = /^clone$|^\.c(?:laude|odex)\/(?!plugins|settings|config)/;
  const before = listing(box.home, others);
  assert.equal((await setup(box, ["--approve-codex-hooks"], clone.root)).code, 1);
  assert.deepEqual(listing(box.home, others), before);
  const repo = await box.repo();
  for (const host of HOSTS) await assertGuarded(host, repo);
});

Deno.test("a Codex that is only an editor's extension is set up, and hooks find it after its update", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  box.env.PATH = `${box.dir}/bin:/usr/bin:/bin`;
  Deno.renameSync(`${box.dir}/bin/codex`, `${box.dir}/codex`);
  const platform = `${Deno.build.os === "darwin" ? "macos" : "linux"}-${Deno.build.arch}`;
  const path = (version) => `home/.vscode/extensions/openai.chatgpt-${version}/bin/${platform}/codex`;
  Deno.utimeSync(writeScript(box, path("9.0.0"), "echo codex-cli 0.99.0"), 0, 0);
  assert.match((await setup(box)).stdout, /Codex is NOT protected: .*0\.99\.0 is too old/);

  const program = writeScript(box, path("10.0.0"), `exec "${await codexBinary()}" "$@"`);
  assert.match((await setup(box, ["--approve-codex-hooks"])).stdout, /in force from your next session of Codex/);
  const repo = await box.repo();
  assert.equal((await harness(repo, ["doctor"])).code, 0);
  const lookUp = ["sh", "-c", 'harness_root=$0; . "$0/hooks/locate.sh"; command -v codex', PLUGIN_ROOT];
  assert.equal((await box.run(lookUp)).stdout, `${program}\n`);
  Deno.renameSync(`${box.dir}/codex`, `${box.dir}/bin/codex`);
  await assertGuarded("codex", repo);
});
