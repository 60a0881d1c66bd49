// A pushed tip must have passed the commit checks, however its commits were made.
import assert from "assert";
import { checked, runs, stage } from "./support/checks.ts";
import { harness } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const SIDE = "git switch -qc side; echo BAD > b.ts; git add .; git commit -qm side; git switch -q main";
const MAKERS = {
  "a merge": `${SIDE}; git merge -q --no-ff -m merge side`,
  "a cherry-pick": `${SIDE}; git cherry-pick side`,
  "a rebase": `${SIDE}; git rebase -q side`,
  "another index":
    "echo BAD > b.ts; export GIT_INDEX_FILE=../i; git add .; git update-ref HEAD $(git commit-tree -p HEAD -m x $(git write-tree))",
};

for (const [name, script] of Object.entries(MAKERS)) {
  Deno.test(`failing content from ${name} is not pushed`, async () => {
    using box = new Sandbox();
    const { repo, agent } = await checked(box, [{ files: "*.ts" }]);
    await repo.addRemote();
    assert.equal((await box.run(["sh", "-ec", script], { cwd: repo.root })).code, 0);
    for (const line of ["git push", "gh pr create --fill"]) assert.match((await agent.bash(line)).text, /b\.ts:1:BAD/);
    assert.equal((await agent.bash("git pull && git push")).verdict, "deny");
    await harness(repo, ["init", "--git-hooks"]);
    await assert.rejects(repo.git("push"), /b\.ts:1:BAD/);
  });
}

Deno.test("commits that passed one by one are pushed without another run", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [
    { name: "each", run: "! grep BAD {files}", files: "*.ts" },
    { name: "whole", files: "*.ts" },
  ]);
  await repo.addRemote();
  for (const path of ["b.ts", "c.ts", "settings.json"]) {
    await stage(repo, { [path]: "good" });
    assert.equal((await agent.run("git commit -m x")).result.code, 0);
  }
  assert.deepEqual([(await agent.bash("git push")).stdout, runs(repo).length], ["", 4]);
  await stage(repo, { "d.ts": "good" });
  assert.deepEqual([(await agent.bash("git commit -m x && git push")).stdout, runs(repo).length], ["", 6]);
});

Deno.test("a later commit's pass does not cover the files of an unchecked one", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "! grep -H BAD {files}", files: "*.ts" }]);
  await repo.addRemote();
  await repo.commit({ "b.ts": "BAD" });
  await stage(repo, { "c.ts": "good" });
  assert.equal((await agent.run("git commit -m x")).result.code, 0);
  assert.match((await agent.bash("git push")).text, /b\.ts:BAD/);
});

Deno.test("a push that touches none of a check's files runs nothing, even after a pull", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ files: "*.ts" }], { "a.ts": "BAD" });
  await repo.addRemote();
  await repo.commit({ "README.md": "more" });
  for (const line of ["git push", "git pull --rebase && git push"]) assert.equal((await agent.bash(line)).stdout, "");
  assert.deepEqual(runs(repo), []);
});

Deno.test("files that a merge brought from a published branch are not held against the push", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "! grep -H BAD {files}", files: "*.ts" }]);
  await repo.addRemote();
  const script = `git branch topic; echo BAD > theirs.ts; git add .; git commit -qm theirs; git push -q
    git switch -q topic; echo good > mine.ts; git add .; GIT_COMMITTER_DATE=2099-01-01T00:00Z git commit -qm mine
    git push -qu origin topic; git merge -q --no-edit main`;
  assert.equal((await box.run(["sh", "-ec", script], { cwd: repo.root })).code, 0);
  assert.equal((await agent.bash("git push")).stdout, "");
});
