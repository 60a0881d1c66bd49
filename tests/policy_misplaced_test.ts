import assert from "assert";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { Sandbox, writeFiles } from "./support/sandbox.ts";

const POLICY = "permissions: { deny: [make] }\n";

Deno.test("a policy in the wrong place is named at the start of a session, and at no other call", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ".gitignore": ".claude/\n" }, "it's a project");
  const agent = new Agent(repo);
  for (
    const path of [".claude/harness.yaml", ".codex/harness.yml", "harness.yml", ".harness.yaml", ".github/harness.yaml"]
  ) {
    repo.write({ [path]: POLICY });
    assert.equal(
      (await agent.start()).notice,
      `harness: "${path}" is ignored. The policy belongs in "${repo.root}/harness.yaml".`,
    );
    assert.equal((await agent.bash("ls")).stdout, "");
    Deno.removeSync(`${repo.root}/${path}`);
  }
  repo.write({ ".github/workflows/harness.yml": "on: push\n", "app/harness.yaml": POLICY });
  assert.equal((await agent.start()).stdout, "");
  assert.match((await new Agent({ box, root: `${repo.root}/app` }).start()).notice, /"app\/harness.yaml" is ignored/);
  writeFiles(box.home, { ".claude/harness.yaml": POLICY });
  assert.match((await agent.start()).notice, /home\/\.claude\/harness.yaml" is ignored/);
});

Deno.test("a policy outside a repository is named too", async () => {
  using box = new Sandbox();
  writeFiles(box.home, { "folder/harness.yaml": POLICY });
  const { notice } = await new Agent({ box, root: `${box.home}/folder` }).start();
  assert.match(notice, /"harness.yaml" is ignored.*root of a git repository/);
});

Deno.test("a file that harness.yaml links to is in the right place", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ".claude/harness.yaml": "" });
  Deno.symlinkSync(".claude/harness.yaml", `${repo.root}/harness.yaml`);
  await adopt(repo, POLICY);
  assert.equal((await new Agent(repo).start()).stdout, "");
});

for (const words of [["status"], ["doctor"], ["trust"], ["init", "--dry-run"]]) {
  Deno.test(`harness ${words[0]} says where a misplaced policy belongs`, async () => {
    using box = new Sandbox();
    const repo = await box.repo({ ".claude/harness.yaml": POLICY });
    const { stdout, stderr } = await harness(repo, words, { env: { PATH: `${box.dir}/bin:/usr/bin:/bin` } });
    assert.match(stdout + stderr, /"\.claude\/harness\.yaml" is ignored\. The policy belongs in/);
  });
}
