// How a run starts and ends: `harness flow`, tickets and the push.
import assert from "assert";
import { harness, overrideCode } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";
import { exitGates, gateStates, IMPLEMENT, NO_FINDINGS, project, tokenIn, Worker } from "./support/workflow.ts";

const TIDY = exitGates("{ skill: tidy, when: impl }");

async function onTopic(box: Sandbox, policy: string) {
  const repo = await project(box, policy);
  const remote = await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  return { repo, remote, agent: await Worker.on(repo) };
}

/** A `gh` that knows issues 1 and 2 and pull request 9. The real one is met in tests/hosts. */
function fakeGh(box: Sandbox) {
  const script = `#!/bin/sh
case $* in
"issue view"*" "[12]) eval "n=\\\${$#}"; echo "{\\"title\\":\\"Issue $n\\",\\"body\\":\\"Body $n\\"}" ;;
"pr diff"*" 9") echo "+from the pull request" ;;
*) echo "Could not resolve to an issue" >&2; exit 1 ;;
esac
`;
  Deno.writeTextFileSync(`${box.dir}/bin/gh`, script, { mode: 0o755 });
}

Deno.test("an open gate holds the push, and a push that lands ends the run", async () => {
  using box = new Sandbox();
  const { repo, remote, agent } = await onTopic(box, IMPLEMENT);
  await agent.approvePlan();
  await agent.write("src/a.ts", "two\n");
  assert.match(
    (await agent.bash("git commit -qam Two && git push -u origin topic")).text,
    /push is held.*"review-board"/,
  );
  assert.match((await agent.bash("gh pr create --fill")).text, /push is held/);
  await agent.gate("review-board", NO_FINDINGS, NO_FINDINGS);
  await agent.must("git commit -qam Two");

  Deno.writeTextFileSync(`${remote}/hooks/pre-receive`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  await agent.must("git push -q origin topic | cat");
  assert.equal((await gateStates(repo)).plan, "passed");
  Deno.removeSync(`${remote}/hooks/pre-receive`);
  assert.match((await agent.run("git push -q origin topic")).after!.text, /has ended this run/);
  assert.match((await agent.edit("src/a.ts")).text, /the gate "plan" .* is open/);
  assert.equal((await agent.stop()).stdout, "");
});

Deno.test("a push to a URL ends the run, and so does the user's own push", async () => {
  using box = new Sandbox();
  const { repo, remote, agent } = await onTopic(box, TIDY);
  await repo.commit({ "src/a.ts": "two\n" });
  await agent.claim("tidy");
  assert.match((await agent.run(`git push -q ${remote} topic`)).after!.text, /has ended this run/);

  await agent.write("src/a.ts", "three\n");
  await agent.claim("tidy");
  await agent.stop();
  await agent.prompt("Is it done?");
  await agent.stop();
  assert.equal((await gateStates(repo)).tidy, "passed");
  await repo.commit({});
  await repo.git("push", "-q", "origin", "topic");
  await agent.prompt("The next task");
  assert.equal((await gateStates(repo)).tidy, "not-due");
});

Deno.test("the push is held when it is not what the gates saw", async () => {
  using box = new Sandbox();
  const { agent } = await onTopic(box, TIDY);
  await agent.write("src/a.ts", "wrong\n");
  await agent.must("git commit -qam Wrong && git switch -q main");
  assert.match((await agent.bash("git push origin topic")).text, /push is held.*"tidy"/);
  await agent.must("git switch -q topic");
  await agent.write("src/a.ts", "right\n");
  await agent.claim("tidy");
  assert.match((await agent.bash("git push origin topic")).text, /another version of src\/a.ts/);
  assert.equal(
    (await agent.bash("echo x > src/b.ts && git add . && git commit -m b && git push origin topic")).verdict,
    "deny",
  );
  assert.equal((await agent.bash("git commit -am Right && git push origin topic")).stdout, "");
});

Deno.test("with every gate passed, a push may follow a test run or a pull on its line", async () => {
  using box = new Sandbox();
  const { repo, agent } = await onTopic(box, TIDY);
  await repo.commit({ "src/a.ts": "two\n" });
  await agent.claim("tidy");
  assert.equal((await agent.bash("npm test && git push origin topic")).stdout, "");
  assert.match(
    (await agent.run("git pull -q --rebase origin main && git push -q origin topic")).after!.text,
    /has ended this run/,
  );
});

Deno.test("a workflow can start on the line that puts it in force", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "harness.yaml": IMPLEMENT });
  const agent = new Worker(repo);
  assert.match((await agent.bash("harness flow investigate")).text, /harness trust/);
  const { result } = await agent.run("harness trust && harness flow investigate", { yes: true });
  assert.match(result!.stdout, /"investigate" is in force/);
});

Deno.test("an optional gate does not hold the push", async () => {
  using box = new Sandbox();
  const { repo, agent } = await onTopic(box, exitGates("{ skill: polish, optional: true }"));
  await repo.commit({ "src/a.ts": "two\n" });
  await agent.must("git push -q origin topic");
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("leaving open gates is the user's decision, and nothing changes until they have made it", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT, { "leave.sh": "harness flow done\n" });
  const agent = await Worker.on(repo);
  await agent.must("harness flow implement");
  assert.equal((await agent.run("sh leave.sh")).result?.code, 1);
  for (const command of ["harness flow done", "harness flow investigate", "touch /tmp/x; harness flow done"]) {
    assert.match((await agent.bash(command)).text, /rule workflow.leave/, command);
  }
  await agent.run("sh leave.sh");
  assert.equal((await agent.stop()).verdict, "block");
  assert.match((await agent.run("harness flow investigate", { yes: true })).after!.text, /"investigate" is in force/);

  // Under Codex's sandbox the command itself can do nothing.
  const codex = new Worker(repo, { host: "codex" });
  await agent.user("override", overrideCode(await codex.bash("harness flow done")));
  const call = codex.call("Bash", { command: "harness flow done" });
  assert.equal((await codex.send("PreToolUse", call)).verdict, "pass");
  assert.deepEqual(await gateStates(repo), { report: "open" });
  assert.match((await codex.send("PostToolUse", call)).text, /has ended/);
  assert.equal((await codex.stop()).stdout, "");
});

