// The hooks module with its real worker. The commands are data: nothing here runs one.
import assert from "assert";
import { workerScript } from "../module/hosts/claude/setup.ts";
import { commandLine } from "../module/hosts/hook_table.ts";
import { adopt, harness, overrideCode } from "./support/hooks.ts";
import { ModuleHost, watchDeno } from "./support/resident.ts";
import { Sandbox, writeFiles } from "./support/sandbox.ts";

/** The guard asks about it. */
const ASKED = "echo >> harness.yaml";
const RESET = "git reset --hard";

function scenario(title, body, options) {
  Deno.test(title, async () => {
    using box = new Sandbox();
    const starts = watchDeno(box);
    const repo = await box.repo();
    await using host = new ModuleHost(repo, options);
    await body({ box, repo, host, starts, cold: () => starts("pre_tool_use").length });
  });
}

function logOf(repo) {
  return repo.read(".git/harness/log.jsonl").trim().split("\n").map((line) => JSON.parse(line).outcome);
}

scenario("harmless commands and edits start no Deno but the worker", async ({ repo, host, starts, cold }) => {
  const input = { file_path: `${repo.root}/a.ts`, content: "text\n".repeat(10_000) };
  const calls = ["ls", "git status", "echo hi > out.txt"].map((command) => host.bash(command));
  const answers = await Promise.all([...calls, host.before("Write", input)]);
  answers.push(await host.after(host.agent.call("Write", input)));
  assert.deepEqual(answers.map(({ stdout }) => stdout), ["", "", "", "", ""]);
  assert.deepEqual([cold(), starts("post_tool_use").length, starts("worker").length], [0, 0, 1]);
});

scenario("a command is judged by the repository as it is now", async ({ repo, host }) => {
  assert.equal((await host.bash(RESET)).verdict, "pass");
  repo.write({ "README.md": "draft\n" });
  assert.match((await host.bash(RESET)).text, /rule git.reset-hard/);
  assert.equal(logOf(repo).length, 1);
});

scenario("a policy that appears or changes holds for the very next call", async ({ repo, host, cold }) => {
  assert.equal((await host.bash("make deploy")).verdict, "pass");
  await adopt(repo, 'permissions:\n  deny: ["make deploy"]\n');
  assert.equal((await host.bash("make deploy")).verdict, "deny");
  repo.write({ "harness.yaml": 'permissions:\n  deny: ["make deploy", "make clean"]\n' });
  assert.equal((await host.bash("make clean")).verdict, "deny");
  repo.write({ "harness.yaml": "permissions: [\n" });
  assert.match((await host.bash("ls")).notice, /harness.yaml has errors/);
  const before = cold();
  assert.equal((await host.bash("ls")).stdout, "");
  assert.equal(cold(), before);
});

scenario("the worker follows the session to another folder, work tree or clone", async ({ box, repo, host, cold }) => {
  const other = await box.repo(undefined, "other");
  await adopt(other, 'permissions:\n  deny: ["make deploy"]\n');
  await repo.commit({ "src/a.ts": "" });
  await repo.git("worktree", "add", "-q", `${box.home}/linked`);
  for (const root of [`${repo.root}/src`, `${box.home}/linked`]) {
    host.place.root = root;
    assert.equal((await host.bash("make deploy")).verdict, "pass");
  }
  assert.equal(cold(), 0);
  host.place.root = other.root;
  for (const _ of [1, 2]) assert.equal((await host.bash("make deploy")).verdict, "deny");
  assert.equal((await host.bash("ls")).verdict, "pass");
  assert.equal(cold(), 2);
});

scenario("a folder that becomes a repository is seen as one", async ({ box, repo, host }) => {
  repo.write({ "inner/a.txt": "" });
  host.place.root = `${repo.root}/inner`;
  assert.equal((await host.bash("make deploy")).verdict, "pass");
  await adopt(await box.repo(undefined, "project/inner"), 'permissions:\n  deny: ["make deploy"]\n');
  assert.equal((await host.bash("make deploy")).verdict, "deny");
});

scenario("checks and formatters run in the command hook", async ({ repo, host, starts }) => {
  await adopt(
    repo,
    'checks:\n  - { name: no, run: "false" }\nformat:\n  - { files: "*.ts", run: "touch formatted" }\n',
  );
  repo.write({ "a.ts": "", "a.md": "" });
  assert.equal((await host.bash("git add . && git commit -m Add")).verdict, "deny");
  for (const name of ["a.md", "a.ts"]) {
    await host.after(host.agent.call("Write", { file_path: `${repo.root}/${name}`, content: "" }));
  }
  assert.equal(repo.read("formatted"), "");
  assert.equal(starts("post_tool_use").length, 1);
});

scenario("a note that waits for one call does not slow the others' end", async ({ repo, host, starts }) => {
  const note = { version: 1, kind: "after", subject: "declined", at: new Date().toISOString(), data: {} };
  repo.write({ ".git/harness/markers/after/declined.json": JSON.stringify(note) });
  await host.before("Bash", { command: "ls" }, (call) => host.after(call));
  assert.equal(starts("post_tool_use").length, 0);
  await host.after(host.agent.call("Bash", { command: "ls" }, { tool_use_id: "declined" }));
  assert.equal(starts("post_tool_use").length, 1);
});

