import assert from "assert";
import * as fc from "fast-check";
import { adopt, Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";
import { expectVerdict, runSilently } from "./support/verdicts.ts";

const FILES = { "src/a.ts": "a\n", "src/b.ts": "b\n" };
const UNDO = ["git checkout -- src/a.ts", "git restore src", "git reset --hard"];

Deno.test("the agent may undo its own edits, and remove the files that it made", async () => {
  for (const host of ["claude", "codex"]) {
    using box = new Sandbox();
    const repo = await box.repo(FILES);
    const agent = new Agent(repo, { host });
    await agent.write("src/a.ts", "one\n");
    await runSilently(agent, "git add src");
    await runSilently(agent, "sed -i s/one/two/ src/a.ts");
    await agent.write("lib/new.ts", "new\n");
    await runSilently(agent, "cat > lib/more.ts <<'E'\nmore\nE");
    await expectVerdict(agent, "pass", [
      ...UNDO,
      "git checkout HEAD -- . && git clean -fd",
      "git restore --staged src/a.ts && git restore src/a.ts",
      "rm lib/new.ts && git checkout -- src/a.ts && git checkout -- src/b.ts",
      "rm -r lib",
      "rm lib/*.ts",
    ]);
    await expectVerdict(new Agent(repo, { session: "another" }), "ask", [UNDO[0], "git clean -fd"]);
  }
});

Deno.test("whatever is the user's, or may be, is still asked about", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  const agent = new Agent(repo);
  const mine = () => repo.write({ "src/a.ts": "the user's\n" });
  const edit = () => agent.write("src/a.ts", "the agent's\n");
  const histories = [
    [mine, edit],
    [edit, mine],
    [edit, mine, edit],
    [() => agent.edit("src/a.ts", "the user's\n"), mine],
    [edit, () => Deno.chmodSync(`${repo.root}/src/a.ts`, 0o755)],
    [edit, () => agent.run("sh -c 'sort -o src/a.ts src/b.ts'")],
  ];
  for (const steps of histories) {
    for (const step of steps) await step();
    await expectVerdict(agent, "ask", [UNDO[0], UNDO[2]]);
    await repo.git("reset", "--hard");
  }

  mine();
  await repo.git("add", "src");
  await edit();
  await expectVerdict(agent, "pass", [UNDO[0]]);
  await expectVerdict(agent, "ask", [
    UNDO[2],
    "git reset HEAD src && git checkout -- src",
    "git restore -S src; git restore src",
  ]);

  await agent.write("lib/new.ts", "new\n");
  repo.write({ "lib/notes.txt": "the user's\n" });
  await expectVerdict(agent, "ask", ["rm -r lib", "git clean -fd"]);
  const move = agent.call("mcp__fs__move_file", { source: "lib/notes.txt", destination: "lib/moved.txt" });
  await agent.send("PreToolUse", move);
  Deno.renameSync(`${repo.root}/lib/notes.txt`, `${repo.root}/lib/moved.txt`);
  await agent.send("PostToolUse", move);
  await runSilently(agent, "git diff HEAD > backup.patch");
  await expectVerdict(agent, "ask", ["rm -r lib", "git clean -f backup.patch"]);
});

Deno.test("what the policy's formatter makes of an edit is the agent's too", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  await adopt(repo, `format: [{ files: "*.ts", run: "echo formatted >> {files}" }]\n`);
  const agent = new Agent(repo);
  await agent.write("src/a.ts", "one\n");
  assert.equal(repo.read("src/a.ts"), "one\nformatted\n");
  await expectVerdict(agent, "pass", UNDO);
});

Deno.test("a hard reset passes just when the user has written nothing since the last commit", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  const agent = new Agent(repo);
  const step = fc.constantFrom("agent", "agent", "agent", "user", "add", "commit");
  let n = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 5 }), async (steps) => {
    await repo.commit({});
    for (const step of steps) {
      const text = `${repo.read("src/a.ts")}${n++}\n`;
      if (step === "agent") await agent.write("src/a.ts", text);
      if (step === "user") repo.write({ "src/a.ts": text });
      if (step === "add") await repo.git("add", "src");
      if (step === "commit") await repo.commit({});
    }
    const holdsUsers = steps.lastIndexOf("user") > steps.lastIndexOf("commit");
    assert.equal((await agent.bash("git reset --hard")).verdict, holdsUsers ? "ask" : "pass");
  });
  await fc.assert(property, { seed: 12, numRuns: 8 });
});
