import assert from "assert";
import { previewChecks } from "../module/gates/checks/preview.ts";
import { repositoryContext } from "../module/cli/context.ts";
import { stagedCommit } from "../module/git/plan/mod.ts";
import { checked, NO_BAD, runs, stage } from "./support/checks.ts";
import { Agent, harness, overrideCode } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

Deno.test("a failure blocks the commit with its name, command, code, output and log", async () => {
  using box = new Sandbox();
  const token = "ghp_" + "Zq8x7Kp2Lm9Rt4Vw6" + "Yb1Nc3Hd5Jf0Gs8TeAu";
  const { repo, agent } = await checked(box, [{
    run: `seq 500; printf '\\033[31mboom\\033[0m %s\\n' "$(cat ~/t)"; exit 7`,
  }]);
  Deno.writeTextFileSync(`${box.home}/t`, token);
  await stage(repo, { "a.ts": "new\n" });
  const { verdict, text } = await agent.bash("git commit -m x");
  assert.equal(verdict, "deny");
  assert.match(text, /the check "test" failed[^]*seq 500[^]*exit code 7[^]*500\n {2}boom/);
  const log = Deno.readTextFileSync(/Full log: (.*)/.exec(text)[1]);
  assert.match(log, /^1\n2\n/);
  for (const each of [text, log]) assert.ok(!each.includes(token) && !each.includes("\x1b"));
});

Deno.test("Stop, `harness check`, commit and push share one pass, and new content needs a new one", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: ["stop", "commit", "push"] }]);
  await repo.addRemote();
  await agent.prompt("go");
  repo.write({ "b.ts": "new\n" });
  assert.equal((await agent.stop()).stdout, "");
  assert.match((await harness(repo, ["check"])).stdout, /test +passed +earlier/);
  for (const command of ["git add -A && git commit -m x", "git push"]) {
    const { before, result } = await agent.run(command);
    assert.deepEqual([before.stdout, result.code], ["", 0]);
  }
  assert.deepEqual(runs(repo), ["work tree"]);
  repo.write({ "b.ts": "BAD\n" });
  assert.equal((await agent.bash("git commit -am y")).verdict, "deny");
});

Deno.test("text that mentions a push runs no check", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "false", on: "push" }]);
  await stage(repo, { "a.ts": "new\n" });
  assert.equal((await agent.bash("git commit -F - <<'EOF'\nthen git push\nEOF")).stdout, "");
  assert.deepEqual(runs(repo), []);
});

Deno.test("`files` decides whether a check runs; settings outside it end a pass, and prose does not", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ files: "*.ts" }]);
  for (
    const [files, count] of [
      [{ "tsconfig.json": "1" }, 0],
      [{ "a.ts": "new" }, 1],
      [{ "README.md": "more" }, 1],
      [{ "tsconfig.json": "2" }, 2],
    ]
  ) {
    await stage(repo, files);
    assert.equal((await agent.bash("git commit -m x")).stdout, "");
    assert.equal(runs(repo).length, count, JSON.stringify(files));
  }
});

Deno.test("checks run side by side, with CI set and no stdin", async () => {
  using box = new Sandbox();
  const meet = (own, other) =>
    `cat; [ "$CI" = true ] && touch ~/${own} && until [ -e ~/${other} ]; do sleep 0.02; done`;
  const { repo, agent } = await checked(box, [
    { name: "a", run: meet("a", "b"), timeout: 30 },
    { name: "b", run: meet("b", "a"), timeout: 30 },
  ]);
  await stage(repo, { "a.ts": "new" });
  assert.equal((await agent.bash("git commit -m x")).stdout, "");
  assert.equal(runs(repo).length, 2);
});

Deno.test("hooks that want the same run share it", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "sleep 0.5" }]);
  await stage(repo, { "a.ts": "new" });
  const answers = await Promise.all([1, 2, 3].map(() => agent.bash("git commit -m x")));
  assert.deepEqual([answers.map(({ stdout }) => stdout), runs(repo).length], [["", "", ""], 1]);
});

Deno.test("a watcher with grandchildren ends at its limit, leaves no process, and is no pass", async () => {
  using box = new Sandbox();
  const run = `trap '' TERM; sh -c 'sleep 600 & echo $! $$ > ~/pids; wait' & wait`;
  const { repo, agent } = await checked(box, [{ run, timeout: 2 }]);
  await stage(repo, { "a.ts": "new" });
  const { verdict, text } = await agent.bash("git commit -m x");
  assert.equal(verdict, "ask");
  assert.match(text, /could not run.*time limit of 2 s/s);
  for (const pid of Deno.readTextFileSync(`${box.home}/pids`).trim().split(" ")) {
    assert.match((await box.run(["ps", "-o", "stat=", "-p", pid])).stdout.trim(), /^(Z.*)?$/);
  }
});

