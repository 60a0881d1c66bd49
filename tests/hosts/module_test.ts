// The hooks module in the real Claude Code, when all is well.
import assert from "assert";
import { expectAfter } from "../../module/marker/after.ts";
import { Store } from "../../module/marker/store.ts";
import { bash, tool } from "../support/hosts/messages_api.ts";
import { addHosts, install, runClaude } from "../support/hosts/run.ts";
import { adopt } from "../support/hooks.ts";
import { watchDeno } from "../support/resident.ts";
import { PLUGIN_ROOT, Sandbox } from "../support/sandbox.ts";

const PLUGIN = ["--plugin-dir", PLUGIN_ROOT];
const allowedTools = "Bash Edit Write Read NotebookEdit Agent";

function scenario(title, body) {
  Deno.test(title, async () => {
    using box = new Sandbox();
    await addHosts(box, "claude");
    const starts = watchDeno(box);
    const repo = await box.repo();
    const run = (script, args = []) => runClaude(repo, script, { args: [...PLUGIN, ...args], allowedTools });
    await body({ box, repo, run, starts, cold: () => starts("pre_tool_use").length + starts("post_tool_use").length });
  });
}

scenario("harmless commands and edits of every shape start no Deno", async ({ repo, run, cold }) => {
  const [file_path, notebook_path] = [`${repo.root}/src/a.txt`, `${repo.root}/n.ipynb`];
  const cells = [{ id: "one", cell_type: "markdown", metadata: {}, source: "old" }];
  repo.write({ "n.ipynb": JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }) });
  const { results } = await run({
    main: [
      tool("Bash", { description: "Greet", timeout: 5000, command: `echo 'héllo "😀" \\n *'` }),
      tool("Write", { content: `one\n${"line\n".repeat(5000)}`, file_path }),
      tool("Edit", { new_string: "two", old_string: "one", file_path }),
      tool("Read", { file_path: notebook_path }),
      tool("NotebookEdit", { edit_mode: "replace", new_source: "new", cell_id: "one", notebook_path }),
      bash("cd src"),
      bash("head -1 a.txt"),
    ],
  });
  assert.match(results[0], /héllo "😀"/);
  assert.match(results[6], /^two/);
  assert.match(repo.read("n.ipynb"), /"new"/);
  assert.equal(cold(), 0);
});

scenario("of parallel calls, only the harmful one is stopped", async ({ repo, run, cold }) => {
  repo.write({ "README.md": "draft\n" });
  const commands = ["echo a", "ls", "echo b", "git reset --hard", "pwd", "echo c"];
  const { results } = await run({ main: [commands.map(bash)] });
  assert.equal(results.filter((result) => /rule git.reset-hard/.test(result)).length, 1);
  assert.equal(results.filter((result) => /^[abc]$/m.test(result)).length, 3);
  assert.deepEqual([repo.read("README.md"), cold()], ["draft\n", 0]);
});

for (const run_in_background of [false, true]) {
  scenario(`a subagent is guarded, with run_in_background ${run_in_background}`, async ({ repo, run, starts }) => {
    repo.write({ "README.md": "draft\n" });
    const { requests } = await run({
      main: [tool("Agent", { description: "Look", prompt: "look around", run_in_background })],
      agents: { "look around": [bash("git reset --hard"), bash("echo $((6 * 7))"), bash("git reset --hard")] },
    });
    const { results } = requests.findLast(({ lane }) => lane === "agent");
    assert.match(results.join("\n"), /rule git.reset-hard.*42.*rule git.reset-hard/s);
    // One is for the launch, and one for the question that came before the subagent's mode was known.
    assert.deepEqual([repo.read("README.md"), starts("pre_tool_use").length], ["draft\n", 2]);
  });
}

scenario("a command in the background clears nothing for the calls after it", async ({ repo, run, cold }) => {
  repo.write({ "README.md": "draft\n" });
  const background = (command) => tool("Bash", { run_in_background: true, command });
  const { results } = await run({
    main: [background("until [ -f go ]; do sleep 0.1; done"), background("git reset --hard"), bash("touch go")],
  });
  assert.match(results[1], /rule git.reset-hard/);
  assert.deepEqual([repo.read("README.md"), cold()], ["draft\n", 0]);
});

scenario("a policy that changes in the session holds for the next call", async ({ repo, run }) => {
  const change = async () => {
    await adopt(repo, 'permissions:\n  deny: ["touch deployed"]\n');
    return bash("touch deployed");
  };
  const { results } = await run({ main: [bash("touch deployed && rm deployed"), change] });
  assert.doesNotMatch(results[0], /harness: /);
  assert.match(results[1], /harness: /);
  assert.throws(() => repo.read("deployed"));
});

scenario("with nobody to ask, the worker turns a question into a denial with a code", async ({ repo, run, cold }) => {
  const { results } = await run({ main: [bash("echo >> harness.yaml")] });
  assert.match(results[0], /harness override [0-9a-f]{8}/);
  assert.throws(() => repo.read("harness.yaml"));
  assert.equal(cold(), 0);
});

scenario("a note that waits for another call does not start Deno after a command", async ({ repo, run, cold }) => {
  expectAfter(new Store(`${repo.root}/.git/harness`, "claude"), "declined", { name: "example" }, null);
  assert.match((await run({ main: [bash("echo $((6 * 7))")] })).results[0], /42/);
  assert.equal(cold(), 0);
});

scenario("the user's own hooks run on a cleared call", async ({ run, cold }) => {
  const hooks = [{ hooks: [{ type: "command", command: "grep -q forbidden && echo mine >&2 && exit 2; exit 0" }] }];
  const settings = ["--settings", JSON.stringify({ hooks: { PreToolUse: hooks } })];
  const { results } = await run({ main: [bash("echo forbidden")] }, settings);
  assert.match(results[0], /hook error.*mine/s);
  assert.equal(cold(), 0);
});

scenario("the agent's commands see nothing of a clearance", async ({ run }) => {
  const { results } = await run({ main: [bash("env | grep -c needle; true")] });
  assert.equal(results[0].trim(), "0");
});

Deno.test("an installed copy loads its module", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  const spent = 'find "$CLAUDE_CONFIG_DIR/plugins/data" -path "*/cleared/*" -type f -size 0';
  const { results } = await runClaude(await box.repo(), { main: [bash("ls"), bash(spent)] });
  assert.match(results[1], /\.command\./);
});
