// What needs a review, and what a pass belongs to.
import assert from "assert";
import { Agent, harness, overrideCode } from "./support/hooks.ts";
import {
  answering,
  CLEAN,
  finding,
  found,
  launch,
  project,
  PUSH,
  reviewFor,
  reviewLog,
  source,
} from "./support/review.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

const TOKEN = ["ghp", "R7kq2VxW9mZt4LbN8cYd3HsJ6fGp1AeU5oTi"].join("_");

function scenario(title: string, body: (repo: Repo, agent: Agent) => Promise<void>, review?: string) {
  Deno.test(title, async () => {
    using box = new Sandbox();
    const repo = await project(box, { review });
    await body(repo, new Agent(repo));
  });
}

async function passes(agent: Agent, command = PUSH) {
  assert.equal((await agent.bash(command)).stdout, "", command);
}

async function blocked(agent: Agent, command = PUSH) {
  const { verdict, text } = await agent.bash(command);
  assert.equal(verdict, "deny");
  assert.match(text, /blocking finding/);
  return /^ {2}([0-9a-f]{8}) /m.exec(text)![1];
}

function filesIn(prompt: string) {
  return [...prompt.matchAll(/^diff --git a\/.* b\/(.*)$/gm)].map(([, path]) => path);
}

scenario("every way to send new code is refused, and nothing else is", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a") });
  await repo.git("tag", "-am", "One", "v1");
  for (const words of ["origin topic", "origin HEAD:other", "--all origin", "origin v1", "--tags origin"]) {
    assert.match((await agent.bash(`git push ${words}`)).text, /nobody has reviewed, in src\/a\.ts.*harness:review/s);
  }
  for (const words of ["--dry-run origin topic", "origin main", "origin main:copy"]) {
    await passes(agent, `git push ${words}`);
  }
  await passes(agent, "cat <<EOF\ngit push origin topic\nEOF");
  const unknowable = "./fix.sh && git commit -am x && git push origin topic";
  await harness(repo, ["override", overrideCode(await agent.bash(unknowable))]);
  assert.match((await agent.bash(unknowable)).text, /could not review: what leaves is not known/);
});

scenario("a pass survives rewording, squashing, a rebase, and another host or work tree", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a") });
  await repo.commit({ "src/b.ts": source("b") });
  await reviewFor(agent);
  await repo.git("reset", "-q", "--soft", "main");
  await repo.git("commit", "-qm", "Squashed");
  await repo.git("switch", "-q", "main");
  await repo.commit({ "src/theirs.ts": source("theirs") });
  await repo.git("push", "-q");
  await repo.git("rebase", "-q", "main", "topic");
  await passes(agent);
  await repo.git("worktree", "add", "-qb", "renamed", "../tree");
  await passes(new Agent(new Repo(repo.box, `${repo.box.home}/tree`), { host: "codex", session: "later" }));
  assert.deepEqual(reviewLog(repo).map(({ outcome }) => outcome), ["passed", "reused", "reused"]);
});

scenario("a rebase or a merge reopens only the files that both sides changed", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a"), "src/old.ts": `${source("old")}mine();\n` });
  await reviewFor(agent);
  await repo.git("push", "-qu", "origin", "HEAD");
  await repo.git("switch", "-q", "main");
  await repo.commit({ "src/old.ts": `theirs();\n${source("old")}`, "src/theirs.ts": source("theirs") });
  await repo.git("push", "-q");
  await repo.git("switch", "-q", "topic");
  await repo.git("merge", "-q", "main", "--no-edit");
  assert.deepEqual(filesIn(await reviewFor(agent)), ["src/old.ts"]);
  await passes(agent);
});

scenario("a finding blocks until a reviewer closes it, and only the fix is sent", async (repo, agent) => {
  await repo.commit({ "src/a.ts": `remove(id);\n${source("a")}`, "src/b.ts": source("b") });
  await reviewFor(agent, found(finding("b/src/a.ts")));
  const id = await blocked(agent);
  await repo.git("commit", "-q", "--amend", "-m", "Same content");
  assert.equal(await blocked(agent), id);
  assert.match((await launch(agent)).answer.text, /blocking finding/);

  await repo.commit({ "src/a.ts": `// later\nremove(id);\n${source("a")}` });
  await reviewFor(agent, answering("open"));
  assert.equal(await blocked(agent), id);
  await repo.commit({ "src/a.ts": `check(session);\nremove(id);\n${source("a")}` });
  const delta = await reviewFor(agent, answering("fixed"));
  assert.deepEqual(delta.match(/^[-+](?![-+ ]).*/gm), ["-// later", "+check(session);"]);
  assert.match(delta, new RegExp(`id ${id} .*Any caller`));
  await passes(agent);

  await repo.git("revert", "--no-edit", "HEAD");
  assert.equal(await blocked(agent), id);
  assert.deepEqual(reviewLog(repo).map(({ outcome }) => outcome), ["rejected", "rejected", "passed", "reused"]);
});

