// Setup without a host's program: Claude Code's editor extensions need only its settings. tests/hosts has the rest.
import assert from "assert";
import manifest from "../deno.json" with { type: "json" };
import { readTree } from "../module/hosts/shared/tree.ts";
import { Agent } from "./support/hooks.ts";
import { cloneHarness } from "./support/hosts/release.ts";
import { setup } from "./support/hosts/run.ts";
import { PLUGIN_ROOT, Sandbox, writeFiles } from "./support/sandbox.ts";

function machine(files: Record<string, string> = { ".claude/settings.json": '{\n  "model": "opus"\n}\n' }) {
  const box = new Sandbox();
  box.env.PATH = `${box.dir}/bin:/usr/bin:/bin`;
  writeFiles(box.home, files);
  return box;
}

const read = (box: Sandbox, path: string) => Deno.readTextFileSync(`${box.home}/${path}`);
const harness = (box: Sandbox, ...args: string[]) => box.run([`${PLUGIN_ROOT}/bin/harness`, ...args]);

Deno.test("every manifest carries the name, and the version of deno.json", () => {
  for (const file of [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".github/plugin/plugin.json"]) {
    const { name, version } = JSON.parse(Deno.readTextFileSync(`${PLUGIN_ROOT}/${file}`));
    assert.deepEqual([name, version], ["harness", manifest.version]);
  }
});

Deno.test("setup copies only what runs, and --remove leaves only backups", async () => {
  using box = machine({ ".claude/settings.json": '{ "model": "opus" }', ".profile": "umask 022" });
  Deno.chmodSync(`${box.home}/.claude/settings.json`, 0o600);
  const clone = await cloneHarness(box);
  clone.write({ ".env": "A=1", "notes.txt": "", "module/.env": "A=1" });
  const outsideClone = () => readTree(box.home, (path) => path !== "clone");
  const before = outsideClone();

  const { code, stdout, stderr } = await setup(box, ["--json"], clone.root);
  assert.equal(code, 0, stdout + stderr);
  assert.deepEqual(JSON.parse(stdout).active, ["claude"]);
  const copied = [...readTree(`${box.home}/.local/share/harness/plugin`).keys()];
  assert.deepEqual(
    copied.filter((path) => /^\.git(?!hub\/plugin\/)|\.env|^notes|^tests|_test\.ts|fast-check/.test(path)),
    [],
  );
  for (const file of ["settings.json", "settings.json.harness-backup"]) {
    assert.equal(Deno.statSync(`${box.home}/.claude/${file}`).mode! & 0o777, 0o600);
  }
  assert.equal((await box.run(["sh", "-lc", "harness --version"])).stdout, `harness ${manifest.version}\n`);

  assert.equal((await box.run([`${box.home}/.local/bin/harness`, "setup", "--remove"])).code, 0);
  const after = new Map(outsideClone().entries().filter(([path]) => !path.includes(".harness-backup")));
  assert.deepEqual(after, before);
  assert.match((await setup(box, ["--remove"])).stdout, /^Nothing to change/);
});

Deno.test("installed hooks load every dependency under their own grants, with no cache", async () => {
  using box = machine();
  await setup(box);
  box.env.DENO_DIR = `${box.dir}/empty`;
  const policy = 'guard:\n  protected_branches: ["release/*"]\npermissions:\n  deny: [make]\n';
  for (const event of ["PreToolUse", "PermissionRequest"]) {
    const repo = await box.repo({ "harness.yaml": policy }, event);
    const agent = new Agent(repo, { pluginRoot: `${box.home}/.local/share/harness/plugin` });
    const { verdict, text } = await agent.send(event, agent.call("Bash", { command: "for a in 1; do make; done" }));
    assert.equal(verdict, "deny");
    assert.doesNotMatch(text, /could not/);
    assert.match((await agent.bash("git push origin +release/1")).text, /protected branch/);
  }
});

Deno.test("the live test fails an install whose hooks only fail closed", async () => {
  using box = machine();
  const clone = await cloneHarness(box);
  clone.write({ "hooks/pre_tool_use.ts": "Deno.exit(1);\n" });
  const { code, stdout } = await setup(box, [], clone.root);
  assert.equal(code, 1);
  assert.match(stdout, /not in force in Claude Code: `git status` did not pass/);
});

