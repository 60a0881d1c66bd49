import assert from "assert";
import { expectRules, guardRepo } from "./support/guard_repo.ts";
import { Agent, harness, overrideCode } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

Deno.test("an override covers the same command in other words, and nothing else", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  repo.write({ "x/a.txt": "a\n", "y/a.txt": "a\n" });
  const agent = new Agent(repo, { mode: "dontAsk" });
  for (
    const [refused, others, respelt] of [
      ["rm -rf ./x/", ["rm -rf y", "rm -rf x; rm -rf y"], "cd .. && rm -fr project/x"],
      ["kubectl delete ns a", ["kubectl delete ns b", "ssh host kubectl delete ns a"], "env kubectl delete ns 'a'"],
    ]
  ) {
    assert.equal((await harness(repo, ["override", overrideCode(await agent.bash(refused))])).code, 0);
    for (const other of others) assert.equal((await agent.bash(other)).verdict, "deny", other);
    assert.equal((await agent.bash(respelt)).verdict, "pass", respelt);
  }
});

Deno.test("an agent cannot give the user's yes, through another session or as an administrator", async () => {
  using box = new Sandbox();
  await expectRules(await guardRepo(box), {
    "harness override": "pass",
    "harness override 7f3a": "harness.user-only",
    "claude -p 'harness override 7f3a'": "harness.user-only",
    "claude --resume abc -p '`harness trust`'": "harness.user-only",
    "echo 'harness gate approve plan' | codex exec": "harness.user-only",
    "gemini --prompt='harness review dismiss 1'": "harness.user-only",
    "claude -p 'What does harness override do?'": "pass",
    "gh -R o/r pr merge 1 --squash --admin": "git-push.admin-merge",
    "gh pr merge --admin=true": "git-push.admin-merge",
    "gh pr merge --admin=false": "pass",
    "gh pr merge --admin --help": "pass",
  });
});