Deno.test("a program that is not installed is named, and Codex gets a denial with a way out", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "no-such-linter ." }]);
  await stage(repo, { "a.ts": "new" });
  const asked = await agent.bash("git commit -m x");
  assert.equal(asked.verdict, "ask");
  assert.match(asked.text, /"no-such-linter" is not installed\. Install/);
  const denied = await new Agent(repo, { host: "codex" }).bash("git commit -m x");
  assert.equal(denied.verdict, "deny");
  assert.match(denied.text, /harness override/);
});

Deno.test("a check that mends a file does not pass the content as it was", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "echo good > a.ts" }]);
  await stage(repo, { "a.ts": "BAD\n" });
  for (const _ of ["in the work tree", "in a scratch checkout"]) {
    const { verdict, text } = await agent.bash("git commit -m x");
    assert.equal(verdict, "deny");
    assert.match(text, /a\.ts changed while the check "test" ran/);
  }
  assert.deepEqual(runs(repo), ["work tree", "scratch"]);
});

Deno.test("a check that leaves a new file behind lets the commit through, but keeps no pass", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "touch report.xml" }]);
  await stage(repo, { "a.ts": "new" });
  for (const count of [1, 2]) {
    assert.equal((await agent.bash("git commit -m x")).stdout, "");
    assert.equal(runs(repo).length, count);
    Deno.removeSync(`${repo.root}/report.xml`);
  }
});

Deno.test("odd file names reach {files} as one word each, and removed files do not", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "printf '%s\\n' {files} > ~/seen", files: "*.ts" }]);
  const names = ["-n.ts", "a b.ts", "a;touch x.ts", `it's "q" $(id).ts`, "src/(auth)/p.ts", "設定.ts"];
  await stage(repo, Object.fromEntries([...names, "other.js"].map((name) => [name, "x"])));
  await repo.git("rm", "-q", "a.ts");
  assert.equal((await agent.bash("git commit -m x")).stdout, "");
  assert.deepEqual(Deno.readTextFileSync(`${box.home}/seen`).trimEnd().split("\n"), ["./-n.ts", ...names.slice(1)]);
});

Deno.test("a pass on some files does not cover others of the same tree", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "! grep BAD {files}", files: "*.ts", on: ["commit", "push"] }]);
  await repo.addRemote();
  await repo.commit({ "b.ts": "BAD" });
  await stage(repo, { "a.ts": "new" });
  assert.equal((await agent.run("git commit -m x")).result.code, 0);
  assert.equal((await agent.bash("git push")).verdict, "deny");
});

Deno.test("all of 20,000 changed files are checked", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "ls {files} >> ~/seen", files: "*.ts" }]);
  const names = Array.from({ length: 20_000 }, (_, n) => `packages/part-${n % 50}/${"long-name-".repeat(10)}${n}.ts`);
  repo.write(Object.fromEntries(names.map((name) => [name, "x\n"])));
  assert.equal((await agent.bash("git add -A && git commit -m x")).stdout, "");
  assert.deepEqual(Deno.readTextFileSync(`${box.home}/seen`).trimEnd().split("\n").sort(), names.sort());
});

Deno.test("two work trees commit at once, each is judged on its own content, and nothing is lost", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}]);
  const other = new Repo(box, `${box.home}/wt`);
  await repo.git("worktree", "add", "-q", other.root);
  await stage(repo, { "a.ts": "fine\n" });
  await stage(other, { "a.ts": "BAD\n" });
  for (const each of [repo, other]) each.write({ "a.ts": "unstaged\n" });
  const answers = await Promise.all(
    ["git commit -m x", "cd ../wt && git commit -m x", "git -C ../wt commit -m x"].map((line) => agent.bash(line)),
  );
  assert.deepEqual(answers.map(({ verdict }) => verdict), ["pass", "deny", "deny"]);
  for (const each of [repo, other]) {
    assert.deepEqual([each.read("a.ts"), await each.git("status", "-s")], ["unstaged\n", "MM a.ts"]);
  }
  assert.equal(await repo.git("stash", "list"), "");
});

Deno.test("a commit in another repository meets that repository's checks", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{}]);
  await stage(repo, { "a.ts": "BAD" });
  const { text } = await new Agent(await box.repo(undefined, "elsewhere")).bash("git -C ../project commit -m x");
  assert.match(text, /the check "test" failed/);
});

