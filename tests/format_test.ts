import assert from "assert";
import { adopt, Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const SHOUT = `for f in {files}; do text=$(tr a-z A-Z < "$f"); echo "$text" > "$f"; done`;

async function formatted(box, ...runs) {
  const repo = await box.repo({ "tool.sh": "" });
  await adopt(repo, JSON.stringify({ format: runs.map((run) => ({ files: "*.ts", run })) }));
  return repo;
}

for (const host of ["claude", "codex"]) {
  Deno.test(`${host}: an edited file is formatted, and the agent hears only of a change`, async () => {
    using box = new Sandbox();
    const repo = await formatted(box, SHOUT);
    const agent = new Agent(repo, { host });
    for (const name of ["a.ts", "-a b;touch x 'y' 設定.ts"]) {
      assert.ok((await agent.write(name, "text\n")).after.text.includes(`the formatter changed ${name}`));
      assert.equal(repo.read(name), "TEXT\n");
    }
    assert.equal((await agent.write("a.ts", "TEXT\n")).after.stdout, "");
    assert.equal((await agent.write("a.js", "text\n")).after.stdout, "");
    assert.equal(repo.read("a.js"), "text\n");
  });
}

Deno.test("formatters run in order from the root of the edited file's repository", async () => {
  using box = new Sandbox();
  const repo = await formatted(box, "sh tool.sh && echo {files} > {files}", SHOUT);
  await new Agent(await box.repo(undefined, "elsewhere")).write(`${repo.root}/src/a.ts`, "text\n");
  assert.equal(repo.read("src/a.ts"), "SRC/A.TS\n");
});

Deno.test("a patch's removed files are left out", async () => {
  using box = new Sandbox();
  const repo = await formatted(box, SHOUT);
  repo.write({ "new.ts": "text\n" });
  const agent = new Agent(repo, { host: "codex" });
  const command = "*** Begin Patch\n*** Delete File: old.ts\n*** Add File: new.ts\n+text\n*** End Patch\n";
  assert.match((await agent.send("PostToolUse", agent.call("apply_patch", { command }))).text, /changed new\.ts\./);
  assert.throws(() => repo.read("old.ts"));
});

Deno.test("a failure never blocks, is logged each time and told once", async () => {
  using box = new Sandbox();
  const repo = await formatted(box, "no-such-formatter {files}");
  const agent = new Agent(repo);
  const { after } = await agent.write("a.ts", "text");
  assert.equal(after.verdict, "pass");
  assert.match(after.text, /"no-such-formatter" is not installed/);
  assert.equal((await agent.write("b.ts", "text")).after.stdout, "");
  assert.equal(repo.read(".git/harness/log.jsonl").match(/"gate":"format"/g).length, 2);
});
