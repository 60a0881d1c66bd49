import assert from "assert";
import { decide, expectRules, guardRepo } from "./support/guard_repo.ts";
import { Sandbox } from "./support/sandbox.ts";

const FILES = { "a.txt": "a\n", "src/b.txt": "b\n", ".gitignore": ".env\ndist\n" };

Deno.test("discarding passes in a clean tree, unless the line may dirty it first", async () => {
  using box = new Sandbox();
  await expectRules(await box.repo(FILES), {
    "git reset --hard": "pass",
    "git status && git reset --hard && git clean -fd": "pass",
    "git checkout -- . && git status": "pass",
    "git restore a.txt": "pass",
    "git rm -rf src": "pass",
    "git restore unknown.txt": "git.restore",
    "echo x > a.txt && git reset --hard": "git.reset-hard",
    "git stash pop; git checkout .": "git.checkout",
    "./generate.sh && git clean -fd": "git.clean",
  });
});

Deno.test("only the affected paths count, and what is staged survives a checkout from the index", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  repo.write({ "a.txt": "staged\n", "new.txt": "untracked\n" });
  await repo.git("add", "a.txt");
  await expectRules(repo, {
    "git checkout -- src": "pass",
    "git checkout -- a.txt": "pass",
    "git restore a.txt": "pass",
    "git checkout HEAD -- a.txt": "git.checkout",
    "git restore -SW a.txt": "git.restore",
    "git reset --hard": "git.reset-hard",
    "git clean -f src": "pass",
    "git clean -f -e new.txt": "pass",
    "git clean -f": "git.clean",
  });
});

Deno.test("an untracked file counts when the incoming revision would land on it", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  await repo.git("switch", "-qc", "topic");
  await repo.commit({ "new.txt": "theirs\n", "only.txt": "theirs\n" });
  await repo.git("switch", "-q", "main");
  repo.write({ "new.txt": "mine\n" });
  await expectRules(repo, {
    "git reset --hard": "pass",
    "git checkout topic -- only.txt": "pass",
    "git reset --hard topic": "git.reset-hard",
    "git checkout -f topic": "git.checkout",
    "git restore -s topic new.txt": "git.restore",
  });
});

Deno.test("edits that assume-unchanged hides from git status still count", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  await repo.git("update-index", "--assume-unchanged", "src/b.txt");
  repo.write({ "src/b.txt": "local settings\n" });
  await expectRules(repo, {
    "git checkout .": "git.checkout",
    "rm -r src": "filesystem.delete-work",
    "git checkout a.txt": "pass",
  });
});

Deno.test("git clean -x asks before it takes ignored files that the command does not name", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  repo.write({ ".env": "A=1\n", "dist/out.js": "" });
  await expectRules(repo, { "git clean -fd": "pass", "git clean -fdx dist": "pass", "git clean -fdx": "git.clean" });
});

Deno.test("refs may go or move while every commit keeps one", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  await repo.git("branch", "merged");
  await repo.git("tag", "v1");
  await repo.git("switch", "-qc", "lonely");
  await repo.commit({ "c.txt": "c\n" });
  await repo.git("switch", "-qc", "twin", "main");
  await repo.commit({ "d.txt": "d\n" });
  await repo.git("branch", "other-twin");
  await repo.git("switch", "-q", "main");
  await repo.commit({ "e.txt": "e\n" });
  await expectRules(repo, {
    "git branch -D merged": "pass",
    "git checkout main && git pull && git branch -D merged": "pass",
    "git branch -D twin": "pass",
    "git tag -d v1": "pass",
    "git checkout -B merged": "pass",
    "git branch -D lonely": "git.drop-commits",
    "git branch -D twin other-twin": "git.drop-commits",
    "git branch -D twin; git branch -D other-twin": "git.drop-commits",
    "git branch -f lonely main": "git.drop-commits",
    "git branch -M merged lonely": "git.drop-commits",
    "git switch -C lonely": "git.drop-commits",
    "git reset --hard HEAD~1": "git.drop-commits",
    "git switch merged && git commit --allow-empty -m x && git branch -D merged": "git.drop-commits",
  });
  await repo.addRemote();
  await expectRules(repo, {
    "git reset --hard HEAD~1": "pass",
    "git fetch && git reset --hard origin/main": "pass",
    "git switch merged && git reset --hard origin/main": "pass",
    "git switch lonely && git reset --hard origin/main": "git.drop-commits",
    "git switch lonely && git reset --hard HEAD~1": "git.drop-commits",
    "git fetch origin +main:lonely": "git.drop-commits",
  });
});

