// A check that asks git sees the content under check as staged.
import assert from "assert";
import { checked, runs, stage } from "./support/checks.ts";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const STAGED = "! git diff --cached | grep '^+.*BAD'";

Deno.test("a check sees what will be committed, and the user's index stays as it is", async () => {
  using box = new Sandbox();
  const run = `git add a.ts; cd dir && ${STAGED.replace("git", "git -C .. -c a.b=c")}`;
  const { repo, agent } = await checked(box, [{ run }], { "a.ts": "", "b.ts": "", "dir/c": "" });
  repo.write({ "a.ts": "BAD\n" });
  const index = Deno.readFileSync(`${repo.root}/.git/index`);
  for (const line of ["git commit -am x", "git commit a.ts -m x", "git add . && git commit --amend -m x"]) {
    assert.match((await agent.bash(line)).text, /rule check\.failed[^]*\+BAD/, line);
  }
  repo.write({ "b.ts": "unstaged" });
  assert.match((await agent.bash("git commit a.ts -m x")).text, /\+BAD/);
  assert.deepEqual(runs(repo), ["work tree", "work tree", "work tree", "scratch"]);
  assert.deepEqual(Deno.readFileSync(`${repo.root}/.git/index`), index);
});

Deno.test("a pass on an empty diff is not reused for a real one", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: STAGED, on: ["commit", "stop"] }]);
  await repo.addRemote();
  await agent.prompt("go");
  await repo.commit({ "a.ts": "BAD\n" });
  assert.equal((await agent.run("harness check")).result.code, 0);
  await agent.stop();
  for (const line of ["git commit --amend -m y", "git push"]) {
    assert.match((await agent.bash(line)).text, /\+BAD/, line);
  }
  assert.equal((await harness(repo, ["ci", "--base", "origin/main"])).code, 1);
});

Deno.test("the end of a turn, commits and the push share the passes of a check that reads the diff", async () => {
  using box = new Sandbox();
  const run = `[ "$(git branch --show-current)" = main ] && ${STAGED}`;
  const { repo, agent } = await checked(box, [{ run, on: ["stop", "commit", "push"] }]);
  await repo.addRemote();
  for (const text of ["one", "two"]) {
    await agent.prompt("go");
    repo.write({ "a.ts": text });
    assert.equal((await agent.stop()).stdout, "");
    assert.equal((await agent.run("git commit -am x")).result.code, 0);
  }
  assert.deepEqual([(await agent.bash("git push")).stdout, runs(repo).length], ["", 2]);
});

Deno.test("a test suite's own repositories are left alone, also inside the work tree", async () => {
  using box = new Sandbox();
  const run = `for dir in "$HOME/made" tmp/made; do
    git init -q "$dir"; echo x > "$dir/x"; git -C "$dir" add x; (cd "$dir"; git commit -qm x; [ "$(git ls-files)" = x ])
  done`;
  const { repo, agent } = await checked(box, [{ run }], { ".gitignore": "tmp/\n", "a.ts": "" });
  repo.write({ "a.ts": "new" });
  assert.equal((await agent.bash("git commit -am x")).text, "");
});

Deno.test("a first commit, a split index and a colon in the path work too", async () => {
  using box = new Sandbox();
  const first = await box.repo(null, "first");
  await stage(first, { "a.ts": "BAD\n", "harness.yaml": JSON.stringify({ checks: [{ name: "t", run: STAGED }] }) });
  await harness(first, ["trust"]);
  assert.match((await new Agent(first).bash("git commit -m x")).text, /\+BAD/);

  const odd = await box.repo({ "a.ts": "" }, "a:b c");
  await odd.git("config", "core.splitIndex", "true");
  await adopt(odd, JSON.stringify({ checks: [{ name: "t", run: STAGED }] }));
  odd.write({ "a.ts": "BAD\n" });
  assert.match((await new Agent(odd).bash("git commit -am x")).text, /\+BAD/);
});
