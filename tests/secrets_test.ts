// The secret gates, through the hooks' real command lines.
import assert from "assert";
import { githubToken, privateKey, stripeKey } from "./support/fake_secrets.ts";
import { adopt, Agent, type Answer, harness, overrideCode } from "./support/hooks.ts";
import { Sandbox, writeFiles } from "./support/sandbox.ts";

const TOKEN = githubToken();
const LEAK = `// client\nconnect("${TOKEN}");\n`;

function refused(answer: Answer, pattern: RegExp, verdict = "deny") {
  assert.equal(answer.verdict, verdict, answer.text);
  assert.match(answer.text, pattern);
  assert.ok(!answer.stdout.includes(TOKEN.slice(4)));
}

function silent(answer: Answer) {
  assert.equal(answer.stdout, "");
}

for (const host of ["claude", "codex"] as const) {
  Deno.test(`${host}: an unstaged token is refused when the commit would take it in`, async () => {
    using box = new Sandbox();
    const repo = await box.repo({ "設定.txt": "", f: "" });
    const agent = new Agent(repo, { host });
    repo.write({ "設定.txt": LEAK, f: "fine" });
    for (const command of ["git add . && git commit", "git commit -am x", "git commit 設定.txt -m x"]) {
      refused(await agent.bash(command), /設定\.txt:2: GitHub personal access token/);
    }
    silent(await agent.bash("git commit f -m x"));
    assert.equal(await repo.git("diff", "--cached"), "");
    assert.equal((await box.run(["grep", "-r", TOKEN, ".git/harness"], { cwd: repo.root })).code, 1);
  });
}

Deno.test("a staged token is refused though it is gone from the work tree, whatever the configuration hides", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ".gitattributes": "*.js -diff\n*.ts diff=blank\n" });
  repo.write({ 'a "b".js': LEAK, "c d.ts": `++ ${stripeKey()}` });
  Deno.writeFileSync(
    `${repo.root}/.env`,
    new Uint8Array(Uint16Array.from("\uFEFFDB_PASSWORD=hunter2\r\n", (c) => c.charCodeAt(0)).buffer),
  );
  await repo.git("add", ".");
  repo.write({ 'a "b".js': "" });
  for (
    const setting of [
      "diff.external=true",
      "diff.blank.textconv=true",
      "diff.noprefix=true",
      "color.ui=always",
      "commit.gpgsign=true",
    ]
  ) {
    await repo.git("config", ...setting.split("="));
  }
  refused(
    await new Agent(repo).bash("git commit -m x && git push"),
    /\.env:1: .*\n +a "b"\.js:2: .*\n +c d\.ts:1: Stripe/,
  );
});

Deno.test("messages of commits and tags are scanned", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  const agent = new Agent(repo);
  refused(await agent.bash(`git commit -F - <<EOF\nFix\n\n${TOKEN}\nEOF`), /the commit message, line 3/);
  refused(await agent.bash(`git tag -m ${TOKEN} v1 && git push --follow-tags`), /the message of tag v1, line 1/);
  await repo.commit({}, `Use ${TOKEN}`);
  refused(await agent.bash("git push"), /the message, line 1/);
});

Deno.test("a secret that was added and then removed stops the push, until history is rewritten", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  const added = await repo.commit({ "a.js": LEAK });
  await repo.commit({ "a.js": "connect(env.TOKEN);\n" });
  const agent = new Agent(repo);
  for (const command of ["git push", "git pull --rebase && git push", "gh pr create --fill"]) {
    refused(await agent.bash(command), new RegExp(`a\\.js:2: .*commit ${added.slice(0, 7)}`));
  }
  silent(await agent.bash("git reset --soft HEAD~2 && git commit -m x && git push"));
});

Deno.test("what was already committed is no new leak when it moves, but a replaced key is", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "a.js": LEAK, "b.js": `old("${stripeKey()}");\n`, "key.pem": privateKey() });
  const agent = new Agent(repo);
  Deno.removeSync(`${repo.root}/a.js`);
  repo.write({ "lib/a.js": `// moved\n${LEAK}`, "b.js": `  renamed("${stripeKey()}");\n` });
  silent(await agent.bash("git add -A && git commit -m x"));
  repo.write({ "key.pem": privateKey(2) });
  refused(await agent.bash("git add -A && git commit -m x"), /1 secret.*\n +key\.pem:2: private key/);
});

Deno.test("a merge answers only for what neither side had", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.git("branch", "topic");
  await repo.commit({ "theirs.js": `old("${stripeKey()}");\n` });
  await repo.addRemote();
  await repo.git("switch", "topic");
  await repo.commit({ mine: "m" });
  await repo.git("merge", "--no-commit", "main");
  const agent = new Agent(repo);
  silent(await agent.bash("git commit -m merge && git push origin topic"));
  await repo.commit({ "a.js": LEAK }, "Merge");
  refused(await agent.bash("git push origin topic"), /1 secret.*\n +a\.js:2/);
});

Deno.test("a commit that cannot be known is scanned afterwards, even when the line fails", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  writeFiles(box.home, { "generate.sh": `echo ${TOKEN} > made.txt` });
  const agent = new Agent(repo);
  const line = "sh ../generate.sh && git add . && git commit -qm x";
  refused(await agent.bash(`${line} && git push`), /push as its own command/);
  const { before, after } = await agent.run(`${line} && false`);
  silent(before);
  refused(after!, /committed 1 secret.*\n +made\.txt:1/, "pass");
  silent((await agent.run("echo fine > made.txt && git commit -qam y")).after!);
});