Deno.test("taking one side of a conflict passes", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  await repo.git("switch", "-qc", "topic");
  await repo.commit({ "a.txt": "theirs\n" });
  await repo.git("switch", "-q", "main");
  await repo.commit({ "a.txt": "ours\n" });
  await assert.rejects(repo.git("merge", "topic"));
  await expectRules(repo, { "git checkout --theirs a.txt": "pass", "git restore --ours .": "pass" });
  repo.write({ "src/b.txt": "edited\n" });
  await expectRules(repo, { "git checkout --theirs .": "git.checkout" });
});

Deno.test("a work tree and a submodule are judged by what they hold", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  const library = await box.repo(FILES, "library");
  await repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
  await repo.commit({});
  await repo.git("worktree", "add", "-q", "../wt");
  const commands = [
    "git worktree remove -f ../wt",
    "git -C ../wt reset --hard",
    "rm -rf ../wt",
    "git submodule deinit -f --all",
    "rm -rf lib",
  ];
  await expectRules(repo, Object.fromEntries(commands.map((command) => [command, "pass"])));
  repo.write({ "../wt/a.txt": "edited\n", "lib/a.txt": "edited\n" });
  const rules = [
    "git.worktree-remove",
    "git.reset-hard",
    "filesystem.delete-work",
    "git.worktree-remove",
    "filesystem.delete-work",
  ];
  await expectRules(repo, Object.fromEntries(commands.map((command, at) => [command, rules[at]])));
});

Deno.test("a forced push is judged by the branch that it is configured to reach", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  await repo.addRemote();
  await repo.git("config", "push.default", "simple");
  await expectRules(repo, {
    "git push --force-with-lease": "git-push.force-protected",
    "git push -f": "git-push.force-protected",
    "git push --force-with-lease origin $(git branch --show-current)": "git-push.force-protected",
    "git switch -c topic && git push --force-with-lease": "pass",
  });
  await repo.git("switch", "-qc", "topic", "--track", "origin/main");
  await expectRules(repo, { "git push --force-with-lease": "pass", "git push -f": "git-push.force" });
  await repo.git("config", "push.default", "upstream");
  await expectRules(repo, { "git push --force-with-lease": "git-push.force-protected" });
});

Deno.test("the remote's default branch is protected, until the policy names its own", async () => {
  using box = new Sandbox();
  const repo = await box.repo(FILES);
  await repo.git("switch", "-qc", "trunk");
  await repo.addRemote();
  await repo.git("remote", "set-head", "origin", "trunk");
  await expectRules(repo, {
    "git push origin :trunk": "git-push.delete-protected",
    "git push origin :release/1": "pass",
  });
  await expectRules(repo, {
    "git push origin :trunk": "pass",
    "git push origin :release/1": "git-push.delete-protected",
  }, {
    policy: { protected_branches: ["release/*"] },
  });
});

Deno.test("a refusal names the command, the loss and the next step", async () => {
  using box = new Sandbox();
  const { targets: _, ...refusal } = await decide(await guardRepo(box), "git reset --hard");
  assert.deepEqual(refusal, {
    kind: "confirm",
    rule: "git.reset-hard",
    reason: "`git reset --hard` would discard uncommitted changes in 4 files",
    next: "Commit or stash them first.",
  });
});

Deno.test("asking git runs nothing that the repository or the command names", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  await repo.git("config", "core.fsmonitor", `touch ${box.dir}/ran; false`);
  await decide(repo, `git reset --hard; git branch -f main -- --output=${box.dir}/ran`);
  assert.throws(() => Deno.statSync(`${box.dir}/ran`), Deno.errors.NotFound);
});
