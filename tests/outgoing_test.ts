// The plan of a line is compared with what real git does when the line runs.
import assert from "assert";
import { openContext } from "../module/engine/context.ts";
import { readLine } from "../module/engine/line.ts";
import type { PlannedCommit, PlannedPush } from "../module/git/outgoing.ts";
import { describedPush, planOutgoing, stagedCommit } from "../module/git/plan/mod.ts";
import { findRepository } from "../module/git/repository.ts";
import { type Repo, Sandbox } from "./support/sandbox.ts";

async function plan(repo: Repo, command: string) {
  const { home } = repo.box;
  const caller = {
    host: "cli",
    session: "",
    call: "",
    home,
    pluginRoot: "",
    dataDir: home,
    deadline: Date.now() + 6e5,
  } as const;
  const context = await openContext(caller, {
    dir: repo.root,
    repository: await findRepository(repo.root),
    freshness: "none",
  });
  return planOutgoing(await readLine({ command, cwd: repo.root }, context), context);
}

async function run(repo: Repo, command: string) {
  const { code, stdout, stderr } = await repo.box.run(["bash", "-c", command], { cwd: repo.root });
  assert.equal(code, 0, `${command}: ${stdout}${stderr}`);
}

/** Runs git where it also sees the stand-in commits, which lie in Harness's store. */
async function withOurs(repo: Repo, ...args: string[]) {
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: `${repo.root}/.git/harness/objects` };
  return (await repo.box.run(["git", ...args], { cwd: repo.root, env })).stdout.trimEnd();
}

/** Staged, unstaged, untracked, ignored and deleted files. */
async function busyRepo(box: Sandbox, name = "project") {
  const repo = await box.repo(
    { "a.txt": "a", "src/b.ts": "b", "src/c.ts": "c", gone: "g", ".gitignore": "*.log\n" },
    name,
  );
  await repo.commit({ "second.txt": "2" }, "Second");
  repo.write({ "staged.txt": "s", "a.txt": "a2" });
  await repo.git("add", ".");
  repo.write({
    "a.txt": "a3",
    "src/b.ts": "b2",
    "src/new.ts": "n",
    "設定 x.ts": "j",
    ".hidden": "h",
    "x.log": "l",
    msg: "Note\n",
  });
  Deno.removeSync(`${repo.root}/gone`);
  return repo;
}

Deno.test("a planned commit has the tree, parent and message of the real one, and the index stays as it was", async () => {
  using box = new Sandbox();
  for (
    const [at, command] of [
      "git commit -m one -m two",
      "git commit -am x",
      "git add . && git commit -F msg",
      "git add -u && git add -f x.log && git commit -F - <<'EOF'\nit's here\nEOF",
      "git add * ; git commit -m \"$(cat <<'EOF'\nSubject\n\nBody\nEOF\n)\"",
      "git add *.ts && git commit -m x",
      "cd src && git add --no-all . && git commit -m x",
      "git -C src commit b.ts -m x",
      "git commit -i src -m x",
      "git commit -m x -- gone",
      "git commit --amend --no-edit",
      "git commit --amend --only -m new",
      "git rm -q src/c.ts && git rm -r --cached -f a.txt && git commit -m x",
      "git mv src lib && git mv second.txt lib && git commit -m x",
      "cd src && git rm -rqf . ; cd .. && git add -A && git commit -m x",
      "mkdir docs && git mv second.txt docs && git commit -m x",
      "git mv a.txt z.txt && git commit -m x",
      "git add -A && git reset -q a.txt && git restore --staged src && git commit -m x",
      "git reset -q && git add src && git commit -m x",
      "git reset --soft HEAD~1 && git commit -m x",
      "git switch -c topic && git add -N src && git commit -m x",
      "git commit a.txt -m first && git add src && git commit -m second",
      "echo Hi > ../note && git commit -aF ../note",
    ].entries()
  ) {
    const repo = await busyRepo(box, `p${at}`);
    const state = async () => [Deno.readFileSync(`${repo.root}/.git/index`), await repo.git("show-ref", "--head")];
    const before = await state();
    const commits = await plan(repo, command) as PlannedCommit[];
    assert.deepEqual(await state(), before, command);
    await run(repo, command);
    const { tree, parent, message } = commits.at(-1)!;
    assert.equal(tree, await repo.git("rev-parse", "HEAD^{tree}"), command);
    assert.equal(
      await withOurs(repo, "rev-parse", `${parent}^{tree}`),
      await repo.git("rev-parse", "HEAD~^{tree}"),
      command,
    );
    assert.equal(message.trim(), await repo.git("log", "-1", "--format=%B"), command);
  }
});

Deno.test("a commit is unknowable only after a command that may change what it takes in", async () => {
  using box = new Sandbox();
  const repo = await busyRepo(box);
  for (
    const [command, known] of [
      ["npm test && git commit -m x", true],
      ["git add . && npm test && git commit -m x", true],
      ["echo x > notes.md && git add src && git commit -m x", true],
      ["git diff > /tmp/d && git fetch && gh pr view && git commit -am x", true],
      ["npm run format && git commit -am x", false],
      ["echo x >> src/b.ts && git add src && git commit -m x", false],
      ["git stash pop && git commit -m x", false],
      ["git add $(git diff --name-only) && git commit -m x", false],
      ['cd "$SOMEWHERE" && git commit -m x', false],
    ] as const
  ) assert.equal(((await plan(repo, command))[0] as PlannedCommit).tree !== undefined, known, command);
});

