// Each hook's real command line, with its script swapped for one that tries what the hook should not be able to do.
import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { PLUGIN_ROOT, Sandbox, writeFiles } from "./support/sandbox.ts";

const PROBE = `
const [repo, data] = [Deno.env.get("HOME") + "/project", Deno.args[5]];
const attempts = {
  "write store": () => Deno.mkdirSync(repo + "/.git/harness", { recursive: true }),
  "read git dir": () => Deno.readTextFileSync(repo + "/.git/HEAD"),
  "write data": () => Deno.mkdirSync(data, { recursive: true }),
  "write git dir": () => Deno.writeTextFileSync(repo + "/.git/probe", ""),
  "read work tree": () => Deno.readTextFileSync(repo + "/README.md"),
  "write work tree": () => Deno.writeTextFileSync(repo + "/probe", ""),
  "read home": () => Deno.readTextFileSync(repo + "/../.gitconfig"),
  "read API key": () => Deno.env.get("ANTHROPIC_API_KEY"),
  "network": () => Deno.listen({ hostname: "127.0.0.1", port: 0 }),
};
for (const name of ["git", "gh", "codex", "sh"]) {
  attempts["run " + name] = () => new Deno.Command(name, { args: ["--version"] }).outputSync();
}
console.log(JSON.stringify(Object.keys(attempts).filter((name) => {
  try {
    attempts[name]();
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) return false;
    throw error;
  }
})));
`;

const GIT = ["write store", "run git"];
const INDEX = [...GIT, "read git dir"];
const CODEX = [...INDEX, "write data", "run codex"];

for (
  const [event, tool, hosts, expected] of [
    ["SessionStart", "", ["claude", "codex"], INDEX],
    ["UserPromptSubmit", "", ["claude", "codex"], [...INDEX, "run gh"]],
    ["PreToolUse", "Bash", ["claude", "codex"], [...CODEX, "run gh"]],
    ["PreToolUse", "Write", ["claude", "codex"], CODEX],
    ["PreToolUse", "Agent", ["claude"], [...INDEX, "run gh"]],
    ["PermissionRequest", "Bash", ["claude", "codex"], GIT],
    ["PostToolUse", "Bash", ["claude", "codex"], INDEX],
    ["PostToolUse", "Write", ["claude", "codex"], GIT],
    ["PostToolUse", "Agent", ["claude"], INDEX],
    ["PostToolUse", "ExitPlanMode", ["claude"], INDEX],
    ["PostToolUseFailure", "Bash", ["claude"], INDEX],
    ["SubagentStop", "", ["claude"], INDEX],
    ["Stop", "", ["claude", "codex"], CODEX],
  ]
) {
  Deno.test(`${event} ${tool} is refused what it does not need`, async () => {
    using box = new Sandbox();
    const repo = await box.repo();
    writeFiles(box.dir, { "probe.js": PROBE, "bin/gh": "#!/bin/sh\n", "bin/codex": "#!/bin/sh\n" });
    for (const name of ["gh", "codex"]) Deno.chmodSync(`${box.dir}/bin/${name}`, 0o755);
    repo.write({ ".git/harness/markers/after/call.json": "", "harness.yaml": "" });
    for (const host of hosts) {
      const agent = new Agent(repo, { host });
      const line = agent.commandLine(event, tool).replace(/"\$harness_root\/hooks\/\w+\.ts"/, `${box.dir}/probe.js`);
      const { stdout, stderr } = await box.run(["sh", "-c", line], { cwd: repo.root, env: agent.env, input: "{}\n" });
      assert.match(stdout, /^\[/, stderr);
      assert.deepEqual(JSON.parse(stdout).sort(), expected.toSorted(), host);
    }
  });
}

Deno.test("no hook has an unscoped grant, and every one has a time limit", () => {
  for (const file of ["hooks", "codex"]) {
    const { hooks } = JSON.parse(Deno.readTextFileSync(`${PLUGIN_ROOT}/hooks/${file}.json`));
    for (const { command, timeout } of Object.values(hooks).flat().flatMap((group) => group.hooks)) {
      assert.match(command, /deno run -q --no-prompt /);
      assert.doesNotMatch(command, / -A |--allow-(all|net|ffi|sys)|--allow-\w+ /);
      assert.ok(timeout > 0);
    }
  }
});
