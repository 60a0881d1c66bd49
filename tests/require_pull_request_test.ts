import assert from "assert";
import { adopt, Agent, harness, overrideCode } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";
import { expectVerdict, runSilently } from "./support/verdicts.ts";

const POLICY = 'guard: { require_pull_request: true, protected_branches: [main, "release/*"] }\n';
const RULE = /protected\.branch/;

async function project(box) {
  const repo = await box.repo({ "ship.sh": "git push origin HEAD:main\n" });
  await adopt(repo, POLICY);
  await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  await repo.commit({ "a.ts": "a\n" });
  return { repo, agent: new Agent(repo) };
}

Deno.test("a push is refused by the branch that it really reaches", async () => {
  using box = new Sandbox();
  const { agent } = await project(box);
  await expectVerdict(agent, "deny", [
    "git push origin HEAD:main",
    "git push origin topic:refs/heads/release/1",
    "git switch main && git merge topic && git push",
    "git branch -u origin/main && git -c push.default=upstream push",
    "git branch -f main topic && git push --all",
    "git subtree push -P lib origin main",
  ], RULE);
  await expectVerdict(agent, "ask", ['git push origin "HEAD:$TARGET"'], RULE);
  await expectVerdict(agent, "pass", [
    "git push -u origin HEAD",
    "git push --all",
    "git push origin main:backup",
    "git push --dry-run origin HEAD:main",
    "git tag v1 && git push origin v1",
  ]);
});

Deno.test("a request to GitHub that moves a protected branch is refused", async () => {
  using box = new Sandbox();
  const { agent } = await project(box);
  const commit = (branch) =>
    `gh api graphql -f query='mutation { createCommitOnBranch(input: {branch: {branchName: "${branch}"}}) { commit { oid } } }'`;
  await expectVerdict(agent, "deny", [
    "gh api -X PUT repos/o/r/contents/a.ts -f message=x -f content=eA==",
    "gh api --method PUT /repos/{owner}/{repo}/contents/a.ts -f branch=release/1",
    "gh api -X PATCH repos/o/r/git/refs/heads/main -f sha=abc",
    `echo '{"base":"main","head":"topic"}' | gh api repos/o/r/merges --input -`,
    commit("main"),
  ], RULE);
  await expectVerdict(agent, "pass", [
    "gh api repos/o/r/contents/a.ts",
    "gh api -X PUT repos/o/r/contents/a.ts -f branch=topic",
    "gh api repos/o/r/git/refs -f ref=refs/heads/topic -f sha=abc",
    "gh api repos/o/r/merges -f base=topic -f head=main",
    commit("topic"),
  ]);
});

Deno.test("git's pre-push hook refuses an agent's script, and not a person", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await harness(repo, ["init", "--git-hooks"]);
  assert.match((await agent.run("sh $(ls ship.sh)")).result.stderr, RULE);
  await runSilently(agent, "git push origin topic");
  await repo.git("push", "origin", "HEAD:main");
});

Deno.test("it holds before trust, and switching it off waits for trust", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "harness.yaml": POLICY });
  await repo.addRemote();
  const agent = new Agent(repo);
  await expectVerdict(agent, "deny", ["git push"], RULE);
  await harness(repo, ["trust"]);
  repo.write({ "harness.yaml": POLICY.replace("true", "false") });
  assert.match((await agent.prompt("go")).notice, /allows a direct push/);
  await expectVerdict(agent, "deny", ["git push"], RULE);
});

Deno.test("an override covers that branch, however the push is spelt", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await harness(repo, ["override", overrideCode(await agent.bash("git push origin HEAD:main"))]);
  await expectVerdict(
    agent,
    "deny",
    ["git push origin topic:release/1", "git push origin topic:main topic:release/1"],
    RULE,
  );
  await expectVerdict(agent, "pass", ["git push origin topic:refs/heads/main"]);
});
