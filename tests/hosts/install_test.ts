import assert from "assert";
import { readTree } from "../../module/hosts/shared/tree.ts";
import { cloneHarness, publish } from "../support/hosts/release.ts";
import { addHosts, install, setup } from "../support/hosts/run.ts";
import { assertGuarded, HOSTS, runCommands } from "../support/hosts/session.ts";
import { PLUGIN_ROOT, Sandbox, writeFiles } from "../support/sandbox.ts";

const APPROVE = ["--approve-codex-hooks"];
/** For a marketplace install, which Codex's user approves in its own interface. */
const TRUSTING = { claude: {}, codex: { args: ["--dangerously-bypass-hook-trust"] } };

async function succeeds(running: ReturnType<Sandbox["run"]>) {
  const { code, stdout, stderr } = await running;
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

async function addFromMarketplace(box: Sandbox, source: string, { ref = "", id = "harness@harness" } = {}) {
  await succeeds(box.run(["claude", "plugin", "marketplace", "add", ref ? `${source}#${ref}` : source]));
  await succeeds(box.run(["claude", "plugin", "install", id]));
  await succeeds(box.run(["codex", "plugin", "marketplace", "add", source, ...ref ? ["--ref", ref] : []]));
  await succeeds(box.run(["codex", "plugin", "add", id]));
}

Deno.test("claude plugin validate passes on the checkout and on the installed copy", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  for (const root of [PLUGIN_ROOT, `${box.home}/.local/share/harness/plugin`]) {
    await succeeds(box.run(["claude", "plugin", "validate", root]));
    await succeeds(box.run(["claude", "plugin", "validate", `${root}/.claude-plugin/plugin.json`]));
  }
});

Deno.test("hooks need no clone, cache, registry or deno on PATH, under a path with a space", async () => {
  using box = new Sandbox();
  const home = `${box.home}/Ada O'Neil`;
  Object.assign(box.env, { XDG_DATA_HOME: `${home}/data`, CLAUDE_CONFIG_DIR: `${home}/c`, CODEX_HOME: `${home}/x` });
  await addHosts(box, ...HOSTS);
  const clone = await cloneHarness(box, "my clone");
  await succeeds(setup(box, APPROVE, clone.root));

  for (const gone of [clone.root, `${box.dir}/bin/deno`, `${home}/data/harness/cache`]) {
    Deno.removeSync(gone, { recursive: true });
  }
  Object.assign(box.env, {
    PATH: `${box.dir}/bin:/usr/bin:/bin`,
    DENO_DIR: `${box.dir}/empty`,
    NPM_CONFIG_REGISTRY: "http://127.0.0.1:0",
  });
  const repo = await box.repo(undefined, "my project");
  for (const host of HOSTS) await assertGuarded(host, repo);
  assert.match(await succeeds(box.run([`${box.home}/.local/bin/harness`, "setup"])), /^Nothing to change/);
});

Deno.test("an upgrade reaches both hosts, and says that Codex needs approval again", async () => {
  using box = new Sandbox();
  await addHosts(box, ...HOSTS);
  const clone = await cloneHarness(box);
  clone.write({ "module/retired.sh": "" });
  await succeeds(setup(box, APPROVE, clone.root));

  Deno.removeSync(`${clone.root}/module/retired.sh`);
  for (const file of ["deno.json", ".claude-plugin/plugin.json", ".codex-plugin/plugin.json"]) {
    clone.write({ [file]: clone.read(file).replace(/"version": ".*"/, '"version": "99.0.0"') });
  }
  clone.write({ "hooks/locate.sh": `: >"$HOME/upgraded"\n${clone.read("hooks/locate.sh")}` });
  assert.match(await succeeds(setup(box, [], clone.root)), /Codex is NOT protected yet/);
  assert.doesNotMatch(await succeeds(setup(box, APPROVE, clone.root)), /NOT protected/);

  assert.ok(!readTree(`${box.home}/.local/share/harness/plugin`).has("module/retired.sh"));
  const repo = await box.repo();
  for (const host of HOSTS) {
    Deno.removeSync(`${box.home}/upgraded`);
    await assertGuarded(host, repo);
    assert.ok(Deno.statSync(`${box.home}/upgraded`).isFile);
  }
});