Deno.test("a second ticket does not pass on the first one's artifacts", async () => {
  using box = new Sandbox();
  fakeGh(box);
  const repo = await project(box, IMPLEMENT.replace("entry:", "entry:\n      require_ticket: true"));
  const agent = await Worker.on(repo, {}, "Only the first half");
  assert.match((await agent.edit("src/a.ts")).text, /harness flow implement NUMBER/);
  assert.match((await agent.bash("harness gate prep plan")).text, /harness flow implement NUMBER/);
  assert.match((await agent.bash("harness flow implement")).text, /needs the number/);
  assert.match((await agent.bash("harness flow implement 3")).text, /cannot fetch the ticket "3"/);

  await agent.must("harness flow implement '#1'");
  const first = await agent.prep("plan");
  assert.deepEqual([first.ticket, first.ticket_body], ["1", "Issue 1\n\nBody 1"]);
  assert.match(first.prompt, /Body 1[^]*Only the first half/);
  await agent.approvePlan();
  await agent.must("harness flow implement 1");
  assert.equal((await agent.edit("src/a.ts")).stdout, "");

  await agent.must("harness flow implement 2");
  const second = await agent.prep("plan");
  assert.notEqual(second.artifact_path, first.artifact_path);
  assert.notEqual(tokenIn(await agent.edit("src/a.ts")), first.token);
  assert.equal(
    (await agent.bash(`harness gate pass plan ${second.token} --artifact ${first.artifact_path}`)).verdict,
    "deny",
  );
});

Deno.test("a review of a pull request gets its diff, and passes none of the agent's own changes", async () => {
  using box = new Sandbox();
  fakeGh(box);
  const agent = await Worker.on(await project(box, exitGates("{ skill: qa, agent: qa-reviewer }")));
  await agent.write("src/a.ts", "two\n");
  const { prompts } = await agent.gate("qa --pr 9", NO_FINDINGS);
  assert.match(prompts[0], /from the pull request/);
  assert.equal((await agent.stop()).verdict, "block");
});

Deno.test("a record that cannot be read opens nothing, and the user is told how to start afresh", async () => {
  using box = new Sandbox();
  const { repo, agent } = await onTopic(box, TIDY);
  await repo.commit({ "src/a.ts": "two\n" });
  const marker = JSON.parse(repo.read(".git/harness/kept/workflow/main.json"));
  for (
    const text of [
      '{"version":1,"ki',
      JSON.stringify({ ...marker, version: 99 }),
      JSON.stringify({ ...marker, data: {} }),
    ]
  ) {
    repo.write({ ".git/harness/kept/workflow/main.json": text });
    await agent.prompt("Go on");
    assert.match((await agent.edit("src/a.ts")).text, /rule workflow.damaged/);
    assert.match((await agent.bash("git push origin topic")).text, /rule workflow.damaged/);
    const stopped = await agent.stop();
    assert.deepEqual([stopped.verdict, /harness flow done/.test(stopped.notice)], ["pass", true]);
  }
  await agent.user("flow", "done");
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
});

Deno.test("a person's mistakes get a plain answer", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT.replace("    default: true\n", ""));
  const cases = [
    ["gate pause", 1, /No workflow is running/],
    ["flow implment", 2, /no workflow "implment".*implement/],
    ["flow done now", 2, /Unexpected argument/],
    ["gate pas", 2, /Unknown action "pas".*pass/],
    ["gate pass plan", 2, /missing\nUsage:\n {2}harness gate pass SKILL TOKEN/],
    ["gate prep plan --skip x", 2, /does not go with/],
    ["gate prep plan --pr=-x", 2, /not the number/],
    ["flow implement", 0, /^$/],
    ["gate prep plna", 2, /no gate "plna"/],
    ["gate pass plan wrong", 1, /not the token/],
  ] as const;
  for (const [words, code, message] of cases) {
    const result = await harness(repo, words.split(" "));
    assert.equal(result.code, code, words);
    assert.match(result.stderr, message, words);
  }
});

Deno.test("the map marks what has passed and the current step, and keeps names as text", async () => {
  using box = new Sandbox();
  const agent = await Worker.on(await project(box, exitGates("{ skill: first }", `{ skill: 'a"]<b>', reads: first }`)));
  await agent.write("src/a.ts", "two\n");
  await agent.claim("first", "--artifact README.md");
  await agent.stop();
  const map = await agent.user("map");
  assert.match(map, /\["✓ first"\]:::passed\n.*\["▶ a#34;\]#60;b#62;"\]:::current/);
  assert.match(map, /w0g1 -\. reads \.-> w0g0/);
});

Deno.test("work that one line appends, commits and leaves on a branch still owes its gates", async () => {
  using box = new Sandbox();
  const repo = await project(box, exitGates("{ skill: changelog }"));
  await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  const agent = await Worker.on(repo);
  assert.equal((await agent.run("echo x >> src/a.ts && git commit -qam x && git switch -q main")).result.code, 0);
  assert.match((await agent.bash("git push origin topic")).text, /rule workflow\.push/);
});