Deno.test("a malformed settings.json is refused with its line, and nothing is written", async () => {
  using box = machine({ ".claude/settings.json": '{\n  "model": opus\n}\n' });
  const before = readTree(box.home);
  const { code, stderr } = await setup(box);
  assert.equal(code, 2);
  assert.match(stderr, /settings\.json:2: /);
  assert.deepEqual(readTree(box.home), before);
});

Deno.test("two setups at once add each rule once, and spare another program called harness", async () => {
  using box = machine({ ".claude/settings.json": "", ".local/bin/harness": "mine" });
  const runs = await Promise.all([setup(box), setup(box)]);
  assert.deepEqual(runs.map(({ code }) => code), [0, 0]);
  assert.match(runs[0].stdout, /another program/);
  assert.equal(JSON.parse(read(box, ".claude/settings.json")).permissions.allow.length, 1);
  await setup(box, ["--remove"]);
  assert.deepEqual([read(box, ".claude/settings.json"), read(box, ".local/bin/harness")], ["", "mine"]);
});

Deno.test("--no-profile leaves the shell's profile, and says what to run", async () => {
  using box = machine();
  assert.match((await setup(box, ["--no-profile"])).stdout, /export PATH=/);
  assert.throws(() => read(box, ".profile"));
});

Deno.test("with no host, setup says so and writes nothing", async () => {
  using box = machine({});
  const { code, stderr } = await setup(box, ["--host", "claude"]);
  assert.equal(code, 3);
  assert.match(stderr, /Cannot find "claude"/);
  assert.deepEqual([...readTree(box.home).keys()], [".gitconfig"]);
});

Deno.test("--project takes the clone's origin without its password, and refuses a local path", async () => {
  using box = machine();
  const [clone, repo] = [await cloneHarness(box), await box.repo()];
  const project = () => setup(box, ["--project", "--host", "claude", "-C", repo.root], clone.root);
  await clone.git("remote", "add", "origin", `${box.home}/mirror`);
  assert.match((await project()).stderr, /--source/);

  await clone.git("remote", "set-url", "origin", ["https://me:hunter2", "git.example.com/harness.git"].join("@"));
  await project();
  assert.deepEqual(JSON.parse(repo.read(".claude/settings.json")).extraKnownMarketplaces.harness.source, {
    source: "git",
    url: "https://git.example.com/harness.git",
  });
});

Deno.test("managed refuses bad input, and a folder whose files it would overwrite", async () => {
  using box = machine({ "org.yaml": "gaurd: {}\n", "etc/requirements.toml": "# ours\n" });
  for (
    const [args, message] of [
      ["--out out", /"--dir" is missing/],
      ["--dir opt --out out", /absolute path/],
      ["--dir /opt/h --windows-dir h --out out", /absolute path/],
      ["--dir /opt/h --out out --policy org.yaml", /org\.yaml:1: .*guard/],
      ["--dir /opt/h --out out --policy none.yaml", /Cannot find the policy/],
      ["--dir /opt/h --out etc", /already holds "requirements\.toml"/],
    ] as const
  ) {
    const { code, stderr } = await harness(box, "managed", ...args.split(" "));
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
  assert.deepEqual([...readTree(box.home).keys()].sort(), [".gitconfig", "etc/requirements.toml", "org.yaml"]);
});

Deno.test("a rollout is readable by all, names no path of this machine, and may be written again", async () => {
  using box = machine({ "other-deno": "binary" });
  const line = `umask 077; "$0" managed --dir /opt/h --windows-dir 'C:\\H' --out out --deno other-deno`;
  const { code, stderr } = await box.run(["sh", "-c", `${line} && ${line}`, `${PLUGIN_ROOT}/bin/harness`]);
  assert.equal(code, 0, stderr);
  assert.match(read(box, "out/requirements.toml"), /^managed_dir = "\/opt\/h"\nwindows_managed_dir = "C:\\\\H"$/m);
  assert.equal(read(box, "out/harness/runtime/deno"), "binary");
  assert.equal((await box.run(["find", "out", "!", "-perm", "-004"])).stdout, "");
  assert.equal((await box.run(["grep", "-rlF", "-e", box.dir, "-e", `${PLUGIN_ROOT}/`, "out"])).stdout, "");
});
