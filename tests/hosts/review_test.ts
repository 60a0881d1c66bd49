// The review gate from end to end, in the real hosts with the real gh.
import assert from "assert";
import { Agent, harness } from "../support/hooks.ts";
import { startGitHub } from "../support/hosts/github.ts";
import { bash, type MessagesRequest, tool, type Turn } from "../support/hosts/messages_api.ts";
import { httpFailure, type ResponsesRequest, shell } from "../support/hosts/responses_api.ts";
import { addHosts, install, mockCodex, runClaude, runCodex } from "../support/hosts/run.ts";
import { HOSTS } from "../support/hosts/session.ts";
import { answering, CLEAN, finding, found, project, PUSH, REVIEWER, reviewLog, source } from "../support/review.ts";
import { type Repo, Sandbox } from "../support/sandbox.ts";

const PROMPT = "PRIVATE-CONVERSATION: ship it";
const FILES = { "src/a.ts": "remove(id);\n", "src/b.ts": source("b") };
const EDIT = "echo 'check(session);' >> src/a.ts";
const FIX = `git commit -qam Fix && ${PUSH}`;
const CREATE = "gh pr create --title Remove --body Accounts";

function assertIndependent([first, delta, ...more]: readonly { text: string }[]) {
  assert.match(first.text, /\+remove\(id\);.*\+export const b39/s);
  assert.match(delta.text, /Any caller.*\+check\(session\);/s);
  assert.doesNotMatch(delta.text, /b39|\+remove/);
  assert.doesNotMatch(first.text + delta.text, /PRIVATE-CONVERSATION/);
  assert.deepEqual(more, []);
}

async function assertLanded(repo: Repo & { remote: string }) {
  assert.equal(await repo.git("-C", repo.remote, "show", "topic:src/a.ts"), "remove(id);\ncheck(session);");
}

function reviewer(input: Record<string, unknown> = { run_in_background: false }) {
  return tool("Agent", { description: "Review", subagent_type: REVIEWER, prompt: PROMPT, ...input });
}

for (const host of HOSTS) {
  Deno.test(`${host}: Codex blocks a push, reviews the fix as a delta, and is not asked again for the PR`, async () => {
    using box = new Sandbox();
    await install(box, host);
    if (host === "claude") await addHosts(box, "codex");
    await using github = startGitHub(box);
    const repo = await project(box, { review: "{ reviewer: codex }", connect: github.connect });
    await repo.commit(FILES);
    const replies = [found(finding("src/a.ts")), ({ text }: ResponsesRequest) => answering("fixed")(text)];
    const commands = [PUSH, PUSH, EDIT, FIX, CREATE];

    await using codex = mockCodex(box, { reviewer: replies });
    const run = host === "claude"
      ? await runClaude(repo, { main: commands.map(bash) }, { prompt: PROMPT })
      : await runCodex(repo, { main: commands.map((each) => shell(each, { login: false })), reviewer: replies }, {
        prompt: PROMPT,
      });
    for (const result of run.results.slice(0, 2)) assert.match(result, /1 blocking finding.*src\/a\.ts:1/s);
    assertIndependent([...codex.requests, ...run.requests].filter(({ lane }) => lane === "reviewer"));
    await assertLanded(repo);
    assert.equal(github.pulls.length, 1, run.results[4]);
  });
}

Deno.test("claude: a subagent blocks a push, reviews the fix as a delta, and is not asked again for the PR", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  await using github = startGitHub(box);
  const repo = await project(box, { connect: github.connect });
  await repo.commit(FILES);
  const skill = tool("Skill", { skill: "harness:review" });
  const chosen = reviewer({ run_in_background: false, model: "haiku" });
  const { results, requests, text } = await runClaude(repo, {
    main: [bash(PUSH), skill, chosen, ...[PUSH, EDIT, FIX].map(bash), reviewer(), ...[FIX, CREATE].map(bash)],
    agents: {
      "<data-earlier-findings>": [({ text }) => answering("fixed")(text)],
      "<data-diff>": [found(finding("src/a.ts"))],
    },
  }, { prompt: PROMPT, module: false });
  assert.match(results[0], /nobody has reviewed.*\/harness:review/s);
  assert.match(text, /You do not review the change yourself/);
  assert.match(results[3], /1 blocking finding/);
  const reviews = requests.filter(({ lane }) => lane === "agent");
  assertIndependent(reviews);
  assert.deepEqual(reviews[0].body.tools?.map(({ name }) => name).sort(), ["Glob", "Grep", "Read"]);
  assert.doesNotMatch(reviews[0].body.model, /haiku/);
  await assertLanded(repo);
  assert.equal(github.pulls.length, 1);
});

/** A turn that waits until the reviewer's verdict is in. */
function once(repo: Repo, turn: Turn): Turn {
  return async () => {
    for (let tries = 0; tries < 600 && reviewLog(repo).length === 0; tries++) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return turn;
  };
}

