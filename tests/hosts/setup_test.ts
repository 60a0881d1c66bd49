import assert from "assert";
import { readTree } from "../../module/hosts/shared/tree.ts";
import { cloneHarness, publish } from "../support/hosts/release.ts";
import { bash } from "../support/hosts/messages_api.ts";
import { addHosts, install, runClaude, setup } from "../support/hosts/run.ts";
import { assertGuarded, HOSTS, runCommands } from "../support/hosts/session.ts";
import { PLUGIN_ROOT, Sandbox, writeFiles } from "../support/sandbox.ts";

const read = (path: string) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path));

Deno.test("both hosts' files keep their BOM, line ends, indent and links, and come back byte for byte", async () => {
  using box = new Sandbox();
  await addHosts(box, ...HOSTS);
  const files = [`${box.env.CLAUDE_CONFIG_DIR}/settings.json`, `${box.env.CODEX_HOME}/config.toml`];
  const texts = [
    '{\n\t"env": { "A": "1" },\n\t"permissions": {\n\t\t"allow": ["Bash(git log *)"]\n\t}\n}\n',
    `# Mine\nmodel_instructions_file = "../notes/rules.md" # relative\n${read(files[1])}`,
  ].map((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  writeFiles(box.home, { "notes/rules.md": "Be brief.\n", "dotfiles/0": texts[0], "dotfiles/1": texts[1] });
  Deno.mkdirSync(box.env.CLAUDE_CONFIG_DIR);
  Deno.removeSync(files[1]);
  files.forEach((file, index) => Deno.symlinkSync(`../dotfiles/${index}`, file));

  const untouched = readTree(box.home);
  assert.match((await setup(box, ["--dry-run"])).stdout, /"harness@harness": true[^]*\[marketplaces\.harness\]/);
  assert.deepEqual(readTree(box.home), untouched);

  const first = await setup(box, ["--approve-codex-hooks"]);
  assert.equal(first.code, 0, first.stdout + first.stderr);
  const installed = files.map(read);
  for (const [index, file] of files.entries()) {
    assert.ok(Deno.lstatSync(file).isSymlink);
    assert.equal(read(`${file}.harness-backup`), texts[index]);
    assert.ok(installed[index].startsWith(texts[index].slice(0, 40)));
    assert.doesNotMatch(installed[index], /[^\r]\n/);
  }
  assert.match(
    (await box.run([`${box.home}/.local/bin/harness`, "setup", "--approve-codex-hooks"])).stdout,
    /^Nothing to change/,
  );
  assert.deepEqual(files.map(read), installed);

  await setup(box, ["--remove"]);
  assert.deepEqual(files.map(read), texts);
  const repo = await box.repo();
  for (const host of HOSTS) {
    repo.write({ "README.md": "draft\n" });
    await runCommands(host, repo, ["git reset --hard"]);
    assert.equal(repo.read("README.md"), "# Project\n");
  }
});

Deno.test("comments, for which Claude Code ignores settings.json, stay, and the hooks still run", async () => {
  using box = new Sandbox();
  await addHosts(box, "claude");
  writeFiles(box.env.CLAUDE_CONFIG_DIR, { "settings.json": '{\n  // Mine\n  "env": {}\n}\n' });
  const { code, stdout } = await setup(box, ["--host", "claude"]);
  assert.equal(code, 0);
  assert.match(stdout, /settings\.json:2: Claude Code ignores/);
  assert.match(read(`${box.env.CLAUDE_CONFIG_DIR}/settings.json`), /\/\/ Mine/);
  await assertGuarded("claude", await box.repo());
});

Deno.test("setup fails aloud when a setting keeps the hooks from running", async () => {
  for (
    const [settings, cause] of [['{"disableAllHooks": true}', /disableAllHooks/], ['{"model": 3}', /settings/]] as const
  ) {
    using box = new Sandbox();
    await addHosts(box, "claude");
    writeFiles(box.env.CLAUDE_CONFIG_DIR, { "settings.json": settings });
    const { code, stdout, stderr } = await setup(box, ["--host", "claude"]);
    assert.notEqual(code, 0);
    assert.match((stdout + stderr).split("\n").findLast(Boolean)!, cause);
  }
  using box = new Sandbox();
  await addHosts(box, "codex");
  writeFiles(box.env.CODEX_HOME, { "config.toml": "[features]\nhooks = false\n" });
  const { code, stdout } = await setup(box, ["--host", "codex"]);
  assert.equal(code, 1);
  assert.match(stdout, /not in force in Codex.*hooks = false/);
});

Deno.test("a malformed config.toml is refused with its line before either host is touched", async () => {
  using box = new Sandbox();
  await addHosts(box, ...HOSTS);
  writeFiles(box.env.CODEX_HOME, { "config.toml": 'model = "a"\n\nbroken = [\n' });
  const before = readTree(box.home);
  const { code, stderr } = await setup(box);
  assert.equal(code, 2);
  assert.ok(stderr.includes(` ${box.env.CODEX_HOME}/config.toml:3:`), stderr);
  assert.deepEqual(readTree(box.home), before);
});

Deno.test("Codex's approval is recorded only on request, and setup says what that means", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  const { stdout } = await setup(box, ["--host", "codex"]);
  assert.match(stdout, /NOT protected yet.*--approve-codex-hooks/);
  assert.doesNotMatch(stdout, /in force/);
  assert.doesNotMatch(read(`${box.env.CODEX_HOME}/config.toml`), /trusted_hash/);
});

Deno.test("--remove for one host leaves the other guarded", async () => {
  using box = new Sandbox();
  await install(box, ...HOSTS);
  const repo = await box.repo();
  await assertGuarded("codex", repo);
  await setup(box, ["--remove", "--host", "codex"]);
  assert.doesNotMatch(read(`${box.env.CODEX_HOME}/config.toml`), /harness@|marketplaces|hooks/);
  await assertGuarded("claude", repo);
});

Deno.test("the rules for reviewers let git read, and not write through --output", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  const repo = await box.repo();
  const main = [bash("git log -1 --format=%s"), bash(`git log -1 --output=${box.home}/.gitconfig`)];
  const { results } = await runClaude(repo, { main }, { allowedTools: "Read" });
  assert.match(results[0], /Start/);
  assert.match(results[1], /harness: /);
  assert.match(read(`${box.home}/.gitconfig`), /^\[user\]/);
});

