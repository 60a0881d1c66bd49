// The Stop sequencer on real git: what counts as the agent's change, claims, and the ways in which a turn ends.
import assert from "assert";
import { Repo, Sandbox } from "./support/sandbox.ts";
import { exitGates, gateStates, project, tokenIn, Worker } from "./support/workflow.ts";

const TIDY = exitGates("{ skill: tidy, when: impl }");

Deno.test("Stop demands a gate for edits made with sed or a redirect, committed or not, and only when `when` matches", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, TIDY));
  assert.equal((await agent.stop()).stdout, "");
  await agent.must("echo more >> README.md");
  assert.equal((await agent.stop()).stdout, "");
  await agent.must("sed -i.bak s/1/2/ src/a.ts && rm src/a.ts.bak");
  await agent.must("git commit -qam Change");
  assert.equal((await agent.stop({ permission_mode: "plan" })).stdout, "");
  await agent.claim("tidy");
  assert.equal((await agent.stop()).stdout, "");
  await agent.must("echo x > src/b.ts");
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("the user's edits and commits between turns trigger nothing, and reopen nothing", async () => {
  using box = new Sandbox();
  const repo = await project(box, TIDY);
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "the agent's\n");
  await agent.claim("tidy");
  assert.equal((await agent.stop()).stdout, "");
  await repo.commit({ "src/b.ts": "the user's\n" });
  repo.write({ "src/a.ts": "touched up\n", "src/c.ts": "a draft\n" });
  await agent.prompt("What does it do?");
  assert.equal((await agent.stop()).stdout, "");
});

