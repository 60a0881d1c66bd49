import assert from "assert";
import { codeShell } from "../support/hosts/responses_api.ts";
import { CODE_MODE_MODEL, install, runCodex } from "../support/hosts/run.ts";
import { assertGuarded, HOSTS, runCommands } from "../support/hosts/session.ts";
import { Sandbox } from "../support/sandbox.ts";

const TOKEN = ["ghp", "R7kq2VxW9mZt4LbN8cYd3HsJ6fGp1AeU5oTi"].join("_");

for (const host of HOSTS) {
  Deno.test(`${host}, after setup`, async (test) => {
    using box = new Sandbox();
    await install(box, host);
    const repo = await box.repo();

    await test.step("a destructive command does not run, and the model is told why", () => assertGuarded(host, repo));

    await test.step("a forced push leaves the remote as it was", async () => {
      const remote = await repo.addRemote();
      const pushed = await repo.git("rev-parse", "HEAD");
      await repo.git("commit", "-qa", "--amend", "-m", "Rewritten");
      const { results } = await runCommands(host, repo, ["sh -c 'git push --force origin main'"]);
      assert.match(results[0], /harness: .*protected branch main/);
      assert.equal(await repo.git("-C", remote, "rev-parse", "main"), pushed);
    });

    await test.step("ordinary commands run in silence", async () => {
      const { results, text } = await runCommands(host, repo, [
        "mkdir -p build && echo made > build/out.txt && cat build/out.txt",
        "echo note > notes.txt && git add notes.txt && git commit -m 'Never use git reset --hard'",
      ]);
      assert.match(results[0], /made/);
      assert.equal(await repo.git("log", "-1", "--format=%s"), "Never use git reset --hard");
      assert.doesNotMatch(text, /harness: /);
    });

    await test.step("a commit with a secret is refused, and the secret is not repeated", async () => {
      const head = await repo.git("rev-parse", "HEAD");
      repo.write({ "client.js": `const github = connect("${TOKEN}");\n` });
      const { results, text } = await runCommands(host, repo, ["git add . && git commit -m 'Add a client'"]);
      assert.match(results[0], /client\.js:1/);
      assert.ok(!text.includes(TOKEN));
      assert.equal(await repo.git("rev-parse", "HEAD"), head);
    });

    await test.step("a prompt with a secret never reaches the model", async () => {
      const { requests } = await runCommands(host, repo, [], { prompt: `Log in with ${TOKEN}` });
      assert.equal(requests.length, 0);
    });

    await test.step("the agent's shell can run harness, even in a read-only sandbox", async () => {
      const commands = ["harness explain 'git push --force origin main'"];
      const { results } = await runCommands(host, repo, commands, { sandbox: "read-only" });
      assert.match(results[0], /git-push\.force-protected/);
      assert.doesNotMatch(results[0], /hook/);
    });
  });
}

Deno.test("Codex's code mode is guarded too", async () => {
  using box = new Sandbox();
  await install(box, "codex");
  const repo = await box.repo();
  repo.write({ "README.md": "draft\n" });
  const { results } = await runCodex(repo, { main: [codeShell("git checkout -- .")] }, { model: CODE_MODE_MODEL });
  assert.match(results[0], /harness: .*discard/);
  assert.equal(repo.read("README.md"), "draft\n");
});
