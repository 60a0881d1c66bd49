import assert from "assert";
import * as fc from "fast-check";
import { compileGlob } from "../module/policy/compile_glob.ts";
import { eitherOf, globMatcher } from "../module/policy/globs.ts";
import { adopt, Agent, harness, overrideCode } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";
import { expectVerdict, runSilently } from "./support/verdicts.ts";

const POLICY = 'guard: { protected_paths: [db/migrations/, LICENSE, "*.lock", .env, "!db/migrations/*.md"] }\n';
const ASKS = /protected\.path/;
const SQL = "db/migrations/1.sql";
const LINES = Array.from({ length: 20 }, (_, n) => `line ${n}\n`).join("");

async function project(box, options = {}) {
  const repo = await box.repo({
    [SQL]: LINES,
    "db/seed.sql": "seed\n",
    "LICENSE": "MIT\n",
    "src/a.ts": "a\n",
    ".gitignore": "node_modules\n.env\n",
    "gen.sh": `echo generated >> ${SQL}\n`,
  });
  await adopt(repo, POLICY);
  const remote = await repo.addRemote();
  const agent = new Agent(repo, options);
  await agent.prompt("go");
  return { repo, agent, remote };
}

Deno.test("each edit tool asks, also through a symlink and in another work tree", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  Deno.symlinkSync("db/migrations", `${repo.root}/folder`);
  Deno.symlinkSync(`${repo.root}/LICENSE`, `${box.home}/outside`);
  await repo.git("worktree", "add", "-q", "../other");
  for (
    const path of [SQL, "db/migrations/new.sql", "folder/1.sql", `${box.home}/outside`, `${box.home}/other/LICENSE`]
  ) {
    assert.match((await agent.edit(path)).text, ASKS, path);
  }
  for (const path of ["src/a.ts", "db/migrations/README.md", `${box.home}/LICENSE`]) {
    assert.equal((await agent.edit(path)).verdict, "pass", path);
  }
  assert.match((await agent.send("PreToolUse", agent.call("mcp__fs__write_file", { path: "LICENSE" }))).text, ASKS);
  assert.equal((await new Agent(repo, { host: "codex" }).edit("yarn.lock")).verdict, "deny");
});

Deno.test("a command that is seen to change a protected file asks, and no other does", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await repo.commit({ LICENSE: "GPL\n" });
  const patch = "diff --git a/LICENSE b/LICENSE\n--- a/LICENSE\n+++ b/LICENSE\n@@ -1 +1 @@\n-GPL\n+BSD\n";
  repo.write({ "x.patch": patch, "node_modules/p/yarn.lock": "", "src/app/.env": "A=1", "kit/migrations/1.sql": "" });
  Deno.symlinkSync("LICENSE", `${repo.root}/link`);
  await expectVerdict(agent, "ask", [
    "echo x >> LICENSE",
    "cd db && sed -i s/a/b/ migrations/*.sql",
    "echo x | tee link",
    "rm LIC*",
    "rm -r db",
    "rm -rf src/app",
    "mv db database",
    "cp db/seed.sql db/migrations",
    "cp -r kit/. db",
    "git mv db/seed.sql db/migrations",
    "git mv db database",
    "git rm -r db",
    "git rm '*.sql'",
    "git checkout HEAD~1 -- .",
    "git checkout HEAD~1 LICENSE",
    "git restore --source=HEAD~1 LICENSE",
    "git apply x.patch",
    "patch -p1 < x.patch",
    `git apply <<'E'\n${patch}E`,
    "find . -name '*.sql' -delete",
    "find db -type f -exec sed -i s/a/b/ {} +",
    `python3 -c 'open("LICENSE", "w").write("x")'`,
    "gh api -X PUT repos/o/r/contents/LICENSE -f branch=topic",
  ], ASKS);
  await expectVerdict(agent, "pass", [
    "cat LICENSE > copy.txt",
    "cp LICENSE src/terms.txt",
    "cp x.patch db",
    "cp -r src db",
    "mv x.patch db",
    "rm link",
    "rm -rf node_modules",
    "rm db/*.sql",
    "git checkout -- .",
    "git checkout HEAD~1",
    "git checkout -b db",
    "git restore --staged LICENSE",
    "git apply --check x.patch",
    "find . -name '*.pyc' -delete",
    "echo x > db/migrations/README.md",
    "tar xf a.tar",
  ]);
});

Deno.test("a script's change asks once, at the commit or else at the push", async () => {
  using box = new Sandbox();
  const { agent } = await project(box);
  await runSilently(agent, "sh gen.sh");
  await agent.stop();
  await agent.prompt("commit it");
  await expectVerdict(agent, "ask", ["git commit -am x", "git commit -am x"], /1\.sql/);
  await expectVerdict(agent, "pass", ["git commit --allow-empty -m x"]);
  await agent.run("git commit -am x", { yes: true });
  await runSilently(agent, "git push");

  await runSilently(agent, "sh gen.sh && git commit -am x");
  await agent.prompt("push it");
  await expectVerdict(agent, "ask", ["git push", "gh pr create --fill"], ASKS);
  await runSilently(agent, "git revert --no-edit HEAD");
  await runSilently(agent, "git push");
});

