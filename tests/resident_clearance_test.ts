// What hooks/cleared.sh accepts as the call that the worker judged.
import assert from "assert";
import * as fc from "fast-check";
import { Agent } from "./support/hooks.ts";
import { ModuleHost, watchDeno } from "./support/resident.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

Deno.test("a clearance", async (test) => {
  using box = new Sandbox();
  const starts = watchDeno(box);
  const repo = await box.repo();
  repo.write({ "README.md": "draft\n" });
  await using host = new ModuleHost(repo);
  const send = (call) => host.agent.send("PreToolUse", call);

  /** Clears `ls`, and gives whether Deno then judged what `instead` sends. */
  async function judgedAfresh(instead) {
    const before = starts("pre_tool_use").length;
    await host.before("Bash", { command: "ls" }, instead);
    return starts("pre_tool_use").length > before;
  }

  await test.step("holds for the call, once", async () => {
    assert.equal(await judgedAfresh(send), false);
    assert.equal(await judgedAfresh(async (call) => [await send(call), await send(call)]), true);
  });

  for (
    const [what, change] of Object.entries({
      "a longer command": { tool_input: { command: "ls; true" } },
      "one more argument": { tool_input: { command: "ls", dangerouslyDisableSandbox: true } },
      "another tool": { tool_name: "PowerShell" },
      "another id": { tool_use_id: "call_other" },
      "another folder": { cwd: `${repo.root}/src` },
      "another session": { session_id: "session-2" },
    })
  ) {
    await test.step(`does not hold for ${what}`, async () => {
      assert.equal(await judgedAfresh((call) => send({ ...call, ...change })), true);
    });
  }

  await test.step("does not hold in another host process", async () => {
    const nested = new Agent(repo, { env: { CLAUDE_PID: "101" } });
    assert.equal(await judgedAfresh((call) => nested.send("PreToolUse", call)), true);
  });

  await test.step("does not hold for a command or an input that quotes the cleared call", async () => {
    for (const nested of [false, true]) {
      const answer = await host.before("Bash", { command: "ls" }, (call) => {
        const command = `git reset --hard # ${JSON.stringify(call)}`;
        return send({ tool_name: "Bash", tool_input: { command, ...nested && { call } }, tool_use_id: "call_other" });
      });
      assert.match(answer.text, /rule git.reset-hard/);
    }
  });

  await test.step("lapses when the call is held up", async () => {
    const dir = `${host.agent.env.CLAUDE_PLUGIN_DATA}/cleared`;
    const late = async (call) => {
      while ([...Deno.readDirSync(dir)].length > 0) await new Promise((resolve) => setTimeout(resolve, 100));
      return send(call);
    };
    assert.equal(await judgedAfresh(late), true);
  });
});

const TEXT = fc.array(
  fc.oneof(fc.string({ unit: "binary", maxLength: 5 }), fc.constantFrom(..."\\\n\"'`*?[$ \u0001\u0081Ё€", "$(exit)")),
  { maxLength: 20 },
).map((parts) => parts.join(""));

for (const shell of ["sh", "bash --posix"]) {
  Deno.test(`in ${shell}, any text is cleared when it is the same and reaches Deno whole when it is not`, async () => {
    using box = new Sandbox();
    const repo = await box.repo();
    await using host = new ModuleHost(repo);
    const line = `harness_hook=edit; . "${PLUGIN_ROOT}/hooks/cleared.sh"; cat`;

    const property = fc.asyncProperty(TEXT, fc.constantFrom(1, 200), async (text, times) => {
      const input = { file_path: `${repo.root}/a.txt`, content: text.repeat(times) };
      await host.before("Write", input, async (call) => {
        const reaching = async (input) =>
          (await box.run([...shell.split(" "), "-c", line], { env: host.agent.env, input })).stdout.trimEnd();
        const changed = { ...call, tool_input: { ...input, content: `${input.content}x` } };
        const other = host.agent.payload("PreToolUse", changed);
        assert.equal(await reaching(`${other}\n`), other);
        assert.equal(await reaching(host.agent.payload("PreToolUse", call)), "");
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
}
