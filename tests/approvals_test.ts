import assert from "assert";
import { checked, stage } from "./support/checks.ts";
import { adopt, Agent, harness, overrideCode } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

/** A clone with git hooks on, whose check cannot run, so that each commit and push is a question. */
async function asking(box, on = ["commit"]) {
  const { repo, agent } = await checked(box, [{ run: "no-such-linter", on }]);
  await repo.addRemote();
  assert.equal((await harness(repo, ["init", "--git-hooks"])).code, 0);
  await stage(repo, { "a.ts": "new" });
  return { repo, agent };
}

Deno.test("a declined question is no yes for a script that then makes the same commit", async () => {
  using box = new Sandbox();
  const { repo, agent } = await asking(box);
  const head = await repo.git("rev-parse", "HEAD");
  repo.write({ "../save.sh": "git commit -m x" });
  assert.equal((await agent.run("git commit -m x")).before.verdict, "ask");
  assert.match((await agent.run("sh $(ls ../save.sh)")).result.stderr, /rule check\.could-not-run/);
  assert.equal(await repo.git("rev-parse", "HEAD"), head);
});

Deno.test("a declined question is no yes for a script that then pushes", async () => {
  using box = new Sandbox();
  const { repo, agent } = await asking(box, ["push"]);
  await repo.git("commit", "-m", "x");
  repo.write({ "../send.sh": "git push" });
  assert.equal((await agent.run("git push")).before.verdict, "ask");
  assert.match((await agent.run("sh $(ls ../send.sh)")).result.stderr, /rule check\.could-not-run/);
  assert.equal((await agent.run("git push", { yes: true })).result.code, 0);
});

Deno.test("a yes holds in each git hook of its call, and for no other content or session", async () => {
  using box = new Sandbox();
  const { repo, agent } = await asking(box, ["commit", "push"]);
  assert.equal((await agent.run("git commit -m x && git push", { yes: true })).result.code, 0);

  await stage(repo, { "a.ts": "asked about" });
  assert.equal((await agent.bash("git commit -m y")).verdict, "ask");
  const commitIn = (session) =>
    box.run(["git", "commit", "-m", "y"], { cwd: repo.root, env: { CLAUDE_CODE_SESSION_ID: session } });
  assert.equal((await commitIn("another")).code, 1);
  await stage(repo, { "a.ts": "never asked about" });
  assert.equal((await commitIn(agent.session)).code, 1);
});

Deno.test("an override covers the content that was refused, and no other", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{}]);
  const agent = new Agent(repo, { host: "codex" });
  await stage(repo, { "a.ts": "BAD" });
  await harness(repo, ["override", overrideCode(await agent.bash("git commit -m x"))]);
  await stage(repo, { "a.ts": "BAD, and worse" });
  assert.equal((await agent.bash("git commit -m x")).verdict, "deny");
  await stage(repo, { "a.ts": "BAD" });
  assert.equal((await agent.bash("git commit -m x")).verdict, "pass");
});

Deno.test("the store is closed to other users, also one that was open", async () => {
  using box = new Sandbox();
  const [fresh, old] = [await box.repo(), await box.repo(undefined, "old")];
  await adopt(old, "version: 1\n");
  Deno.chmodSync(`${old.root}/.git/harness`, 0o755);
  for (const repo of [fresh, old]) {
    await new Agent(repo).bash("terraform destroy");
    assert.equal(Deno.statSync(`${repo.root}/.git/harness`).mode & 0o777, 0o700);
  }
});
