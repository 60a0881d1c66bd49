import assert from "assert";
import { startGitHub } from "../support/hosts/github.ts";
import { bash, tool } from "../support/hosts/messages_api.ts";
import { codeShell, httpFailure, shell } from "../support/hosts/responses_api.ts";
import { addHosts, CODE_MODE_MODEL, runClaude, runCodex } from "../support/hosts/run.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("the Messages mock keeps a subagent's turns apart from the session's", async () => {
  using box = new Sandbox();
  await addHosts(box, "claude");
  const agent = tool("Agent", { description: "Look", prompt: "look around", run_in_background: false });
  const run = await runClaude(await box.repo(), {
    main: [bash("echo main-$((1+1))"), agent],
    agents: { "look around": [bash("echo sub-$((2+2))"), ({ results }) => `saw ${results[0]}`] },
  });
  assert.match(run.results[0], /main-2/);
  assert.match(run.results[1], /saw sub-4/);
});

Deno.test("the Responses mock keeps a reviewer's turns apart from the session's, and can fail them", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  const review = shell(`${box.dir}/bin/codex exec review-this </dev/null`);
  const run = await runCodex(await box.repo(), {
    main: [review, { ...review, call_id: "again" }],
    reviewer: ["looks fine", httpFailure(429, "usage_limit_reached")],
  });
  assert.match(run.results[0], /looks fine/);
  assert.match(run.results[1], /usage limit/);
});

Deno.test("the Responses mock drives code mode", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  const run = await runCodex(await box.repo(), { main: [codeShell("echo n-$((1+1))")] }, { model: CODE_MODE_MODEL });
  assert.match(run.results[0], /n-2/);
});

Deno.test("the GitHub mock takes the real gh from an issue to a merge", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await using github = startGitHub(box, { issues: [{ number: 7, title: "Crash", body: "It crashes" }] });
  await github.connect(repo);
  await repo.git("switch", "-qc", "fix");
  await repo.commit({ "a.txt": "a\n" }, "Fix the crash");
  await repo.git("push", "-qu", "origin", "fix");
  async function gh(...args: string[]) {
    const { code, stdout, stderr } = await box.run(["gh", ...args], { cwd: repo.root });
    assert.equal(code, 0, `${stderr} after ${github.calls}`);
    return stdout;
  }

  assert.deepEqual(JSON.parse(await gh("issue", "view", "7", "--json", "title")), { title: "Crash" });
  assert.match(await gh("pr", "create", "--fill", "--draft"), /pull\/8/);
  assert.deepEqual(JSON.parse(await gh("pr", "view", "--json", "isDraft")), { isDraft: true });
  github.pulls[0].diff = "diff --git a/a.txt b/a.txt\n";
  assert.equal(await gh("pr", "diff", "8"), github.pulls[0].diff);
  await gh("pr", "ready");
  await gh("pr", "merge", "8", "--squash");
  assert.deepEqual([github.pulls[0].isDraft, github.pulls[0].state], [false, "MERGED"]);
});