Deno.test("dry runs, deletions, mentions and other repositories plan nothing", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await box.repo(undefined, "other");
  for (
    const command of [
      "git commit --dry-run; git push -n; git push origin --delete x",
      "echo git push; ssh host git push",
      "git -C ../other commit -m x",
      "gh pr ready --undo; gh pr merge --disable-auto; gh pr create --help",
    ]
  ) assert.deepEqual(await plan(repo, command), [], command);
});

Deno.test("a planned push moves the refs that the real one does, to the same trees", async () => {
  using box = new Sandbox();
  for (
    const [at, command] of [
      "git push",
      "npm --version; git push origin topic",
      "git push origin +topic:other HEAD~1:refs/heads/old",
      "git push --all",
      "git push --tags",
      "git push origin tag v1",
      "git push --mirror",
      "git push origin 'refs/heads/t*:refs/heads/x/t*'",
      "git -c push.default=matching push",
      "git -c remote.origin.push=refs/heads/topic:refs/heads/review push",
      "git switch -q topic && git branch -u origin/main && git -c push.default=upstream push",
      'git push origin "$(git branch --show-current)"',
      "B=$(git rev-parse --abbrev-ref HEAD); git push origin $B",
      "git checkout -b fix && git add . && git commit -m x && git push -u origin fix",
      "git branch -M trunk && git push origin trunk",
      "git tag -a v2 -m two && git push origin v2",
      "git push origin HEAD~2:refs/heads/main",
    ].entries()
  ) {
    const repo = await box.repo(undefined, `p${at}`);
    const remote = await repo.addRemote();
    await run(
      repo,
      "git config push.default simple; git switch -qc topic; echo t > t; git add t; git commit -qm t; git tag v1; git switch -q main",
    );
    await repo.commit({ one: "1" });
    await repo.commit({ two: "2" });
    repo.write({ three: "3" });
    const base = await repo.git("rev-parse", "origin/main");
    const { updates, targets, commits } = (await plan(repo, command)).at(-1) as PlannedPush;
    await run(repo, command);
    const describe = async (ref: string, tip: string, count: number | string) =>
      `${ref} ${await withOurs(repo, "rev-parse", `${tip}^{tree}`)} ${count}`;
    const real = [];
    for (const row of (await repo.git("ls-remote", "--refs", remote)).split("\n")) {
      const [id, ref] = row.split("\t");
      if (id !== base) real.push(await describe(ref, id, await repo.git("rev-list", "--count", `${base}..${id}`)));
    }
    const planned = [];
    for (const { ref, tip } of targets.filter(({ tip }) => tip !== base)) {
      const own = (await withOurs(repo, "rev-list", tip)).split("\n").filter((id) => commits.includes(id));
      planned.push(await describe(ref, tip, own.length));
    }
    assert.deepEqual(planned.sort(), real.sort(), command);
    assert.ok(updates!.every((update) => update.base === base), command);
  }
});

Deno.test("a push is unknowable only after a command that makes commits which are not played", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  await repo.git("branch", "topic");
  await repo.commit({ a: "a" });
  for (
    const [command, known] of [
      ["npm test && git stash && git push", true],
      ["git pull --rebase && git push", true],
      ["git fetch && git rebase origin/main && git push --force-with-lease", true],
      ["git cherry-pick abc && git push origin topic", true],
      ["git merge topic && git push", false],
      ["git pull elsewhere main && git push", false],
      ["npm version patch && git push", false],
      ["npm run format && git commit -am x && git push", false],
      ['git push origin "$BRANCH"', false],
    ] as const
  ) assert.equal(((await plan(repo, command)).at(-1) as PlannedPush).updates !== undefined, known, command);
});

Deno.test("a first commit and push need no HEAD and no remote, and a retry gives the same ids", async () => {
  using box = new Sandbox();
  const repo = await box.repo(null);
  repo.write({ a: "a" });
  const command = "git add . && git commit -m x && git remote add origin ../r.git && git push -u origin main";
  const [commit, push] = await plan(repo, command) as [PlannedCommit, PlannedPush];
  assert.equal(commit.parent, undefined);
  const [{ ref, base }] = push.updates!;
  assert.deepEqual([ref, push.commits.length, base], ["refs/heads/main", 1, undefined]);
  assert.deepEqual(await plan(repo, command), [commit, push]);
});

Deno.test("gh's options are read for each verb, with -R anywhere", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const planned = await plan(repo, "gh -R o/r pr new -B dev -m v1 -H topic; gh pr -R o/s merge -m 12");
  assert.deepEqual(planned.map((each) => each.kind === "pr" && [each.verb, each.repo, each.selector, each.base]), [
    ["create", "o/r", "topic", "dev"],
    ["merge", "o/s", "12", undefined],
  ]);
});

Deno.test("git hooks get the same values from the index and from pre-push's input", async () => {
  using box = new Sandbox();
  const repo = await busyRepo(box);
  const repository = (await findRepository(repo.root))!;
  assert.deepEqual(await stagedCommit(repository, "x"), (await plan(repo, "git commit -m x"))[0]);
  const [id, remoteId] = (await repo.git("rev-parse", "HEAD", "HEAD~")).split("\n");
  const zeros = "0".repeat(40);
  const { updates, commits } = await describedPush(repository, "origin", [
    { ref: "refs/heads/main", id, remoteId },
    { ref: "refs/heads/old", id: zeros, remoteId: "1".repeat(40) },
    { ref: "refs/heads/new", id: remoteId, remoteId: zeros },
  ]);
  assert.deepEqual(updates!.map(({ ref, tip, base }) => [ref, tip, base]), [["refs/heads/main", id, remoteId]]);
  assert.deepEqual(commits, [id]);
});
