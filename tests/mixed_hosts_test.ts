// Copilot CLI, Gemini CLI and hosts that Harness does not know, through the hooks' real command lines.
import assert from "assert";
import * as fc from "fast-check";
import { commandLine } from "../module/hosts/hook_table.ts";
import { hostNamed } from "../module/hosts/mod.ts";
import { githubToken } from "./support/fake_secrets.ts";
import { adopt, Agent, overrideCode } from "./support/hooks.ts";
import { CLEAN, project, PUSH } from "./support/review.ts";
import { PLUGIN_ROOT, type Repo, Sandbox, writeFiles } from "./support/sandbox.ts";

/** Plays the host. Both run a hook in bash, and Copilot starts it in the plugin's folder. */
function session(host: "copilot" | "gemini", repo: Repo) {
  const { box, root } = repo;
  async function send(hook, fields = {}) {
    const [line, place] = host === "gemini" ? [commandLine(hook, host, PLUGIN_ROOT), { cwd: root }] : [
      commandLine(hook, host),
      { cwd: PLUGIN_ROOT, env: { COPILOT_PLUGIN_ROOT: PLUGIN_ROOT, COPILOT_PROJECT_DIR: root } },
    ];
    const input = JSON.stringify({ session_id: "s", cwd: root, ...fields });
    const { code, stdout, stderr } = await box.run(["bash", "-c", line], { ...place, input });
    assert.equal(code, 0, stderr);
    const answer = JSON.parse(stdout.trim().split("\n").at(-1) || "{}");
    const reason = answer.permissionDecisionReason ?? answer.reason;
    return {
      ...answer,
      reason,
      text: reason ?? answer.additionalContext ?? answer.hookSpecificOutput?.additionalContext,
    };
  }
  const call = (command) => ({ tool_name: host === "gemini" ? "run_shell_command" : "Bash", tool_input: { command } });
  return {
    send,
    ask: (command) => send("command", call(command)),
    prompt: (prompt, fields = {}) => send("prompt", { prompt, ...fields }),
    async run(command) {
      const before = await send("command", call(command));
      assert.equal(before.reason, undefined);
      await box.run(["sh", "-c", command], { cwd: root });
      return [before.text, (await send("command-done", call(command))).text].join("");
    },
  };
}

for (const host of ["copilot", "gemini"] as const) {
  Deno.test(`${host}: only the user's own prompt counts as one`, async () => {
    using box = new Sandbox();
    const repo = await box.repo();
    await adopt(repo, "checks: [{ name: sound, run: '! grep broken README.md', on: [stop] }]\n");
    const agent = session(host, repo);
    await agent.prompt("go");
    repo.write({ "README.md": "broken\n" });
    const { reason } = await agent.send("stop");
    // A prompt with a secret is blocked, which shows whether the gates saw it.
    const echo = `${reason}\nAnother hook says ${githubToken()}`;
    assert.equal((await agent.prompt(echo)).reason, undefined);
    assert.match((await agent.prompt(echo)).reason, /rule secret/);

    const yes = `harness override ${overrideCode(await agent.ask("git reset --hard"))}`;
    if (host === "copilot") await agent.prompt(yes, { session_id: "sub", agent_id: "sub", parent_agent_id: "s" });
    assert.match((await agent.ask("git reset --hard")).reason, /git\.reset-hard/);
    await agent.prompt(host === "gemini" ? `<hook_context>Rules</hook_context>\n\n${yes}` : yes);
    assert.equal((await agent.ask("git reset --hard")).reason, undefined);
  });

  Deno.test(`${host}: the agent hears of work that a script lost, and of a secret that it committed`, async () => {
    using box = new Sandbox();
    const repo = await box.repo({ "tidy.sh": "rm notes.txt\n" });
    const agent = session(host, repo);
    repo.write({ "notes.txt": "My notes\n" });
    // The shell alone ends the hook after a call that changed nothing, and leaves the call's file empty.
    assert.equal(await agent.run("no-such-tool --help || true"), "");
    const calls = `${repo.root}/.git/harness/undo/calls`;
    assert.deepEqual([...Deno.readDirSync(calls)].map(({ name }) => Deno.statSync(`${calls}/${name}`).size), [0]);
    assert.match(await agent.run("sh tidy.sh"), /uncommitted work in 1 file: "notes.txt"/);
    writeFiles(box.home, { "token": `token = "${githubToken()}"\n` });
    assert.match(await agent.run("sort -o key.py ~/token && git add key.py && git commit -qm Key"), /secret/);
  });

  Deno.test(`${host}: a command is judged in the other repository that it reaches`, async () => {
    using box = new Sandbox();
    const [repo, other] = [await box.repo(), await box.repo(undefined, "other")];
    await adopt(other, "checks: [{ name: never, run: 'false', on: [commit] }]\n");
    other.write({ "README.md": "Changed\n" });
    assert.match((await session(host, repo).ask("cd ../other && git commit -am x")).reason, /rule check\.failed/);
  });

  Deno.test(`${host}: with neither a subagent's report nor Codex, a push could not be reviewed`, async () => {
    using box = new Sandbox();
    const repo = await project(box, { review: host === "gemini" ? "{}" : "{ reviewer: codex }" });
    await repo.commit({ "src/a.ts": "remove(id);\n" });
    box.env.PATH = `${box.dir}/bin:/usr/bin:/bin`;
    assert.match((await session(host, repo).ask(PUSH)).reason, /could not review.*codex[^]*install/i);
  });
}

