import assert from "assert";
import { adopt, Agent, harness, overrideCode } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const RESET = "git reset --hard";

async function dirtyRepo(box, name) {
  const repo = await box.repo(undefined, name);
  repo.write({ "README.md": "changed\n" });
  return repo;
}

Deno.test("a harmless call prints nothing and leaves nothing in the git dir", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  for (const host of ["claude", "codex"]) {
    const agent = new Agent(repo, { host });
    const { before, after } = await agent.run("ls -la | head -3");
    const answers = [
      await agent.start(),
      await agent.prompt("hi"),
      before,
      after,
      await agent.edit("a.ts"),
      await agent.stop(),
    ];
    assert.deepEqual(answers.map(({ stdout }) => stdout).join(""), "");
  }
  assert.throws(() => Deno.statSync(`${repo.root}/.git/harness`), Deno.errors.NotFound);
});

Deno.test("confirm asks where a person can answer, and elsewhere denies with an override", async () => {
  using box = new Sandbox();
  const repo = await dirtyRepo(box);
  const asked = await new Agent(repo).bash(RESET);
  assert.equal(asked.verdict, "ask");
  assert.doesNotMatch(asked.text, /harness override/);
  for (const options of [{ host: "codex" }, { mode: "dontAsk" }, { env: { CLAUDE_CODE_SESSION_ATTENDED: "0" } }]) {
    const denied = await new Agent(repo, options).bash(RESET);
    assert.equal(denied.verdict, "deny");
    assert.match(denied.text, /^harness: .*\(rule git\.[\w-]+\)\.\n[^]*harness override [0-9a-f]{8}$/);
  }
});

Deno.test("Monitor is guarded like Bash", async () => {
  using box = new Sandbox();
  const agent = new Agent(await dirtyRepo(box));
  assert.equal((await agent.send("PreToolUse", agent.call("Monitor", { command: RESET }))).verdict, "ask");
});

Deno.test("an override lets that one command through once, and is logged", async () => {
  using box = new Sandbox();
  const repo = await dirtyRepo(box);
  const agent = new Agent(repo, { host: "codex" });
  const code = overrideCode(await agent.bash(RESET));
  assert.equal((await agent.bash(`harness override ${code}`)).verdict, "deny");
  assert.equal((await harness(repo, ["override", code])).code, 0);
  assert.equal((await agent.bash(`${RESET} && terraform destroy`)).verdict, "deny");
  const racing = await Promise.all([1, 2, 3].map(() => agent.bash(RESET)));
  assert.deepEqual(racing.map(({ verdict }) => verdict).sort(), ["deny", "deny", "pass"]);
  assert.match(repo.read(".git/harness/log.jsonl"), /"granted"[^]*"overridden"/);
  assert.equal((await harness(repo, ["override", "0000"])).code, 2);
});

Deno.test("an override works for a session outside any repository", async () => {
  using box = new Sandbox();
  const place = { box, root: box.home };
  const agent = new Agent(place, { host: "codex" });
  const code = overrideCode(await agent.bash("terraform destroy"));
  assert.equal((await harness(place, ["override", code])).code, 0);
  assert.equal((await agent.bash("terraform destroy")).verdict, "pass");
});

Deno.test("neither a question nor an override lets a secret past the scan behind it", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const command = "git add . && git commit --no-verify -m x";
  const agent = new Agent(repo, { host: "codex" });
  await harness(repo, ["override", overrideCode(await agent.bash(command))]);
  repo.write({ "a.txt": `${["ghp", "Zq8xW2mK7vN4pL9cR3tY6uB1aD5fG0hJsE2i"].join("_")}\n` });
  for (const each of [agent, new Agent(repo)]) {
    const { verdict, text } = await each.bash(command);
    assert.equal(verdict, "deny");
    assert.match(text, /a\.txt/);
  }
});

Deno.test("PreToolUse denies a payload that it cannot read, and Stop only tells the user", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  for (const host of ["claude", "codex"]) {
    const agent = new Agent(repo, { host });
    for (const input of ["", "{", "[]", '{"tool_name":"Bash"}', '{"tool_name":"Bash","tool_input":{"command":3}}']) {
      const { verdict, text } = await agent.send("PreToolUse", { tool_name: "Bash" }, input);
      assert.equal(verdict, "deny");
      assert.match(text, /could not check this: the payload/);
    }
    const stop = await agent.send("Stop", {}, "{");
    assert.deepEqual([stop.verdict, /not valid JSON/.test(stop.notice)], ["pass", true]);
  }
});