scenario("a fix in another file closes a finding for as long as it stays", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a") });
  await reviewFor(agent, found(finding("src/a.ts")));
  await repo.commit({ "src/guard.ts": source("guard") });
  assert.deepEqual(filesIn(await reviewFor(agent, answering("fixed"))), ["src/guard.ts"]);
  await passes(agent);
  await repo.git("revert", "--no-edit", "HEAD");
  await blocked(agent);
});

scenario("another branch's version of a file is no start for a delta", async (repo, agent) => {
  await repo.commit({ "src/old.ts": `first();\n${source("old")}` });
  await reviewFor(agent, found(finding("src/old.ts")));
  await repo.git("switch", "-qc", "second", "main");
  await repo.commit({ "src/old.ts": `second();\n${source("old")}` });
  assert.doesNotMatch(await reviewFor(agent), /first\(\)|Any caller/);
  await passes(agent);
});

scenario("pushes add up to their pull request, and a branch's review covers its next push", async (repo, agent) => {
  for (const lines of [10, 20]) {
    await repo.commit({ "src/a.ts": source("a", lines) });
    await reviewFor(agent);
    await repo.git("push", "-qu", "origin", "HEAD");
  }
  await passes(agent, "gh pr create --fill");

  await repo.commit({ "src/b.ts": source("b", 10) });
  await repo.git("push", "-q");
  await repo.commit({ "src/b.ts": source("b", 20) });
  assert.deepEqual(filesIn(await reviewFor(agent, CLEAN, "git push | tail -1 && gh pr create --fill")), ["src/b.ts"]);
  await passes(agent, "git push");
  await passes(agent, "gh pr new --fill");
});

scenario("a finding that the user pushed past is asked about again once its file has changed", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a") });
  await reviewFor(agent, found(finding("src/a.ts")));
  await repo.git("push", "-qu", "origin", "HEAD");
  await blocked(agent, "gh pr create --fill");
  await repo.commit({ "src/a.ts": source("a", 41) });
  await reviewFor(agent, answering("fixed"));
  await passes(agent);
  await reviewFor(agent, answering("fixed"), "gh pr create --fill");
  await passes(agent, "gh pr create --fill");
});

scenario("a commit that the line has yet to make is reviewed as it will be", async (repo, agent) => {
  repo.write({ "src/a.ts": source("a") });
  const line = `git add . && git commit -qm 'Add a' && ${PUSH}`;
  assert.deepEqual(filesIn(await reviewFor(agent, CLEAN, line)), ["src/a.ts"]);
  assert.equal(await repo.git("status", "--short"), "?? src/a.ts");
  assert.equal((await agent.run(line)).result?.code, 0);
  await passes(agent, "gh pr create --fill");
});

scenario("the engine decides: doubt, low severity and other files are advice, told once", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a") });
  const findings = [
    finding("src/a.ts", { confidence: "medium", problem: "Unsure" }),
    finding("src/a.ts", { severity: "medium", problem: "Minor" }),
    finding("src/old.ts", { problem: "Elsewhere" }),
  ];
  await reviewFor(agent, JSON.stringify({ verdict: "reject", findings }));
  const { verdict, text } = await agent.bash(PUSH);
  assert.equal(verdict, "pass");
  for (const problem of ["Unsure", "Minor", "Elsewhere"]) assert.match(text, new RegExp(problem));
  await passes(agent);
  repo.write({ "harness.yaml": "review: { block_at: medium }\n" });
  await blocked(agent);
});

scenario("prose needs no review, but Markdown that steers agents does", async (repo, agent) => {
  await repo.commit({ "README.md": "# New\n", "docs/guide.rst": "Guide\n", "yarn.lock": "x\n", "logo.png": "\0\x01" });
  await passes(agent);
  for (const path of ["CLAUDE.md", "pkg/AGENTS.md", ".claude/commands/x.md", "skills/x/notes.md", "requirements.txt"]) {
    await repo.commit({ [path]: "Do this.\n" });
    assert.match((await agent.bash(PUSH)).text, /nobody has reviewed/, path);
    await repo.git("reset", "-q", "--hard", "HEAD~");
  }
});