Deno.test("a line that takes the secret out first passes, and one that only formats does not", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  repo.write({ ".env": `TOKEN=${TOKEN}\n` });
  const agent = new Agent(repo);
  for (
    const fix of ["cp .env ../kept && rm .env", "sed -i d .env*", "echo .env >> .gitignore", "sed -i 's/=.*/=/' .env"]
  ) {
    silent(await agent.bash(`${fix} && git add -A && git commit -m x`));
  }
  for (const other of ["npm run format", "rm -f *.log", "chmod 600 .env", "echo A=1 >> .env"]) {
    refused(await agent.bash(`${other} && git add -A && git commit -m x`), /\.env:1/);
  }
});

Deno.test("the first commit of a repository that the line creates is scanned", async () => {
  using box = new Sandbox();
  const root = `${box.home}/new`;
  writeFiles(root, { "a.js": LEAK, "b.js": "fine" });
  const agent = new Agent({ box, root });
  refused(await agent.bash("git init && git add . && git commit -m x"), /a\.js:2/);
  silent(
    await agent.bash("git init && git add b.js && git commit -m x && git branch -M main && git push -u origin main"),
  );
});

Deno.test("a commit in another work tree or repository is scanned there", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const other = await box.repo(undefined, "other");
  await repo.git("worktree", "add", "../wt");
  for (const root of [other.root, `${box.home}/wt`]) {
    writeFiles(root, { "a.js": LEAK });
    refused(await new Agent(repo).bash(`cd ${root} && git add . && git commit -m x`), /a\.js:2/);
  }
});

Deno.test("the text of pull requests and issues is scanned, from wherever it comes", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  repo.write({ "body.md": LEAK });
  const agent = new Agent(repo);
  for (
    const command of [
      `gh pr create -t ${TOKEN} -b x`,
      `gh -R o/r issue comment 1 --body="see ${TOKEN}"`,
      "gh pr edit 1 --body-file body.md",
      'gh issue create -t x -b "$(cat body.md)"',
      "gh pr comment 1 -F - < body.md",
      "cat body.md | gh pr comment 1 -F -",
      `cat > new.md <<EOF\n${TOKEN}\nEOF\ngh pr create -F new.md`,
    ]
  ) refused(await agent.bash(command), /would post 1 secret/);
  silent(await agent.bash("echo fine > body.md && gh pr create -t Title -F body.md"));
});

Deno.test("the user accepts a finding for good, and only that one", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const agent = new Agent(repo);
  repo.write({ "a.js": LEAK });
  const code = overrideCode(await agent.bash("git add . && git commit -m x"));
  assert.equal((await harness(repo, ["override", code])).code, 0);
  repo.write({ "a.js": `\n\n${LEAK}` });
  silent(await agent.bash("git add . && git commit -m y && git push"));
  repo.write({ "a.js": `${LEAK}${githubToken(2)}` });
  refused(await agent.bash("git add . && git commit -m y"), /1 secret.*\n +a\.js:3/);
});

Deno.test("allow_paths exempts files once the policy is trusted", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const policy = 'secrets:\n  allow_paths: ["fixtures/**"]\n';
  await repo.commit({ "harness.yaml": policy, "fixtures/a.js": "" });
  const agent = new Agent(repo);
  repo.write({ "fixtures/a.js": LEAK });
  refused(await agent.bash("git commit -am x"), /fixtures\/a\.js:2/);
  await adopt(repo, policy);
  silent(await agent.bash("git push origin main"));
});

Deno.test("a prompt with a secret is held back, and the user can send it once", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const agent = new Agent(repo);
  silent(await agent.prompt("why is token = req.headers undefined?"));
  silent(await agent.prompt(`<task-notification>${TOKEN}</task-notification>`));
  const answer = await agent.prompt(`use ${TOKEN}`);
  refused(answer, /GitHub personal access token on line 1/, "block");
  await harness(repo, ["override", overrideCode(answer)]);
  silent(await agent.prompt(`use ${TOKEN}`));
  assert.equal((await agent.prompt(`use ${TOKEN}`)).verdict, "block");
});

Deno.test("a git dir that is apart from its work tree is scanned", async () => {
  using box = new Sandbox();
  await box.run(["git", "init", "-q", "--bare", "dotfiles.git"]);
  writeFiles(box.home, { ".profile": LEAK });
  const dot = "git --git-dir=$HOME/dotfiles.git --work-tree=$HOME";
  refused(await new Agent({ box, root: box.home }).bash(`${dot} add .profile && ${dot} commit -m x`), /\.profile:2/);
});

Deno.test("a secret does not leave through a subtree or a submodule", async () => {
  using box = new Sandbox();
  const [repo, library] = [await box.repo(), await box.repo(undefined, "library")];
  await repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
  await repo.commit({});
  await repo.addRemote();
  const agent = new Agent(repo);
  silent(await agent.bash("git push --recurse-submodules=on-demand"));
  await repo.git("-C", "lib", "commit", "-q", "--allow-empty", "-m", TOKEN);
  await repo.commit({});
  refused(await agent.bash("git push --recurse-submodules=on-demand"), /submodule from its own folder/);
  await repo.commit({ "site/a.js": LEAK });
  refused(await agent.bash("git subtree push --prefix site origin pages"), /site\/a\.js:2/);
});