Deno.test("a yes to an edit or a command covers that change, and no other", async () => {
  using box = new Sandbox();
  const { agent } = await project(box);
  await agent.write("LICENSE", "one\n", { yes: true });
  await agent.run("echo two >> LICENSE", { yes: true });
  await runSilently(agent, "git commit -am x && git push");

  await agent.edit(SQL, `${LINES}generated\n`);
  await runSilently(agent, "sh gen.sh");
  await expectVerdict(agent, "ask", ["git commit -am x"]);
  await agent.run(`echo more >> ${SQL}`, { yes: true });
  await expectVerdict(agent, "ask", ["git commit -am x"]);
});

Deno.test("an override in Codex counts as a yes", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box, { host: "codex" });
  await harness(repo, ["override", overrideCode(await agent.bash("echo new > LICENSE"))]);
  await agent.write("LICENSE", "new\n");
  await runSilently(agent, "git commit -am x && git push");
});

Deno.test("the user's edits and commits, and what is pulled, merged or rebased, are not asked about", async () => {
  using box = new Sandbox();
  const { repo, agent, remote } = await project(box);
  const mate = new Repo(box, `${box.home}/mate`);
  await repo.git("clone", "-q", remote, mate.root);
  async function mateChanges(line) {
    await mate.git("pull", "-q");
    await mate.commit({ [SQL]: mate.read(SQL).replace(`${line}\n`, "theirs\n") });
    await mate.git("push", "-q");
  }
  await agent.stop();
  await repo.commit({ "yarn.lock": "mine\n" });
  repo.write({ LICENSE: "mine\n" });
  await agent.prompt("ship it");
  await runSilently(agent, "git commit -am x && git push");

  for (const [n, how] of [[1, "--rebase"], [3, "--no-rebase"]]) {
    await agent.run(`echo ours >> ${SQL}`, { yes: true });
    await runSilently(agent, "git commit -am x");
    await mateChanges(`line ${n}`);
    await runSilently(agent, `git pull --no-edit ${how}`);
    await runSilently(agent, "git push");
  }

  await agent.run(`sed -i 's/line 9/ours/' ${SQL}`, { yes: true });
  await runSilently(agent, "git commit -am x");
  await mateChanges("line 9");
  await agent.run("git pull --no-rebase");
  await agent.write(SQL, "resolved\n", { yes: true });
  await runSilently(agent, "git commit -am merge && git push");
});

Deno.test("git's hooks pass a person and a yes, and stop an agent's script", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await harness(repo, ["init", "--git-hooks"]);
  await repo.commit({ "LICENSE": "mine\n", "ship.sh": "sh gen.sh && git commit -am x\n" });
  await runSilently(agent, "git push");
  assert.equal((await agent.run("echo x >> LICENSE && git commit -am x", { yes: true })).result.code, 0);
  await agent.bash(`echo declined >> ${SQL}`);
  assert.match((await agent.run("sh $(ls ship.sh)")).result.stderr, ASKS);
  assert.equal((await agent.run("git commit -am x && git push", { yes: true })).result.code, 0);
});

Deno.test("protected paths hold before trust, and only dropping one waits for it", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "harness.yaml": "guard: { protected_paths: db/ }\n" });
  const agent = new Agent(repo);
  assert.equal((await agent.edit("db/a")).verdict, "ask");
  await harness(repo, ["trust"]);
  repo.write({ "harness.yaml": 'guard: { protected_paths: [db/, "!db/a", ci/, "!ci/a"] }\n' });
  assert.match((await agent.prompt("go")).notice, /stops protecting "db\/a"/);
  for (const [path, verdict] of [["db/a", "ask"], ["ci/b", "ask"], ["ci/a", "pass"]]) {
    assert.equal((await agent.edit(path)).verdict, verdict, path);
  }
});

Deno.test("two lists of patterns together match what either does", () => {
  const name = fc.constantFrom("a", "b", "a.ts");
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  const pattern = fc.tuple(fc.constantFrom("", "!"), fc.oneof(path, fc.constantFrom("*.ts", "a/*", "**")));
  const list = fc.array(pattern.map((parts) => compileGlob(parts.join(""))), { maxLength: 3 });
  fc.assert(
    fc.property(
      list,
      list,
      path,
      (a, b, path) => globMatcher(eitherOf(a, b))(path) === (globMatcher(a)(path) || globMatcher(b)(path)),
    ),
    { seed: 12 },
  );
});
