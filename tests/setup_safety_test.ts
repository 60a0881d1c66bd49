// Setup never leaves a user locked out, or believing that a host is protected when it is not.
import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { listing, writeScript } from "./support/hosts/machine.ts";
import { cloneHarness } from "./support/hosts/release.ts";
import { setup } from "./support/hosts/run.ts";
import { PLUGIN_ROOT, Sandbox, writeFiles } from "./support/sandbox.ts";

const FORCED = "git push --force origin main";
const INSTALL = "home/.local/share/harness";

function machine(files = { ".claude/settings.json": '{ "model": "opus" }' }) {
  const box = new Sandbox();
  box.env.PATH = `${box.dir}/bin:/usr/bin:/bin`;
  writeFiles(box.home, files);
  return box;
}

/** Runs `harness` in a Deno that first runs `code`, to pose as another version, system or binary. */
function posing(box, code, ...args) {
  writeFiles(box.dir, { "pose.js": code });
  return box.run(["deno", "run", "-qA", `--preload=${box.dir}/pose.js`, `${PLUGIN_ROOT}/module/cli/main.ts`, ...args]);
}

const override = (name, fields) =>
  `Object.defineProperty(Deno, "${name}", { value: { ...Deno.${name}, ...${JSON.stringify(fields)} } });`;

async function assertWorks(box, repo) {
  const agent = new Agent(repo, { pluginRoot: `${box.dir}/${INSTALL}/plugin` });
  assert.equal((await agent.bash("git status")).verdict, "pass");
  assert.match((await agent.bash(FORCED)).text, /rule git-push\./);
  assert.match((await box.run([`${box.home}/.local/bin/harness`, "--version"])).stdout, /^harness \d/);
}

for (
  const [what, pose, stubs, message] of [
    ["Deno 2.7", override("version", { deno: "2.7.14" }), {}, /deno 2\.7\.14 is too old.*2\.9/],
    ["native Windows", override("build", { os: "windows" }), {}, /WSL/],
    ["an old git", "", { git: "echo git version 2.30.9" }, /git 2\.30\.9 is too old/],
    ["a git that does not start", "", { git: "exit 1" }, /git does not start/],
    ["an old Claude Code", "", { claude: "echo '2.1.99 (Claude Code)'" }, /claude 2\.1\.99 is too old/],
    [
      "an old Codex",
      "",
      { codex: 'mkdir -p "$CODEX_HOME/tmp"; echo codex-cli 0.99.0' },
      /codex 0\.99\.0 is too old.*--host/,
    ],
  ]
) {
  Deno.test(`setup refuses ${what} before it writes`, async () => {
    using box = machine();
    for (const [name, body] of Object.entries(stubs)) writeScript(box, `bin/${name}`, body);
    const before = listing(box.home);
    const { code, stderr } = await posing(box, pose, "setup");
    assert.match(stderr, message);
    assert.equal(code, 2);
    assert.deepEqual(listing(box.home), before);
  });
}

Deno.test("a setup that fails its test is rolled back, to nothing or to the earlier install", async () => {
  using box = machine({ "dotfiles/claude.json": '{ "model": "opus" }', ".claude/other": "", ".profile": "umask 022" });
  Deno.symlinkSync("../dotfiles/claude.json", `${box.home}/.claude/settings.json`);
  const [clone, repo] = [await cloneHarness(box), await box.repo()];
  clone.write({ "hooks/pre_tool_use.ts": "Deno.exit(1);\n", "module/added.ts": "" });
  async function assertRolledBack() {
    const before = listing(box.home, /^clone$/);
    const { code, stdout } = await setup(box, [], clone.root);
    assert.match(stdout, /put everything back[^]*not in force in Claude Code/);
    assert.doesNotMatch(stdout, /✓/);
    assert.equal(code, 1);
    assert.deepEqual(listing(box.home, /^clone$/), before);
  }

  await assertRolledBack();
  assert.equal((await setup(box)).code, 0);
  await assertRolledBack();
  await assertWorks(box, repo);
});

Deno.test("a setup that a host's command interrupts is rolled back", async () => {
  using box = machine();
  const body = `case $2 in list) echo [] ;; '') echo 99.0.0 ;; *)
    mkdir -p "$CLAUDE_CONFIG_DIR/plugins/cache/harness"; echo disk full >&2; exit 1 ;; esac`;
  writeScript(box, "bin/claude", body);
  const before = listing(box.home);
  const { code, stdout } = await setup(box);
  assert.match(stdout, /disk full/);
  assert.equal(code, 1);
  assert.deepEqual(listing(box.home), before);
});