Deno.test("the edits of an interrupted turn stay the agent's, unless it only read", async () => {
  using box = new Sandbox();
  const repo = await project(box, TIDY);
  const agent = await Worker.on(repo);
  await agent.must("cat src/a.ts");
  repo.write({ "src/b.ts": "the user's\n" });
  await agent.prompt("Go on");
  assert.equal((await agent.stop()).stdout, "");
  await agent.prompt("Now edit");
  await agent.write("src/a.ts", "two\n");
  await agent.prompt("Wait");
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("pulled commits and a switch of branch trigger nothing, but the agent's own merged branch does", async () => {
  using box = new Sandbox();
  const repo = await project(box, TIDY);
  const other = new Repo(box, `${box.home}/other`);
  await repo.git("clone", "-q", await repo.addRemote(), other.root);
  await repo.git("branch", "old");
  const agent = await Worker.on(repo);
  for (const [index, pull] of ["--ff-only", "--rebase", "--no-rebase --no-edit"].entries()) {
    await other.commit({ [`src/theirs${index}.ts`]: "theirs\n" });
    await other.git("push", "-q");
    await agent.must(`git pull -q ${pull} && echo ${index} >> README.md`);
    await repo.git("commit", "-qam", "Prose");
    assert.equal((await agent.stop()).stdout, "", pull);
  }
  for (const branch of ["old", "main"]) {
    await agent.must(`git switch -q ${branch}`);
    assert.equal((await agent.stop()).stdout, "", branch);
  }
  await repo.git("switch", "-qc", "side");
  await repo.commit({ "src/mine.ts": "mine\n" });
  await repo.git("switch", "-q", "main");
  await repo.git("merge", "-q", "side");
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("a clean rebase keeps a pass, but a conflict that the agent resolves, or a commit that it drops, does not", async () => {
  using box = new Sandbox();
  const text = (first: string, last: string) => `${first}\n${"-\n".repeat(9)}${last}\n`;
  const repo = await project(box, TIDY, { "src/a.ts": text("a", "z") });
  const other = new Repo(box, `${box.home}/other`);
  await repo.git("clone", "-q", await repo.addRemote(), other.root);
  const agent = await Worker.on(repo);
  async function passThenPull(theirs: string, how: string) {
    await agent.claim("tidy");
    assert.equal((await agent.stop()).stdout, "");
    await other.commit({ "src/a.ts": theirs });
    await other.git("push", "-q");
    await box.run(["git", "pull", how], { cwd: repo.root });
  }
  // A commit of the same second as the last look would count as new.
  repo.write({ "src/a.ts": text("mine", "z") });
  await repo.git("commit", "-qam", "Mine", "--date=1 minute ago");
  await passThenPull(text("a", "theirs"), "--rebase");
  assert.equal((await agent.stop()).stdout, "");

  for (const [how, finish] of [["--rebase", "rebase"], ["--no-rebase", "merge"]]) {
    await agent.write("src/b.ts", how);
    await repo.git("add", "src/b.ts");
    await repo.git("commit", "-qm", "More", "--date=1 minute ago");
    await passThenPull(text(how, "theirs"), how);
    repo.write({ "src/a.ts": text(`resolved ${how}`, "theirs") });
    await repo.git("add", "src/a.ts");
    await repo.git("-c", "core.editor=true", finish, "--continue");
    assert.equal((await agent.stop()).verdict, "block", how);
  }

  await repo.commit({ "src/a.ts": "the fix\n" });
  await agent.claim("tidy");
  assert.equal((await agent.stop()).stdout, "");
  await repo.git("reset", "-q", "--hard", "HEAD~");
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("a wrong token fails at once, and a failed verify blocks again with its output under the same token", async () => {
  using box = new Sandbox();
  const verify =
    `'test -d "$HARNESS_PLUGIN_ROOT/agents" && grep Unreleased CHANGELOG.md || { echo none for {session_id}; exit 1; }'`;
  const agent = await Worker.on(
    await project(box, exitGates(`{ skill: changelog, verify: ${verify} }`), { "CHANGELOG.md": "" }),
  );
  await agent.write("src/a.ts", "two\n");
  const token = tokenIn(await agent.stop());
  assert.match((await agent.bash("harness gate pass changelog 00000000")).text, /not the token/);
  await agent.must(`harness gate pass changelog ${token}`);
  const again = await agent.stop();
  assert.match(again.text, /exit code 1:\nnone for session-1/);
  assert.equal(tokenIn(again), token);

  await agent.must(`harness gate pass changelog ${token}`);
  const { before } = await agent.write("CHANGELOG.md", "Unreleased\n");
  assert.deepEqual([before.verdict, /none for session-1/.test(before.text)], ["pass", true]);
  assert.equal(
    (await agent.run(`sh -c 'exit 1' && ./missing && harness gate pass changelog ${token}`)).result?.code,
    1,
  );
  await agent.claim("changelog");
  assert.equal((await agent.stop()).stdout, "");
});

Deno.test("an artifact's name stays one argument, and what verify writes reopens nothing", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates(`{ skill: notes, verify: "test -s {artifact} && date +%N >> stamp" }`));
  const agent = await Worker.on(repo);
  for (const name of ["a;touch x.ts", "src/(auth)/p.ts"]) {
    await agent.write(name, `notes in ${name}\n`);
    await agent.claim("notes", `--artifact '${name}'`);
    assert.equal((await agent.stop()).stdout, "");
  }
  assert.throws(() => repo.read("x.ts"));
  assert.equal(repo.read("stamp").split("\n").length, 3);
});

Deno.test("a verify that cannot start frees the turn and passes nothing", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: lint, verify: no-such-linter }"));
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "two\n");
  await agent.claim("lint");
  const stopped = await agent.stop();
  assert.deepEqual([stopped.verdict, /could not run/.test(stopped.notice)], ["pass", true]);
  assert.notEqual((await gateStates(repo)).lint, "passed");
});

Deno.test("only an optional gate can be skipped, and the skip is logged", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: polish, optional: true }", "{ skill: test }"));
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "two\n");
  await agent.claim("polish", "--skip 'one line'");
  assert.match(
    (await agent.bash(`harness gate pass test ${tokenIn(await agent.stop())} --skip tired`)).text,
    /not optional/,
  );
  assert.deepEqual(await gateStates(repo), { polish: "skipped", test: "open" });
  assert.match(repo.read(".git/harness/log.jsonl"), /"outcome":"skipped","name":"polish","detail":"one line"/);
});

