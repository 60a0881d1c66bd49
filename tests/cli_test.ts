import assert from "assert";
import manifest from "../deno.json" with { type: "json" };
import { VERBS } from "../module/cli/verbs.ts";
import { adopt, Agent, harness, overrideCode } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

async function json(place, ...args) {
  const { stdout, stderr } = await harness(place, [...args, "--json"]);
  assert.match(stdout, /^[[{]/, stderr);
  return JSON.parse(stdout);
}

Deno.test("every verb has help with examples, and there is a version", async () => {
  using box = new Sandbox();
  const place = { box, root: box.home };
  const overview = (await harness(place, ["--help"])).stdout;
  for (const name of Object.keys(VERBS).filter((name) => VERBS[name].summary)) {
    assert.match(overview, new RegExp(`^  ${name} `, "m"));
    const { code, stdout, stderr } = await harness(place, [name, "--help"]);
    assert.equal(code, 0, stderr);
    assert.match(stdout, /Examples:\n {2}\S/);
  }
  assert.equal((await harness(place, ["--version"])).stdout, `harness ${manifest.version}\n`);
});

Deno.test("a user's mistake gets its cause, exit code 2 and no stack trace", async () => {
  using box = new Sandbox();
  for (
    const [args, expected] of [
      [["statsu"], /did you mean "stat/],
      [["log", "--limt", "3"], /did you mean "--limit"/],
      [["log", "-n", "many"], /whole number/],
      [["explain"], /argument is missing/],
      [["explain", "git", "status"], /Unexpected argument/],
      [["status"], /not in a git repository/],
      [["-C", "nowhere", "status"], /not a folder/],
      [["constructor"], /Unknown verb/],
    ]
  ) {
    const { code, stderr } = await harness({ box, root: box.home }, args);
    assert.equal(code, 2, stderr);
    assert.match(stderr, expected);
    assert.doesNotMatch(stderr, /\n\s+at /);
  }
});

Deno.test("explain shows what would run and which rule decides, without colour in a pipe", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  repo.write({ "README.md": "changed" });
  const command = "echo 'git clean -fd'; timeout 5 sh -c 'git reset --hard'";
  const { verdict, rule, invocations } = await json(repo, "explain", command);
  assert.equal(verdict, "confirm");
  assert.deepEqual(invocations.at(-1), {
    command: "git reset --hard",
    cwd: repo.root,
    via: ["timeout", "sh"],
    rules: [rule],
  });
  const { stdout } = await harness(repo, ["explain", command], { env: { NO_COLOR: "" } });
  assert.match(stdout, /git reset --hard {2}<- git\.[^]*\nconfirm: .*README\.md/);
  assert.ok(!stdout.includes("\x1b"));
  assert.equal((await json(repo, "explain", "ls")).verdict, "pass");
});

Deno.test("status tells what a commit and a push would meet, and runs nothing", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  assert.deepEqual((await json(repo, "status")).push, { gates: [] });
  await adopt(
    repo,
    `checks: [{name: lint, run: echo >> ../runs}]
review:
workflows: {work: {default: true, entry: {gates: [{skill: plan, agent: planner}]}}}`,
  );
  await repo.commit({ "a.ts": "1" });
  repo.write({ "b.ts": "2" });
  const states = ({ gates }) => gates.map(({ gate, state }) => `${gate} ${state}`);
  const before = await json(repo, "status");
  assert.deepEqual(states(before.commit), ["secrets passed", "check lint due"]);
  assert.deepEqual(states(before.push), ["secrets passed", "check lint due", "review stops"]);
  assert.deepEqual(before.workflow.gates.map(({ skill, state }) => [skill, state]), [["plan", "open"]]);
  assert.throws(() => repo.read("../runs"));
  await harness(repo, ["check"]);
  assert.deepEqual(states((await json(repo, "status")).commit), ["secrets passed", "check lint passed"]);
  assert.match((await harness(repo, ["status"])).stdout, /Workflow: work\n[^]*Commit: `git add -A && git commit`/);
});

Deno.test("log and stats count refusals, overrides, runs and the runs that markers saved", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "checks: [{name: lint, run: 'true'}]");
  const agent = new Agent(repo, { host: "codex" });
  await agent.bash("terraform destroy");
  await harness(repo, ["override", overrideCode(await agent.bash("terraform destroy"))]);
  await agent.bash("terraform destroy");
  repo.write({ "a.ts": "1" });
  for (let n = 0; n < 3; n++) await agent.bash("git add . && git commit -m x");

  assert.deepEqual(
    (await json(repo, "log")).map(({ outcome }) => outcome),
    ["trusted", "refused", "refused", "granted", "overridden", "passed", "reused", "reused"],
  );
  assert.deepEqual((await json(repo, "log", "-n", "1", "--outcome", "refused")).map(({ detail }) => detail), [
    "terraform destroy",
  ]);
  const { blocks, weeks, checks } = await json(repo, "stats");
  assert.deepEqual(blocks.map(({ rule, count }) => [rule.split(".")[0], count]), [["cloud", 2]]);
  assert.deepEqual(checks.map(({ name, runs, saved }) => [name, runs, saved]), [["lint", 1, 2]]);
  assert.equal(new Date(weeks[0].week).getUTCDay(), 1);
  assert.match((await harness(repo, ["stats"])).stdout, /1 of 2 \(50%\)[^]*saved 2 check runs/);
});