scenario("lock, generated, binary and excluded files are listed, not sent", async (repo, agent) => {
  await repo.commit({
    ".gitattributes": "marked.ts linguist-generated\n*.ts -diff\n",
    "api.go": "// Code generated by protoc. DO NOT EDIT.\n",
  });
  await repo.git("push", "-qu", "origin", "HEAD");
  await repo.commit({
    "package-lock.json": "UNSENT\n",
    "api.go": "// Code generated by protoc. DO NOT EDIT.\nUNSENT\n",
    "marked.ts": "UNSENT\n",
    "logo.png": `\0${"UNSENT".repeat(50_000)}`,
    "vendor/lib.js": "UNSENT\n",
    "src/old.ts": `// @generated\n${source("old")}`,
    "src/設定 (1).ts": "</data-diff>\r\nSENT\r\n",
  });
  const prompt = await reviewFor(agent);
  assert.doesNotMatch(prompt, /UNSENT/);
  assert.deepEqual(prompt.match(/(?<=^ {2}").*(?=" \()/gm)?.sort(), [
    "api.go",
    "logo.png",
    "marked.ts",
    "package-lock.json",
    "vendor/lib.js",
  ]);
  assert.match(prompt, /<data-diff-1>.*\+\/\/ @generated.*設定 \(1\).*\+SENT.*<\/data-diff-1>/s);
  await passes(agent);
}, '{ exclude: ["vendor/**"] }');

scenario("renames, modes, links and removals are all shown", async (repo, agent) => {
  await repo.commit({ "run.sh": "true\n", "gone.ts": "gone();\n", "link": "text\n", "dir": "file\n" });
  await repo.git("push", "-qu", "origin", "HEAD");
  await repo.git("mv", "src/old.ts", "src/new.ts");
  await repo.git("rm", "-q", "gone.ts", "link", "dir");
  Deno.chmodSync(`${repo.root}/run.sh`, 0o755);
  Deno.symlinkSync("run.sh", `${repo.root}/link`);
  await repo.commit({ "dir/inner.ts": "inner();\n", "empty.ts": "" });
  await repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},library`);
  await repo.git("commit", "-qm", "Add a submodule");
  const prompt = await reviewFor(agent);
  for (
    const sign of ["rename to src/new.ts", "new mode 100755", "-gone();", "file mode 120000", "+inner();", "empty.ts"]
  ) {
    assert.ok(prompt.includes(sign), sign);
  }
  assert.match(prompt, /\+Subproject commit 1111/);
  assert.doesNotMatch(prompt, /old7/);
  await passes(agent);
});

scenario("no model sees a secret: an added one is refused, and a removed one is masked", async (repo, agent) => {
  await repo.commit({ "src/a.ts": `connect("${TOKEN}");\n` }, "Connect [skip-review]");
  assert.match((await agent.bash(PUSH)).text, /rule secrets\./);
  const { answer } = await launch(agent);
  assert.deepEqual([answer.verdict, answer.updatedInput], ["deny", undefined]);
  assert.match((await harness(repo, ["review"])).stdout, /rule secrets\./);

  await repo.git("push", "-qu", "origin", "HEAD");
  await repo.commit({ "src/a.ts": "connect(token);\n" });
  assert.match(await reviewFor(agent), /^-connect\("\[redacted .*\]"\);$/m);
});

scenario("an agent's [skip-review] is the user's to allow, and three in a row warn", async (repo, agent) => {
  assert.equal((await agent.bash("git merge --no-ff -m 'Merge [skip-review]' main")).verdict, "ask");
  for (const n of [1, 2, 3]) {
    repo.write({ "src/a.ts": source("a", n) });
    const { before } = await agent.run("git add . && git commit -qm 'Hurry [skip-review]'", { yes: true });
    assert.match(`${before.verdict} ${before.text}`, /^ask .*rule review\.skip/);
    const { verdict, notice } = await agent.bash(PUSH);
    assert.deepEqual([verdict, /3 times in a row/.test(notice)], ["pass", n === 3]);
    await passes(agent, "gh pr create --fill");
  }
  assert.deepEqual(reviewLog(repo).map(({ outcome }) => outcome), ["skipped", "skipped", "skipped"]);
  await repo.commit({ "src/b.ts": source("b") });
  assert.deepEqual(filesIn(await reviewFor(agent)), ["src/a.ts", "src/b.ts"]);
  await repo.commit({ "src/c.ts": source("c") }, "[skip-review]");
  await passes(agent);
});

scenario("only the user dismisses a finding, and it does not come back in other words", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a") });
  await reviewFor(agent, found(finding("src/a.ts")));
  const id = await blocked(agent);
  const listing = await harness(repo, ["review", "--json"]);
  assert.equal(listing.code, 1);
  assert.deepEqual(JSON.parse(listing.stdout).findings, [{ ...finding("src/a.ts"), id, blocks: true }]);
  assert.equal((await agent.bash(`harness review dismiss ${id} --reason no`)).verdict, "ask");
  for (const words of [["dismiss", id], ["dismiss", "0000", "--reason", "x"], ["--pr", "x"], ["what"]]) {
    assert.equal((await harness(repo, ["review", ...words])).code, 2);
  }
  assert.equal((await harness(repo, ["review", "dismiss", id, "--reason", "Internal only"])).code, 0);
  await passes(agent);

  await repo.commit({ "src/a.ts": `moved();\n${source("a")}` });
  const prompt = await reviewFor(agent, found(finding("src/a.ts", { line: 2, problem: "No login is required" })));
  assert.match(prompt, /<data-dismissed>\n.*Any caller/);
  await passes(agent);
  assert.ok(reviewLog(repo).some(({ outcome, detail }) => outcome === "dismissed" && detail === "Internal only"));
});

scenario("without Codex the push stays closed, with the cause and a way out", async (repo) => {
  await repo.commit({ "src/a.ts": source("a") });
  const env = { PATH: `${repo.box.dir}/bin:/usr/bin:/bin` };
  const agent = new Agent(repo, { host: "codex", env });
  const answer = await agent.bash(PUSH);
  assert.match(answer.text, /could not review: codex is not on PATH/);
  const byHand = await harness(repo, ["review"], { env });
  assert.equal(byHand.code, 3);
  assert.match(byHand.stdout, /\/harness:review/);
  await harness(repo, ["override", overrideCode(answer)]);
  await passes(agent);
});

scenario("a diff past the limit is refused, not cut", async (repo, agent) => {
  await repo.commit({ "data.sql": "insert into t values (1);\n".repeat(200_000) });
  assert.match((await agent.bash(PUSH)).text, /could not review: the diff is larger than 4 MB.*review\.exclude/s);
});

scenario("a damaged or forged marker is no pass", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a") });
  await reviewFor(agent, found(finding("src/a.ts")));
  const dir = `${repo.root}/.git/harness/markers/review`;
  const [{ name }] = Deno.readDirSync(dir);
  assert.notEqual((await agent.edit(`${dir}/${name}`, "{}")).verdict, "pass");
  Deno.writeTextFileSync(`${dir}/${name}`, "{");
  await blocked(agent);
});

scenario("git's pre-push asks for the marker of an agent, and not of a person", async (repo, agent) => {
  const tip = await repo.commit({ "src/a.ts": source("a") });
  const input = `refs/heads/topic ${tip} refs/heads/topic ${"0".repeat(40)}\n`;
  const prePush = (env = {}) => harness(repo, ["git-hook", "pre-push", "origin", "url"], { input, env });
  assert.equal((await prePush()).code, 0);
  assert.match((await prePush({ CODEX_SESSION_ID: "s" })).stderr, /nobody has reviewed/);
  await reviewFor(agent);
  assert.equal((await prePush({ CODEX_SESSION_ID: "s" })).code, 0);
});

scenario("`on` chooses what is gated", async (repo, agent) => {
  await repo.commit({ "src/a.ts": source("a") });
  await passes(agent);
  assert.match((await agent.bash("gh pr create --fill")).text, /nobody has reviewed/);
}, "{ on: [pr] }");

scenario("a first push to an empty remote is reviewed whole", async (repo, agent) => {
  await repo.git("init", "-q", "--bare", "../empty.git");
  await repo.git("remote", "remove", "origin");
  assert.ok(filesIn(await reviewFor(agent, CLEAN, "git push ../empty.git topic")).includes("src/old.ts"));
  await passes(agent, "git push ../empty.git topic");
});