Deno.test("a later gate's fixes reopen an earlier one, and the run still converges", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, exitGates("{ skill: first, max_blocks: 1 }", "{ skill: second }")));
  await agent.write("src/a.ts", "two\n");
  await agent.claim("first");
  const token = tokenIn(await agent.stop());
  await agent.write("src/a.ts", "three\n");
  await agent.must(`harness gate pass second ${token}`);
  await agent.claim("first");
  assert.equal((await agent.stop()).stdout, "");
});

Deno.test("a pause ends one turn, and the gate stays open through /flow, resume, compaction and another host", async () => {
  using box = new Sandbox();
  const repo = await project(box, TIDY);
  const agent = await Worker.on(repo);
  await agent.write("src/a.ts", "two\n");
  const token = tokenIn(await agent.stop());
  await agent.must("harness gate pause");
  const paused = await agent.stop();
  assert.deepEqual([paused.verdict, /"tidy" .* is open/.test(paused.notice)], ["pass", true]);

  assert.equal(tokenIn({ text: await agent.must("harness flow work") }), token);
  for (const source of ["resume", "compact"]) assert.equal(tokenIn(await agent.start(source)), token);
  const another = await Worker.on(repo, { host: "codex", session: "another" });
  await another.write("src/a.ts", "three\n");
  assert.equal(tokenIn(await another.stop()), token);
});

Deno.test("a gate that can never pass ends at the breaker, which holds the push", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: never, verify: 'false' }"));
  await repo.addRemote();
  const agent = await Worker.on(repo, { host: "codex" });
  await repo.commit({ "src/a.ts": "two\n" });
  const answers = [];
  for (let stops = 0; stops < 7; stops++) answers.push(await agent.stop({ stop_hook_active: stops > 0 }));
  assert.deepEqual(answers.map(({ verdict }) => verdict), [...Array(5).fill("block"), "pass", "pass"]);
  assert.match(answers[5].notice, /circuit breaker after 5 blocks/);
  assert.match((await agent.bash(`harness gate pass never ${tokenIn(answers[0])}`)).text, /circuit breaker/);
  assert.match((await agent.bash("git push origin HEAD:topic")).text, /push is held.*circuit breaker/);
  await agent.user("gate", "reset");
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("16 hooks at once lose no update, name one token, and run verify once", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates(`{ skill: tidy, max_blocks: 50, verify: "echo ran >> ${box.dir}/runs" }`));
  const agent = new Worker(repo);
  repo.write({ "src/a.ts": "two\n" });
  const stops = () => Promise.all(Array.from({ length: 16 }, () => agent.stop()));
  const tokens = new Set((await stops()).map(tokenIn));
  assert.equal(tokens.size, 1);
  assert.equal(JSON.parse(repo.read(".git/harness/kept/workflow/main.json")).data.gates.tidy.blocks, 16);
  await agent.must(`harness gate pass tidy ${[...tokens][0]}`);
  assert.deepEqual(new Set((await stops()).map(({ stdout }) => stdout)), new Set([""]));
  assert.equal(Deno.readTextFileSync(`${box.dir}/runs`), "ran\n");
});

Deno.test("a run works on an unborn branch, and after git has collected its snapshot", async () => {
  using box = new Sandbox();
  const repo = await box.repo(null);
  repo.write({ "harness.yaml": TIDY, "draft.txt": "the user's\n" });
  await new Worker(repo).user("trust");
  const agent = await Worker.on(repo);
  await repo.git("prune");
  await agent.write("src/a.ts", "one\n");
  await agent.claim("tidy");
  assert.equal((await agent.stop()).stdout, "");
});