Deno.test("gemini: after a stop, a prompt is the user's if Gemini has logged it as typed", async () => {
  using box = new Sandbox();
  const agent = session("gemini", await box.repo());
  const typedAt = (time: number) =>
    writeFiles(box.home, {
      "tmp/logs.json": JSON.stringify([{ sessionId: "s", type: "user", timestamp: new Date(time) }], null, 2),
    });
  for (const [offset, isHeard] of [[-60_000, false], [0, true]] as const) {
    await agent.send("stop", { transcript_path: `${box.home}/tmp/chats/session.jsonl` });
    typedAt(Date.now() + offset);
    assert.equal((await agent.prompt(`Use ${githubToken()}`)).reason !== undefined, isHeard);
  }
});

Deno.test("a check and a review that passed in Gemini CLI count in the other hosts", async () => {
  using box = new Sandbox();
  writeFiles(box.home, { ".gemini/extensions/harness/agents/code-reviewer.md": "" });
  const repo = await project(box, { review: `{}\nchecks: [{ name: slow, run: "echo ran >> ~/runs", on: [push] }]` });
  await repo.commit({ "src/a.ts": "remove(id);\n" });
  const gemini = session("gemini", repo);
  assert.match((await gemini.ask(PUSH)).reason, /of type harness-code-reviewer/);
  const launch = { tool_name: "invoke_agent", tool_input: { agent_name: "harness-code-reviewer", prompt: "review" } };
  async function review(ending: string) {
    const { tool_input } = (await gemini.send("agent-launch", launch)).hookSpecificOutput;
    const text = `Subagent 'harness-code-reviewer' finished.\nTermination Reason: ${ending}\nResult:\n${CLEAN}`;
    return (await gemini.send("agent-launched", { ...launch, tool_input, tool_response: { llmContent: [{ text }] } }))
      .text;
  }
  assert.match(await review("TIMEOUT"), /could not review/);
  assert.match(await review("GOAL"), /the review passed/);

  assert.equal((await session("copilot", repo).ask(PUSH)).reason, undefined);
  for (const host of ["claude", "codex"] as const) {
    assert.equal((await new Agent(repo, { host }).bash(PUSH)).verdict, "pass");
  }
  assert.equal(Deno.readTextFileSync(`${box.home}/runs`), "ran\n");
});

Deno.test("a supervised hook passes only an answer or silence, and leaves no process behind", async () => {
  using box = new Sandbox();
  const CASES = {
    "cat": /^\{"ok":"\*"\}\n$/,
    "echo warning >&2": /^$/,
    "echo warning; cat": /^\{"ok":"\*"\}\n$/,
    "printf warning; cat": /^denied: .*without an answer/,
    "exit 1": /^denied: .*without an answer/,
    "sh -c 'echo $$ > pid; exec sleep 60'": /^denied: .*in time/,
  };
  for (const shell of ["sh", "bash"]) {
    await Promise.all(
      Object.entries(CASES).map(async ([work, expected]) => {
        const limit = work.includes("sleep") ? 1 : 600;
        const line = `harness_denial='denied: %s'; harness_work() { ${work}; }; harness_limit=${limit}; . "$0"`;
        const { code, stdout } = await box.run([shell, "-c", line, `${PLUGIN_ROOT}/hooks/supervise.sh`], {
          input: '{"ok":"*"}',
        });
        assert.equal(code, 0);
        assert.match(stdout, expected, `${shell}: ${work}`);
      }),
    );
    assert.doesNotMatch((await box.run(["sh", "-c", 'ps -o stat= -p "$(cat pid)"'])).stdout, /^\s*[RS]/);
  }
});

Deno.test("a program that loads the plugin but is no host is told so, and is not hindered", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const NOTICE = /NOT protected.*Claude Code, Codex, Copilot CLI and Gemini CLI/;
  for (const env of [{ CLAUDE_PLUGIN_ROOT: "" }, { QWEN_PROJECT_DIR: repo.root }]) {
    const agent = new Agent(repo, { env });
    for (
      const { verdict, notice } of [
        await agent.start(),
        await agent.prompt("go"),
        await agent.edit("a"),
        await agent.stop(),
      ]
    ) {
      assert.equal(verdict, "pass");
      assert.match(notice, NOTICE);
    }
  }
  const env = { CLAUDE_PLUGIN_ROOT: PLUGIN_ROOT };
  const { stdout } = await box.run(["sh", "-c", commandLine("session-start", "claude")], { env, input: "{}" });
  assert.match(stdout, NOTICE);
  assert.equal((await new Agent(repo).start()).stdout, "");
});

Deno.test("calls get the same id before and after, and different calls different ones", () => {
  const idOf = (event, command) =>
    hostNamed("copilot").toEvent(event, { tool_name: "Bash", tool_input: { command } }, {
      dir: "/",
      home: "/",
      attended: false,
    }).call;
  fc.assert(
    fc.property(
      fc.string(),
      fc.string(),
      (a, b) =>
        (idOf("PreToolUse", a) === idOf("PostToolUse", b)) === (a === b) &&
        idOf("PreToolUse", a) === idOf("PostToolUse", a),
    ),
    { seed: 16 },
  );
});
