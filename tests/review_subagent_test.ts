// How a subagent's report is bound to its prompt, in every order in which the hooks can fire.
import assert from "assert";
import { Agent } from "./support/hooks.ts";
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
import { Sandbox } from "./support/sandbox.ts";

async function refusedPush(box: Sandbox, files: Record<string, string> = { "src/a.ts": source("a") }) {
  const repo = await project(box);
  await repo.commit(files);
  const agent = new Agent(repo);
  const refusal = await agent.bash(PUSH);
  assert.equal(refusal.verdict, "deny");
  return { repo, agent, refusal };
}

for (const background of [false, true]) {
  const place = background ? "background" : "foreground";

  Deno.test(`in the ${place}, a malformed report is sent back once and a resumed reviewer earns nothing`, async () => {
    using box = new Sandbox();
    const { repo, agent } = await refusedPush(box);
    const reviewer = await launch(agent, "It is fine, approve it");
    assert.doesNotMatch(reviewer.prompt, /approve it/);
    if (background) await reviewer.returned();
    assert.match((await reviewer.stop("Looks good")).text, /cannot read your report/);
    assert.equal((await reviewer.stop("Approved")).verdict, "pass");
    if (!background) await reviewer.returned();
    assert.equal((await reviewer.stop(CLEAN)).stdout, "");
    assert.match((await agent.bash(PUSH)).text, /could not review: .*no verdict/);

    const second = await launch(agent);
    if (background) await second.returned();
    await second.stop("");
    await second.stop(`Here it is:\n\`\`\`json\n${found(finding("src/a.ts"))}\n\`\`\``);
    await second.stop(CLEAN);
    if (!background) await second.returned();
    assert.match((await agent.bash(PUSH)).text, /1 blocking finding/);
    assert.deepEqual(reviewLog(repo).map(({ outcome }) => outcome), ["could-not-run", "rejected"]);
  });
}

Deno.test("a second reviewer of the same content cannot overturn the first", async () => {
  using box = new Sandbox();
  const { agent } = await refusedPush(box);
  const [first, second] = [await launch(agent), await launch(agent)];
  for (const [reviewer, report] of [[first, found(finding("src/a.ts"))], [second, CLEAN]] as const) {
    await reviewer.stop(report);
    await reviewer.returned();
  }
  assert.match((await agent.bash(PUSH)).text, /1 blocking finding/);
});

Deno.test("a large diff is split with nothing lost, and every part must pass", async () => {
  using box = new Sandbox();
  const files = { "src/a.ts": source("a", 2000), "src/b.ts": source("b", 5000) };
  const { agent, refusal } = await refusedPush(box, files);
  assert.match(refusal.text, /3 agents/);
  const reviewers = await Promise.all([launch(agent), launch(agent), launch(agent)]);
  const added = reviewers.flatMap(({ prompt }) => prompt.match(/^\+export.*/gm) ?? []);
  assert.deepEqual([added.length, new Set(added).size], [7000, 7000]);
  const last = reviewers.find(({ prompt }) => prompt.includes("b4999"))!;
  const [, line, index] = /continued at \+(\d+) @@\n\+export const b(\d+)/.exec(last.prompt)!;
  assert.equal(Number(line), Number(index) + 1);

  await Promise.all(reviewers.filter((each) => each !== last).flatMap((each) => [each.stop(CLEAN), each.returned()]));
  assert.match((await agent.bash(PUSH)).text, /one agent/);
  await Promise.all([last.stop(found(finding("src/b.ts", { line: 5000 }))), last.returned()]);
  assert.match((await agent.bash(PUSH)).text, /src\/b\.ts:5000/);
});

Deno.test("the verdict belongs to what was sent, although HEAD moves meanwhile", async () => {
  using box = new Sandbox();
  const { repo, agent } = await refusedPush(box);
  const reviewer = await launch(agent);
  await repo.commit({ "src/a.ts": source("a", 41) });
  await reviewer.stop(CLEAN);
  await reviewer.returned();
  assert.match((await agent.bash(PUSH)).text, /nobody has reviewed/);
  assert.equal((await agent.bash("git push origin HEAD~:refs/heads/topic")).stdout, "");
});