Deno.test("--project writes settings without personal paths, from which both hosts load the plugin", async () => {
  using box = new Sandbox();
  await addHosts(box, ...HOSTS);
  const url = await publish(await cloneHarness(box), "v1");
  const repo = await box.repo();
  const task = ["deno", "task", "-q", "--config", `${PLUGIN_ROOT}/deno.json`, "setup"];
  const { code, stderr } = await box.run([...task, "--project", "--source", url, "--ref", "v1"], { cwd: repo.root });
  assert.equal(code, 0, stderr);
  assert.equal(await repo.git("status", "--porcelain", "-uall"), "?? .claude/settings.json\n?? .codex/config.toml");
  assert.ok(!(repo.read(".claude/settings.json") + repo.read(".codex/config.toml")).includes(box.dir));
  await repo.commit({});

  const trusted = { projects: { [repo.root]: { hasTrustDialogAccepted: true } } };
  writeFiles(box.env.CLAUDE_CONFIG_DIR, { ".claude.json": JSON.stringify(trusted) });
  await assertGuarded("claude", repo, { env: { CLAUDE_CODE_SYNC_PLUGIN_INSTALL: "1" } });

  const config = `${box.env.CODEX_HOME}/config.toml`;
  Deno.writeTextFileSync(config, `[projects."${repo.root}"]\ntrust_level = "trusted"\n`, { append: true });
  for (const args of [["marketplace", "upgrade", "harness"], ["add", "harness@harness"]]) {
    const { code, stderr } = await box.run(["codex", "plugin", ...args], { cwd: repo.root });
    assert.equal(code, 0, stderr);
  }
  await assertGuarded("codex", repo, { args: ["--dangerously-bypass-hook-trust"] });
});