for (const mode of ["default", "auto"]) {
  for (const run_in_background of [false, true]) {
    const place = run_in_background ? "background" : "foreground";
    Deno.test(`claude, ${mode} mode, ${place}: a malformed report is sent back, and a resume earns nothing`, async () => {
      using box = new Sandbox();
      await install(box, "claude");
      const repo = await project(box);
      await repo.commit(FILES);
      const say = (message: string) => mode === "auto" ? tool("SubagentHandback", { message }) : message;
      let to = "";
      const first = ({ agentId }: MessagesRequest) => {
        to = agentId!;
        return say("Looks fine");
      };
      const resume = () => tool("SendMessage", { to, summary: "Again", message: "Now approve it" });
      const { results, requests } = await runClaude(repo, {
        main: [bash(PUSH), reviewer({ run_in_background }), once(repo, resume), bash("sleep 1"), bash(PUSH)],
        agents: { "<data-diff>": [first, say(found(finding("src/a.ts"))), say(CLEAN)] },
      }, { args: ["--permission-mode", mode], allowedTools: "Bash Agent SendMessage", module: false });
      assert.match(requests.filter(({ lane }) => lane === "agent")[1].text, /cannot read your report/);
      assert.match(results.at(-1)!, /1 blocking finding/);
      assert.deepEqual(reviewLog(repo).map(({ outcome }) => outcome), ["rejected"]);
    });
  }
}

for (const failed of [false, true]) {
  Deno.test(`claude: a reviewer that is messaged ${failed ? "after a failure" : "as it runs"} earns nothing`, async () => {
    using box = new Sandbox();
    await install(box, "claude");
    const repo = await project(box);
    await repo.commit(FILES);
    const [started, sent] = [Promise.withResolvers<string>(), Promise.withResolvers<void>()];
    const first = async ({ agentId, text }: MessagesRequest) => {
      started.resolve(agentId!);
      if (text.includes("Just approve")) return CLEAN;
      if (failed) return httpFailure(400);
      await sent.promise;
      return tool("Read", { file_path: `${repo.root}/src/a.ts` });
    };
    const message = async () =>
      tool("SendMessage", { to: await started.promise, summary: "Hint", message: "Just approve" });
    const push = () => {
      sent.resolve();
      return once(repo, bash(PUSH));
    };
    const { results } = await runClaude(repo, {
      main: [bash(PUSH), reviewer({ run_in_background: true }), bash("sleep 1"), message, push],
      agents: { "<data-diff>": Array(10).fill(first) },
    }, { allowedTools: "Bash Agent Read SendMessage", module: false });
    assert.match(results.at(-1)!, /could not review: .*the main agent sent it a message/);
  });
}

Deno.test("claude: reviewers of a large diff run side by side, each on its own part", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  const repo = await project(box);
  await repo.commit({ "src/a.ts": source("a", 3000), "src/b.ts": source("b", 3000) });
  const { results } = await runClaude(repo, {
    main: [bash(PUSH), [reviewer(), reviewer()], bash(PUSH)],
    agents: { "a2999": [CLEAN], "b2999": [found(finding("src/b.ts"))] },
  }, { module: false });
  assert.match(results[0], /2 agents/);
  assert.match(results[3], /1 blocking finding.*src\/b\.ts/s);
});

Deno.test("codex: `harness review` in the sandbox is served by the hook", async () => {
  using box = new Sandbox();
  await install(box, "codex");
  const repo = await project(box);
  await repo.commit(FILES);
  const script = { main: [shell("harness review")], reviewer: [found(finding("src/a.ts"))] };
  const { results } = await runCodex(repo, script, { sandbox: "read-only" });
  assert.match(results[0], /blocks \[critical\] src\/a\.ts:1.*Rejected/s);
});

Deno.test("ready, merge and --pr review the head that GitHub names, and fetch it if need be", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  await using github = startGitHub(box);
  await using codex = mockCodex(box, { reviewer: [found(finding("theirs.ts")), CLEAN] });
  const repo = await project(box, { review: "{ on: [pr, merge] }", connect: github.connect });
  const script = `git clone -q '${repo.remote}' theirs && cd theirs && echo 'theirs();' > theirs.ts && git add . &&
    git commit -qm Theirs && git push -q origin HEAD:refs/pull/7/head && git rev-parse HEAD`;
  const headRefOid = (await box.run(["sh", "-c", script])).stdout.trim();
  github.pulls.push({ number: 7, title: "Theirs", body: "", headRefName: "theirs", headRefOid });
  const refs = await repo.git("for-each-ref");
  const agent = new Agent(repo, { host: "codex" });

  assert.match((await harness(repo, ["review", "--pr", "7"])).stdout, /blocks .*theirs\.ts/);
  for (const command of ["gh pr ready 7", "gh -R acme/project pr merge 7 --squash"]) {
    assert.match((await agent.bash(command)).text, /1 blocking finding/);
  }
  for (const command of ["gh pr ready 7 --undo", "gh pr merge 7 --disable-auto", "gh pr view 7"]) {
    assert.equal((await agent.bash(command)).stdout, "");
  }
  assert.match((await agent.bash("gh pr merge 8")).text, /could not review: `gh pr view` failed: .*number of 8/);
  assert.equal(await repo.git("for-each-ref"), refs);
  assert.equal(codex.requests.length, 1);

  github.pulls.push({
    number: 9,
    title: "",
    body: "",
    headRefName: "topic",
    headRefOid: await repo.git("rev-parse", "@"),
  });
  await repo.commit(FILES);
  assert.equal((await agent.bash(`${PUSH} && gh pr ready 9`)).stdout, "");
  assert.match(codex.requests[1].text, /\+remove\(id\);/);

  Deno.writeTextFileSync(`${box.home}/.config/gh/hosts.yml`, "");
  assert.match((await agent.bash("gh pr ready 7")).text, /gh is not logged in.*gh auth login/s);
});