Deno.test("nothing runs in a clone that nobody has trusted", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "harness.yaml": "checks: [{ name: t, run: touch ~/ran, on: [commit, stop] }]" });
  await stage(repo, { "a.ts": "new" });
  assert.match((await new Agent(repo).bash("git commit -m x")).text, /harness trust/);
  await new Agent(repo).stop();
  assert.match((await harness(repo, ["check"])).stderr, /harness trust/);
  assert.throws(() => Deno.statSync(`${box.home}/ran`));
});

Deno.test("a commit whose content an earlier command decides is checked afterwards, and holds the push", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}], { "a.ts": "good\n", "generate": "echo $1 > a.ts\n" });
  await repo.addRemote();
  const good = await agent.run("sh generate fine && git commit -am x");
  assert.deepEqual([good.before.stdout, good.after.stdout], ["", ""]);

  const { after } = await agent.run("sh generate BAD && git commit -am x");
  assert.match(after.text, /was made, but the check "test" failed/);
  assert.equal((await agent.bash("git push")).verdict, "deny");
  repo.write({ "a.ts": "mended\n" });
  await agent.run("git commit -am mend");
  const count = runs(repo).length;
  assert.deepEqual([(await agent.bash("git push")).stdout, runs(repo).length], ["", count]);
});

Deno.test("a push of content that is not known yet is no pass, even once the secret scan is waived", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}]);
  await repo.addRemote();
  const line = "make generate && git commit -am x && git push";
  await harness(repo, ["override", overrideCode(await agent.bash(line))]);
  const { verdict, text } = await agent.bash(line);
  assert.equal(verdict, "ask");
  assert.match(text, /cannot be checked first/);
});

Deno.test("`gh pr create` meets the push checks only when it may push", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: "push" }]);
  await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  await repo.commit({ "a.ts": "BAD" });
  for (const line of ["gh pr create --fill", "git push -u origin topic | tail -1 && gh pr create --fill"]) {
    assert.match((await agent.bash(line)).text, /the check "test" failed/);
  }
  await repo.git("push", "-qu", "origin", "topic");
  assert.equal((await agent.bash("gh pr create --fill")).stdout, "");
});

Deno.test("`harness check` reports each check, and its exit code tells the worst", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [
    { name: "fine", run: "ls {files}" },
    { name: "lint", run: NO_BAD },
    { name: "gone", run: "no-such-linter" },
    { name: "rust", files: "*.rs" },
  ], { "a.ts": "BAD" });
  const all = await harness(repo, ["check"]);
  assert.equal(all.code, 1);
  assert.match(
    all.stdout,
    /a\.ts:1:BAD[^]*fine +passed +\d+ ms\nlint +failed.*\ngone +could not run.*\nrust +not needed/,
  );
  assert.match(all.stderr, /Running lint/);
  assert.equal((await harness(repo, ["check", "gone"])).code, 3);
  assert.match((await harness(repo, ["check", "lnt"])).stderr, /Unknown check "lnt".*lint/);
  const outcome = async (...args) =>
    JSON.parse((await harness(repo, ["check", "--json", ...args])).stdout).checks[0].outcome;
  assert.deepEqual([await outcome("fine"), await outcome("fine", "--again")], ["reused", "passed"]);
});

Deno.test("`harness check` still runs where no pass can be kept", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{}], { "a.ts": "BAD" });
  repo.write({ ".git/harness/scratch": "not a folder" });
  const { code, stdout, stderr } = await harness(repo, ["check"]);
  assert.equal(code, 1);
  assert.match(stdout + stderr, /a\.ts:1:BAD[^]*Cannot keep passes/);
});

Deno.test("a preview tells what is due, passed and not needed, and runs nothing", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ name: "a" }, { name: "b", run: "true" }, { name: "c", files: "*.rs" }]);
  await stage(repo, { "a.ts": "new" });
  await agent.run("harness check b");
  const context = await repositoryContext({ cwd: repo.root });
  const preview = await previewChecks([await stagedCommit(context.repository)], context);
  assert.deepEqual([preview.map(({ state }) => state), runs(repo).length], [["due", "passed", "not-needed"], 1]);
});

Deno.test("a push after a pull on the same line waits until the merged tree can be checked", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "true", on: ["push"] }]);
  await repo.addRemote();
  await repo.commit({ "a.ts": "new\n" });
  assert.match((await agent.bash("git pull --rebase && git push")).text, /rule check\.unknown-content/);
  assert.equal((await agent.bash("git push")).stdout, "");
});

Deno.test("a command of several lines fails when an early line does", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "grep -q good a.ts\necho done\n" }]);
  await stage(repo, { "a.ts": "BAD" });
  assert.equal((await agent.bash("git commit -m x")).verdict, "deny");
  await stage(repo, { "a.ts": "good again" });
  assert.equal((await agent.bash("git commit -m x")).verdict, "pass");
});