Deno.test("without a Deno that runs, commands are denied with the repair, and setup is that repair", async () => {
  using box = new Sandbox();
  await addHosts(box, ...HOSTS);
  const clone = await cloneHarness(box);
  await succeeds(setup(box, APPROVE, clone.root));
  const kept = `${box.home}/.local/share/harness/runtime/deno`;
  Deno.removeSync(kept);
  // It tells its version, since the machine's own Deno would otherwise stand in.
  Deno.writeTextFileSync(kept, '#!/bin/sh\n[ "$1" = --version ] && echo deno 9.9.9\n', { mode: 0o755 });
  const repo = await box.repo();
  for (const host of HOSTS) {
    const { code, results } = await runCommands(host, repo, ["touch ran"]);
    assert.match(results[0], /npx -y deno task setup/);
    assert.equal(code, 0);
  }
  assert.equal(await repo.git("status", "--porcelain"), "");

  await succeeds(setup(box, [], clone.root));
  for (const host of HOSTS) await assertGuarded(host, repo);
});

Deno.test("a directory marketplace works, and with an empty cache and no network names the repair", async () => {
  using box = new Sandbox();
  await addHosts(box, ...HOSTS);
  await addFromMarketplace(box, (await cloneHarness(box)).root);
  const repo = await box.repo();
  const env = { DENO_DIR: `${box.dir}/empty`, NPM_CONFIG_REGISTRY: "http://127.0.0.1:0" };
  for (const host of HOSTS) {
    await assertGuarded(host, repo, TRUSTING[host]);
    // A plain command can be judged without any dependency; a substitution needs the shell parser.
    const { results } = await runCommands(host, repo, ["touch $(echo ran)"], { ...TRUSTING[host], env });
    assert.match(results[0], /cache.*npx -y deno task setup/);
  }
});

Deno.test("a git marketplace works, fires once beside setup, and is back after --remove", async () => {
  using box = new Sandbox();
  await addHosts(box, ...HOSTS);
  await addFromMarketplace(box, await publish(await cloneHarness(box), "v1"), { ref: "v1" });
  const settings = () => Deno.readTextFileSync(`${box.env.CLAUDE_CONFIG_DIR}/settings.json`);
  const before = settings();
  const repo = await box.repo();
  for (const host of HOSTS) await assertGuarded(host, repo, TRUSTING[host]);

  await succeeds(setup(box, APPROVE));
  for (const host of HOSTS) await assertGuarded(host, repo);

  assert.doesNotMatch(await succeeds(setup(box, ["--remove"])), /!/);
  assert.equal(settings(), before);
  assert.match(Deno.readTextFileSync(`${box.env.CODEX_HOME}/config.toml`), /ref = "v1"/);
  for (const host of HOSTS) await assertGuarded(host, repo, TRUSTING[host]);
});

Deno.test("a copy from another marketplace does not fire beside setup's", async () => {
  using box = new Sandbox();
  await addHosts(box, ...HOSTS);
  const clone = await cloneHarness(box);
  const catalog = ".claude-plugin/marketplace.json";
  writeFiles(clone.root, { [catalog]: JSON.stringify({ ...JSON.parse(clone.read(catalog)), name: "acme" }) });
  await addFromMarketplace(box, clone.root, { id: "harness@acme" });
  await succeeds(setup(box, APPROVE));
  const repo = await box.repo();
  for (const host of HOSTS) await assertGuarded(host, repo, TRUSTING[host]);
});

Deno.test("a marketplace added after setup does not fire twice", async () => {
  using box = new Sandbox();
  await install(box, ...HOSTS);
  const clone = await cloneHarness(box);
  await succeeds(box.run(["claude", "plugin", "marketplace", "add", clone.root]));
  await succeeds(box.run(["claude", "plugin", "install", "harness@harness"]));
  const { stderr } = await box.run(["codex", "plugin", "marketplace", "add", clone.root]);
  assert.match(stderr, /already added/);
  const repo = await box.repo();
  for (const host of HOSTS) await assertGuarded(host, repo);

  await succeeds(setup(box, ["--remove"]));
  await assertGuarded("claude", repo);
});
