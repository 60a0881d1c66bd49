// A real install of 0.1.0, used and then upgraded. Without the history, tests/upgrade_test.ts stands in for it.
import assert from "assert";
import { addHosts, setup } from "../support/hosts/run.ts";
import { HOSTS, runCommands } from "../support/hosts/session.ts";
import { Sandbox } from "../support/sandbox.ts";
import { AFTER_UPGRADE, hasHistory, projectsIn, unpackOldRelease, useOldRelease } from "../support/upgrade.ts";

Deno.test(
  "setup upgrades an install of 0.1.0, and all that it stored holds",
  { ignore: !hasHistory() },
  async (test) => {
    using box = new Sandbox();
    await addHosts(box, ...HOSTS);
    async function installFrom(clone?: string) {
      const { code, stdout, stderr } = await setup(box, ["--approve-codex-hooks"], clone);
      assert.equal(code, 0, stdout + stderr);
    }
    const installed = { pluginRoot: `${box.home}/.local/share/harness/plugin` };
    const old = await unpackOldRelease(box);
    await installFrom(old);
    await useOldRelease(box, old, installed);
    await installFrom();
    Deno.removeSync(old, { recursive: true });

    const open = projectsIn(box, installed);
    for (const host of HOSTS) {
      await test.step(`${host} holds the agent to the trusted policy`, async () => {
        // The project has no Makefile. Only this release matches the second entry.
        const { results } = await runCommands(host, open("active")[0], ["make deploy", "npm publish --help"]);
        assert.match(results[0], /rule no-deploy/);
        assert.match(results[1], /rule permissions\.deny/);
      });
    }
    for (const [behaviour, check] of Object.entries(AFTER_UPGRADE)) await test.step(behaviour, () => check(open));
  },
);