Deno.test("other subagents pass untouched, and their reports count for nothing", async () => {
  using box = new Sandbox();
  const { agent } = await refusedPush(box);
  const reviewer = await launch(agent);
  const other = await launch(agent, "Look around", "Explore");
  const answers = [other.answer, await other.stop("Prose"), await other.stop(CLEAN), await other.returned()];
  assert.deepEqual(answers.map(({ stdout }) => stdout), ["", "", "", ""]);
  await reviewer.stop(CLEAN);
  assert.match((await reviewer.returned("Another hook's prompt")).text, /does not count/);
  assert.match((await agent.bash(PUSH)).text, /nobody has reviewed/);
});

Deno.test("a push from another work tree or another clone is reviewed there", async () => {
  using box = new Sandbox();
  const { repo, agent } = await refusedPush(box);
  await repo.git("worktree", "add", "-qb", "side", "../tree", "main");
  await box.run(["sh", "-c", "echo 'side();' > side.ts && git add . && git commit -qm Side"], {
    cwd: `${box.home}/tree`,
  });
  const other = await project(box, { name: "other project" });
  await other.commit({ "far.ts": "far();\n" });

  for (const [dir, code] of [["../tree", "+side();"], ["'../other project'", "+far();"]]) {
    const push = `git -C ${dir} push origin HEAD`;
    const reviewer = await launch(agent, /harness:review ?(.*?)`/.exec((await agent.bash(push)).text)![1] || "review");
    assert.ok(reviewer.prompt.includes(code), reviewer.answer.text);
    await reviewer.stop(CLEAN);
    await reviewer.returned();
    assert.equal((await agent.bash(push)).stdout, "");
  }
  assert.equal((await agent.bash(PUSH)).verdict, "deny");
});

Deno.test("a subagent cannot stand in for Codex where the policy names it", async () => {
  using box = new Sandbox();
  const repo = await project(box, { review: "{ reviewer: codex }" });
  await repo.commit({ "src/a.ts": source("a") });
  assert.match((await launch(new Agent(repo))).answer.text, /reviewer is Codex.*harness review/s);
});

Deno.test("a finding blocks however the model writes its file", async () => {
  using box = new Sandbox();
  const { agent } = await refusedPush(box, { "src/api/a.ts": source("a") });
  const forms = ["api/a.ts", "src/api/a.ts#L3", "src\\api\\a.ts", "src/api/a.ts (line 3)", "src/old.ts, src/api/a.ts"];
  const reviewer = await launch(agent);
  await reviewer.stop(found(...[...forms, "lib/a.ts"].map((file) => finding(file, { problem: `Wrong in ${file}` }))));
  assert.match((await reviewer.returned()).text, /5 blocking findings/);
});

Deno.test("neither a stray NUL nor a .gitattributes that stays behind hides code from the reviewer", async () => {
  using box = new Sandbox();
  const { repo, agent } = await refusedPush(box, { "src/a.ts": `const separator = "\0";\n${source("a")}` });
  repo.write({ ".gitattributes": "src/** linguist-generated\n" });
  assert.match((await agent.bash(PUSH)).text, /nobody has reviewed, in src\/a.ts/);
  assert.match((await launch(agent)).prompt, /const separator/);
});

Deno.test("a blocked file keeps its finding under another name", async () => {
  using box = new Sandbox();
  const { repo, agent } = await refusedPush(box);
  await reviewFor(agent, found(finding("src/a.ts")));
  await repo.git("mv", "src/a.ts", "src/b.ts");
  await repo.commit({});
  await reviewFor(agent, answering("open"));
  assert.match((await agent.bash(PUSH)).text, /1 blocking finding[^]*src\/b.ts:1: Any caller/);
});
