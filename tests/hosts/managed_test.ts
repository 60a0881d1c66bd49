import assert from "assert";
import { addHosts, setup } from "../support/hosts/run.ts";
import { assertGuarded, HOSTS, runCommands } from "../support/hosts/session.ts";
import { PLUGIN_ROOT, Sandbox, writeFiles } from "../support/sandbox.ts";

const POLICY = `guard:
  rules:
    - { id: no-deploy, command: touch deployed, verdict: deny, reason: Deploys go through CI }
`;

/** In a mount namespace of its own: /etc gains the managed files, and the folder appears read-only at its place. */
const MOUNT = `set -e
out=$1 dir=$2
shift 2
mount -t overlay overlay -o "lowerdir=$out/etc:/etc" /etc
mount --bind "$out/harness" "$dir"
mount -o remount,bind,ro "$dir"
exec "$@"`;
const UNSHARE = ["unshare", ...Deno.uid() === 0 ? [] : ["--map-root-user"], "--mount", "--propagation", "private"];

async function canMount() {
  using box = new Sandbox();
  writeFiles(box.dir, { "etc/empty": "", "harness/empty": "" });
  const probe = box.run([...UNSHARE, "sh", "-c", MOUNT, "sh", box.dir, box.home, "true"]);
  return await probe.then(({ code }) => code === 0, () => false);
}

const ignore = !await canMount();
const reason = ignore ? " (ignored: this user cannot mount an overlay in a private namespace)" : "";

/** Gives the command that runs a program on a machine with the rollout. */
async function rollOut(box: Sandbox) {
  const [out, dir] = [`${box.dir}/out`, `${box.dir}/Company Tools`];
  writeFiles(box.home, { "organisation.yaml": POLICY });
  const options = ["--dir", dir, "--windows-dir", "C:\\Harness", "--out", out, "--policy", "organisation.yaml"];
  const { code, stderr } = await box.run([`${PLUGIN_ROOT}/bin/harness`, "managed", ...options]);
  assert.equal(code, 0, stderr);
  Deno.mkdirSync(dir);
  writeFiles(`${out}/etc`, {
    "codex/requirements.toml": Deno.readTextFileSync(`${out}/requirements.toml`),
    "claude-code/managed-settings.json": Deno.readTextFileSync(`${out}/managed-settings.json`),
    "github-copilot/managed-settings.json": Deno.readTextFileSync(`${out}/copilot-managed-settings.json`),
    "gemini-cli/settings.json": Deno.readTextFileSync(`${out}/gemini-settings.json`),
  });
  return { dir, wrapper: [...UNSHARE, "sh", "-c", MOUNT, "sh", out, dir] };
}

for (const host of ["copilot", "gemini"] as const) {
  Deno.test(
    `${host} runs a managed rollout, alone and in place of the user's install${reason}`,
    { ignore },
    async () => {
      using box = new Sandbox();
      await addHosts(box, host);
      const { wrapper } = await rollOut(box);
      const repo = await box.repo();
      for (const isInstalled of [false, true]) {
        if (isInstalled) assert.equal((await setup(box)).code, 0);
        const { results, stderr } = await runCommands(host, repo, ["touch deployed"], { wrapper });
        assert.match(results[0], /Deploys go through CI/);
        assert.doesNotMatch(stderr, /invalid/i);
      }
      await assertGuarded(host, repo, { wrapper });
    },
  );
}

for (const host of HOSTS) {
  Deno.test(`${host} runs a managed rollout read-only and offline${reason}`, { ignore }, async (test) => {
    using box = new Sandbox();
    await addHosts(box, host);
    const { dir, wrapper } = await rollOut(box);
    const env = { PATH: `${box.dir}/bin:/usr/bin:/bin`, DENO_DIR: `${box.dir}/empty` };
    const options = { wrapper, env };
    const repo = await box.repo();
    async function assertOrganisationRule() {
      const { results } = await runCommands(host, repo, ["touch deployed"], options);
      assert.match(results[0], /Deploys go through CI/);
      assert.throws(() => repo.read("deployed"));
    }

    await test.step("with no install or approval by the user", async () => {
      await assertGuarded(host, repo, options);
      await assertOrganisationRule();
    });

    await test.step("a trusted repository cannot loosen the organisation's policy", async () => {
      await repo.commit({ "harness.yaml": "guard:\n  off: [git]\n" });
      const { code, stderr } = await box.run([...wrapper, `${dir}/plugin/bin/harness`, "trust"], {
        cwd: repo.root,
        env,
      });
      assert.equal(code, 0, stderr);
      await assertGuarded(host, repo, options);
      await assertOrganisationRule();
    });

    await test.step("the user's own install neither fires twice nor weakens it", async () => {
      assert.equal((await setup(box, ["--host", host, "--approve-codex-hooks"])).code, 0);
      await repo.commit({ "harness.yaml": "version: 1\n" });
      await box.run([`${PLUGIN_ROOT}/bin/harness`, "trust"], { cwd: repo.root });
      await assertGuarded(host, repo, options);
      await assertOrganisationRule();
      const again = await box.run([...wrapper, `${PLUGIN_ROOT}/bin/harness`, "setup", "--host", host]);
      assert.equal(again.code, 0, again.stdout + again.stderr);
    });

    await test.step("the user cannot switch its hooks off", async () => {
      const args = host === "codex" ? ["--disable", "hooks"] : ["--settings", '{"disableAllHooks":true}'];
      await assertGuarded(host, repo, { ...options, args });
    });
  });
}
