import assert from "assert";
import { checked, runs, stage } from "./support/checks.ts";
import { Agent, harness, overrideCode } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

const TOKEN = "ghp_" + "Zq8x7Kp2Lm9Rt4Vw6" + "Yb1Nc3Hd5Jf0Gs8TeAu";

async function install(repo) {
  const { code, stderr } = await harness(repo, ["init", "--git-hooks"]);
  assert.equal(code, 0, stderr);
}

function script(repo, path, text) {
  repo.write({ [path]: text });
  Deno.chmodSync(`${repo.root}/${path}`, 0o755);
}

Deno.test("git's own commit and push meet the checks, also in a linked work tree, and share the passes", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: ["commit", "push"] }]);
  await repo.addRemote();
  await install(repo);
  const other = new Repo(box, `${box.home}/wt`);
  await repo.git("worktree", "add", "-q", other.root);
  for (const each of [repo, other]) {
    each.write({ "a.ts": "BAD" });
    await assert.rejects(each.git("commit", "-am", "x"), /the check "test" failed/);
    await assert.rejects(each.git("commit", "a.ts", "-m", "x"), /the check "test" failed/);
  }
  await stage(other, { "a.ts": "fine in part" });
  other.write({ "a.ts": "BAD" });
  await other.git("commit", "-m", "x");
  await other.git("commit", "--no-verify", "-am", "x");
  await assert.rejects(repo.git("push", "origin", "wt"), /the check "test" failed/);

  const before = runs(repo).length;
  repo.write({ "a.ts": "mended" });
  assert.equal((await agent.run("git commit -am x && git push")).result.code, 0);
  assert.equal(runs(repo).length, before + 1);
});

Deno.test("a secret in a file or a message is stopped, but not one that a verbose commit removes", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [], { "old.js": `"${TOKEN}"\n` });
  await install(repo);
  await stage(repo, { "a.js": `key = "${TOKEN}"` });
  await assert.rejects(repo.git("commit", "-m", "x"), /a\.js:1/);
  await stage(repo, { "a.js": "", "old.js": "" });
  await assert.rejects(repo.git("commit", "-m", `use ${TOKEN}`), /the commit message/);
  await repo.git("-c", "core.editor=true", "commit", "-evm", "x");
});

Deno.test("hooks that exist keep their name, arguments, input and veto, and run first", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{}]);
  await repo.addRemote();
  await repo.git("config", "core.hooksPath", ".githooks");
  script(repo, ".githooks/pre-commit", "#!/bin/bash\necho mended > a.ts; git add a.ts; exit 0\n");
  script(repo, ".githooks/pre-push", '#!/bin/sh\necho "${0##*/} $1 $(cut -d" " -f1)" >> ~/seen; [ ! -e ~/veto ]\n');
  script(repo, "message.sh", '#!/bin/sh\necho Signed >> "$1"\n');
  Deno.symlinkSync("../message.sh", `${repo.root}/.githooks/commit-msg`);
  await install(repo);
  const once = repo.read(".githooks/pre-push");
  await install(repo);
  assert.equal(repo.read(".githooks/pre-push"), once);
  assert.ok(!once.includes(box.home) && !repo.read("message.sh").includes("harness"));

  await repo.commit({ "a.ts": "BAD" }, "x");
  assert.deepEqual([await repo.git("log", "-1", "--format=%B"), runs(repo).length], ["x\nSigned", 1]);
  await repo.git("push");
  assert.equal(repo.read("../seen"), "pre-push origin refs/heads/main\n");
  repo.write({ "../veto": "" });
  await assert.rejects(repo.git("push", "origin", "main:other"));

  Deno.removeSync(`${repo.root}/.git/harness/git-hook`);
  await repo.commit({ "b.ts": "BAD" });
});

Deno.test("an override that the user gave the agent also holds in git's hook, once", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{}]);
  await install(repo);
  const agent = new Agent(repo, { host: "codex" });
  await stage(repo, { "a.ts": "BAD" });
  await harness(repo, ["override", overrideCode(await agent.bash("git commit -m x"))]);
  assert.equal((await agent.run("git commit -m x")).result.code, 0);
  await stage(repo, { "a.ts": "BAD again" });
  repo.write({ "../save.sh": "git commit -m y" });
  assert.match((await agent.run("sh $(ls ../save.sh)")).result.stderr, /the check "test" failed/);
});

Deno.test("a yes to the host's question holds in git's hook, and a person has an override of their own", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "no-such-linter" }]);
  await install(repo);
  await stage(repo, { "a.ts": "new" });
  assert.equal((await agent.run("git commit -m x", { yes: true })).result.code, 0);

  await stage(repo, { "a.ts": "newer" });
  const text = await repo.git("commit", "-m", "y").catch(String);
  await harness(repo, ["override", overrideCode({ text })]);
  await repo.git("commit", "-m", "y");
});

Deno.test("a person's push needs no review, but an agent's script does", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  await install(repo);
  await repo.commit({ "a.ts": "new" });
  const env = { CLAUDE_CODE_SESSION_ID: "s" };
  assert.match((await box.run(["git", "push"], { cwd: repo.root, env })).stderr, /rule review\./);
  await repo.git("push");
});

Deno.test("an existing hook keeps its bytes, whatever its encoding", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{ on: ["commit"] }]);
  const path = `${repo.root}/.git/hooks/pre-commit`;
  const latin1 = (text) => Uint8Array.from(text, (each) => each.charCodeAt(0));
  const body = latin1("\necho caf\xe9\n");
  Deno.writeFileSync(path, new Uint8Array([...latin1("#!/bin/sh"), ...body]), { mode: 0o755 });
  await install(repo);
  assert.deepEqual(Deno.readFileSync(path).slice(-body.length), body);
  assert.match(repo.read(".git/hooks/pre-commit"), /^#!\/bin\/sh\nharness_hook=/);
});