Deno.test("when the kept Deno stops starting, hooks use the original, doctor warns and setup mends it", async () => {
  using box = machine();
  await setup(box);
  const kept = writeScript(box, `${INSTALL}/runtime/deno`, "echo 'Library not loaded' >&2; exit 134");
  await assertWorks(box, await box.repo());
  const harness = (verb) => box.run([`${box.home}/.local/bin/harness`, verb]);
  assert.match((await harness("doctor")).stdout, /warn .*deno no longer starts/);
  assert.match((await harness("setup")).stdout, /Keep Deno/);
  assert.equal((await box.run([kept, "--version"])).code, 0);
});

Deno.test("a Deno that needs its package's libraries is not copied, and outlives an upgrade", async () => {
  using box = machine();
  function installPackage(version) {
    const body = `[ -f "$(dirname "$(readlink -f "$0")")/../lib/libsqlite" ] || exit 127
      : >"${box.dir}/ran-${version}"; exec "${Deno.execPath()}" "$@"`;
    writeFiles(box.dir, { [`brew/${version}/lib/libsqlite`]: "" });
    const binary = writeScript(box, `brew/${version}/bin/deno`, body);
    Deno.removeSync(`${box.dir}/bin/deno`);
    Deno.symlinkSync(binary, `${box.dir}/bin/deno`);
    return `Deno.execPath = () => ${JSON.stringify(binary)};`;
  }
  const pose = installPackage(1);
  assert.equal((await posing(box, pose, "setup")).code, 0);
  assert.match((await posing(box, pose, "setup")).stdout, /^Nothing to change/);
  assert.match((await posing(box, pose, "managed", "--dir", "/opt/h", "--out", "out")).stderr, /--deno FILE/);

  installPackage(2);
  Deno.removeSync(`${box.dir}/brew/1`, { recursive: true });
  box.env.PATH = "/usr/bin:/bin";
  await assertWorks(box, await box.repo());
  assert.ok(Deno.statSync(`${box.dir}/ran-2`).isFile);
});

Deno.test("a marketplace install passes over a Deno that is too old to start, and names one that starts", async () => {
  using box = machine();
  const agent = new Agent(await box.repo());
  writeScript(box, "bin/deno", '[ "$1" = --version ] && echo "deno 2.0.6 (stable)"');
  writeScript(box, "home/.deno/bin/deno", `exec "${Deno.execPath()}" "$@"`);
  assert.match((await agent.bash(FORCED)).text, /rule git-push\./);

  // As on a machine with no other Deno.
  const line = agent.commandLine("PreToolUse", "Bash").replace("; deno run", '; harness_find_deno() { "$@" deno; }$&');
  const alone = Object.assign(new Agent(agent.place), { commandLine: () => line });
  assert.match((await alone.bash("ls")).text, /Deno 2\.0\.6 is too old.*2\.9/);

  writeFiles(box.dir, { "pose.js": override("version", { deno: "2.8.0" }) });
  writeScript(box, "bin/deno", `shift; exec "${Deno.execPath()}" run --preload="${box.dir}/pose.js" "$@"`);
  assert.match((await agent.start()).notice, /deno 2\.8\.0 is too old.*2\.9/);
});

Deno.test("under Git Bash, hooks and the command name WSL", async () => {
  using box = machine();
  const repo = await box.repo();
  box.env.OS = "Windows_NT";
  assert.equal((await new Agent(repo).bash("ls")).verdict, "pass");
  writeScript(box, "bin/uname", "echo MINGW64_NT-10.0");
  assert.match((await new Agent(repo).bash("ls")).text, /WSL/);
  assert.match((await box.run([`${PLUGIN_ROOT}/bin/harness`, "setup"])).stderr, /WSL/);
});

for (const sign of [".codex/auth.json", ".cursor/extensions/openai.chatgpt-1.0.0/package.json"]) {
  Deno.test(`setup and doctor say that Codex is unprotected when there is ${sign} and no program`, async () => {
    using box = machine({ [sign]: "{}" });
    const alone = await setup(box);
    assert.match(alone.stdout, /Codex is NOT protected: .*npm install/);
    assert.equal(alone.code, 1);

    writeFiles(box.home, { ".claude/settings.json": "{}" });
    const { code, stdout } = await setup(box);
    assert.match(stdout, /in force from your next session of Claude Code\.[^]*Codex is NOT protected/);
    assert.equal(code, 0);
    const doctor = await box.run([`${PLUGIN_ROOT}/bin/harness`, "doctor"]);
    assert.match(doctor.stdout, /FAIL {2}Codex is NOT protected/);
    assert.equal(doctor.code, 1);
  });
}
