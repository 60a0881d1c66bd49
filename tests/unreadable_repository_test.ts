// A repository that git does not open is never taken for no repository.
import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const RULE = /harness\.unreadable-repository/;

Deno.test("a commit or push in a repository of another owner is refused with the cause", async () => {
  using box = new Sandbox();
  const own = await box.repo();
  const other = await box.repo(undefined, "other");
  await other.git("config", "alias.save", "commit -m x");
  await other.git("config", "core.fsmonitor", `touch ${box.dir}/ran; :`);
  other.write({ "README.md": "changed\n" });
  // Only root can give a folder away. Git's own switch for tests has it doubt every repository.
  const isRoot = Deno.uid() === 0;
  if (isRoot) await box.run(["chown", "-R", "12345", other.root]);
  await own.git("config", "--global", "safe.directory", own.root);
  const env = isRoot ? undefined : { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };

  for (
    const [agent, lead] of [[new Agent(other, { env }), ""], [new Agent(own, { env }), "cd ../other && "]] as const
  ) {
    for (
      const command of [
        "git -c safe.directory='*' commit -am x",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*' git push",
        "sudo -u owner git commit -am x",
        'git config --global --add safe.directory "$PWD" && git commit -am x',
        "git -c safe.directory='*' save",
        "mkdir new && cd new && git -c safe.directory='*' commit -am x",
        "gh pr create --fill",
      ]
    ) {
      const { verdict, text } = await agent.bash(lead + command);
      assert.equal(verdict, "deny", command);
      assert.match(text, /dubious ownership.*harness\.unreadable-repository/s, command);
    }
    for (const command of ["ls", "git -c safe.directory='*' status", "git log", "gh pr view", "gh issue create -t x"]) {
      assert.equal((await agent.bash(lead + command)).stdout, "", command);
    }
    assert.equal((await agent.bash(`${lead}git -c safe.directory='*' reset --hard`)).verdict, "ask");
  }
  assert.throws(() => Deno.statSync(`${box.dir}/ran`), Deno.errors.NotFound);
});

Deno.test("so is one in a repository that is damaged, too new, or hidden by the host's environment", async () => {
  using box = new Sandbox();
  const agent = new Agent(await box.repo());
  for (
    const [name, files] of Object.entries({
      config: { ".git/config": "[core" },
      extension: { ".git/config": "[core]\nrepositoryformatversion = 1\n[extensions]\nfuture = yes\n" },
      head: { ".git/HEAD": "nonsense" },
      link: { "linked/.git": "gitdir: /nonexistent\n" },
    })
  ) {
    (await box.repo(undefined, name)).write(files);
    assert.match((await agent.bash(`git -C ../${name}/linked commit -m x`)).text, RULE, name);
  }
  const hidden = await box.repo({ "src/a": "a" }, "hidden");
  const below = new Agent(agent.place, { env: { GIT_CEILING_DIRECTORIES: hidden.root } });
  assert.match((await below.bash("GIT_CEILING_DIRECTORIES= git -C ../hidden/src commit -m x")).text, RULE);
});

Deno.test("a folder that is no repository, or that the line makes one, is not refused", async () => {
  using box = new Sandbox();
  const agent = new Agent({ box, root: box.home });
  for (const command of ["git commit -m x", "git -C absent push", "git init new && cd new && git commit -m x"]) {
    assert.equal((await agent.bash(command)).stdout, "", command);
  }
});