Deno.test("a gate that throws is an explicit denial", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "guard: {rules: [{id: a, command: b}]}");
  const path = ".git/harness/kept/policy/main.json";
  repo.write({ [path]: repo.read(path).replace(/"rules":\[.*?\]/, '"rules":null') });
  const { verdict, text } = await new Agent(repo).bash("ls");
  assert.equal(verdict, "deny");
  assert.match(text, /rule harness\.error/);
});

Deno.test("a 1 MB command and 1,000 levels of nesting get an explicit answer", async () => {
  using box = new Sandbox();
  const agent = new Agent(await dirtyRepo(box));
  for (
    const command of [
      `${"echo hello\n".repeat(100_000)}${RESET}`,
      `${"echo $(".repeat(1000)}${RESET}${")".repeat(1000)}`,
    ]
  ) {
    assert.match((await agent.bash(command)).text, /rule (git\.|harness\.limit)/);
  }
});

Deno.test("the policy of the repository that a command points to applies", async () => {
  using box = new Sandbox();
  const [here, there] = [await box.repo(), await box.repo(undefined, "the, other")];
  await adopt(there, "guard: {rules: [{id: no-login, command: npm login}]}");
  const agent = new Agent(here, { host: "codex" });
  assert.equal((await agent.bash("npm login")).verdict, "pass");
  assert.equal((await agent.bash("(cd '../the, other' && ls); npm login")).verdict, "pass");
  assert.match((await agent.bash("npm login", { cwd: there.root })).text, /no-login/);
  const refused = await agent.bash("cd '../the, other' && npm login");
  assert.match(refused.text, /no-login/);
  await harness(here, ["override", overrideCode(refused)]);
  assert.equal((await agent.bash("cd '../the, other' && npm login")).verdict, "pass");
});

Deno.test("hooks work with loader variables set, and inside a reviewer they are inert", async () => {
  using box = new Sandbox();
  const repo = await dirtyRepo(box);
  const env = { LD_LIBRARY_PATH: "/nowhere", DYLD_ANYTHING: "1", LOG_STREAM: "1" };
  repo.write({ "harness.yaml": "version: 1\n" });
  assert.match((await new Agent(repo, { env }).bash(RESET)).text, /rule git\./);
  assert.equal((await new Agent(repo, { env: { HARNESS_REVIEWER: "1" } }).bash(RESET)).stdout, "");
});

Deno.test("a session in a subfolder has the repository's policy", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "a/b/c.ts": "" });
  await adopt(repo, "guard: {rules: [{id: no-login, command: npm login}]}");
  for (const GIT_CEILING_DIRECTORIES of ["", box.dir]) {
    const agent = new Agent({ box, root: `${repo.root}/a/b` }, { env: { GIT_CEILING_DIRECTORIES } });
    assert.match((await agent.bash("npm login")).text, /no-login/);
  }
});

Deno.test("a call is denied when git hangs past the hook's budget", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  Deno.writeTextFileSync(`${box.dir}/bin/git`, "#!/bin/sh\nexec sleep 20\n", { mode: 0o755 });
  const agent = new Agent(repo);
  const line = agent.commandLine("PreToolUse", "Bash").replace(/ command \d+ /, " command 1 ");
  agent.commandLine = () => line;
  assert.match((await agent.bash(RESET)).text, /ran out of time/);
});

Deno.test("a session whose folder was deleted can go on, and is still guarded", async () => {
  using box = new Sandbox();
  const agent = new Agent({ box, root: `${box.home}/gone` });
  const line = agent.commandLine("PreToolUse", "Bash");
  agent.commandLine = () => `rmdir "$PWD"; ${line}`;
  for (
    const [command, expected] of [["cd ~ && ls", /^$/], ["rm -rf /srv/data", /rule filesystem\./], [
      "rm -rf ~/a/dist",
      /rule filesystem\./,
    ]]
  ) {
    Deno.mkdirSync(agent.place.root);
    assert.match((await agent.bash(command)).text, expected);
  }
});