scenario("a question is settled in the worker once the mode is known", async ({ repo, host, cold }) => {
  const unknown = await host.bash(ASKED);
  assert.deepEqual([unknown.verdict, cold()], ["ask", 1]);
  await host.prompt();
  assert.deepEqual([await host.bash(ASKED), cold()], [unknown, 1]);
  assert.deepEqual(logOf(repo), ["asked", "asked"]);
});

scenario("a stale mode swaps a question and a denial, and lets nothing through", async ({ host }) => {
  for (const [reported, actual, verdict] of [["dontAsk", "default", "deny"], ["default", "dontAsk", "ask"]]) {
    host.agent.options.mode = reported;
    await host.prompt();
    host.agent.options.mode = actual;
    assert.equal((await host.bash(ASKED)).verdict, verdict);
  }
});

scenario("what was judged in plan mode is judged again outside it", async ({ host, cold }) => {
  await host.prompt();
  await host.bash("ls");
  host.agent.options.mode = "default";
  assert.equal(cold(), 0);
  await host.bash("ls");
  assert.equal(cold(), 1);
}, { mode: "plan" });

scenario("an override lets one call through", async ({ repo, host }) => {
  await host.prompt();
  const refused = await host.bash(ASKED);
  assert.equal((await harness(repo, ["override", overrideCode(refused)])).code, 0);
  assert.deepEqual([(await host.bash(ASKED)).verdict, (await host.bash(ASKED)).verdict], ["pass", "deny"]);
}, { mode: "dontAsk" });

for (const signal of ["SIGKILL", "SIGSTOP"]) {
  scenario(`after ${signal} the same calls are stopped, and a new worker starts`, async ({ repo, host, cold }) => {
    repo.write({ "README.md": "draft\n" });
    await host.bash("ls");
    host.worker.process.kill(signal);
    assert.match((await host.bash(RESET)).text, /rule git.reset-hard/);
    assert.deepEqual([(await host.bash("ls")).verdict, cold()], ["pass", 1]);
  });
}

scenario("a worker that cannot start is not tried for every call", async ({ host, cold }) => {
  writeFiles(host.agent.env.CLAUDE_PLUGIN_DATA, { cleared: "a file in the folder's place" });
  for (const _ of [1, 2, 3, 4]) assert.equal((await host.bash("ls")).stdout, "");
  assert.deepEqual([cold(), host.children.length], [4, 4]);
});

Deno.test("the worker's grant is the command hook's, less gh and codex", () => {
  const grant = (line) => line.match(/--(?:allow|ignore)-\S+|-A\b/g);
  const hooks = grant(commandLine("command", "claude"));
  assert.deepEqual(grant(workerScript()), hooks.with(hooks.indexOf("--allow-run=git,gh,codex"), "--allow-run=git"));
});

Deno.test("calls are cleared outside a repository, and in one with an awkward name", async () => {
  using box = new Sandbox();
  const starts = watchDeno(box);
  for (const root of [box.home, (await box.repo(undefined, `it's a "próject", $x *`)).root]) {
    await using host = new ModuleHost({ box, root });
    assert.equal((await host.bash("ls")).stdout, "");
  }
  assert.deepEqual(starts("pre_tool_use"), []);
});

scenario("the worker and the locator end when their input does", async ({ host }) => {
  await host.bash("ls");
  for (const { writer, process } of host.children) {
    await writer.close();
    assert.equal((await process.status).code, 0);
  }
  assert.deepEqual([...Deno.readDirSync(`${host.agent.env.CLAUDE_PLUGIN_DATA}/cleared`)], []);
});

scenario("the status line shows a running check until it ends", async ({ repo, host }) => {
  await adopt(repo, 'checks:\n  - { name: slow, run: "until [ -f ~/go ]; do sleep 0.05; done" }\n');
  repo.write({ "a.ts": "" });
  const commit = host.bash("git add . && git commit -m Add");
  const shown = await host.nextStatus().finally(() => Deno.writeTextFileSync(`${repo.box.home}/go`, ""));
  await commit;
  assert.match(shown, /slow/);
  assert.equal(await host.nextStatus(), undefined);
});

scenario("the status line shows a reviewer that is running, and no other subagent", async ({ host }) => {
  host.subagents.push({ type: "Explore", status: "running" }, { type: "harness:planner", status: "completed" });
  host.subagents.push({ type: "harness:code-reviewer", status: "running" });
  assert.equal(await host.nextStatus(), "harness:code-reviewer at work…");
});

scenario("the status line shows the workflow and its gate, and that gates rest in plan mode", async (given) => {
  const { repo, host } = given;
  await adopt(
    repo,
    `workflows:
  feature:
    default: true
    entry:
      gates: [{ skill: plan, agent: planner }]
personas:
  planner: { agent: "harness:planner" }
`,
  );
  assert.equal(await host.nextStatus(), "workflow feature · gate plan");
  await host.prompt();
  assert.equal(await host.nextStatus(), "workflow feature · gate plan · gates rest in plan mode");
}, { mode: "plan" });
