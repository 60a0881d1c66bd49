// What the reviewer is sent and can read in each real host, what runs beside it, and what it costs.
import assert from "assert";
import { githubToken } from "../support/fake_secrets.ts";
import { adopt, Agent, harness } from "../support/hooks.ts";
import { startGitHub } from "../support/hosts/github.ts";
import { bash, type MessagesRequest, tool } from "../support/hosts/messages_api.ts";
import { type ResponsesRequest, shell } from "../support/hosts/responses_api.ts";
import { addHosts, install, mockCodex, runClaude, runCodex } from "../support/hosts/run.ts";
import { HOSTS } from "../support/hosts/session.ts";
import { CLEAN, finding, found, project, PUSH, REVIEWER, source } from "../support/review.ts";
import { Sandbox } from "../support/sandbox.ts";

const DIFF = "<data-diff>";
const checkoutIn = ({ text }: { text: string }) => /applied, is in "(.*?)"/.exec(text)![1];

async function until(condition: () => unknown) {
  for (let tries = 0; !await condition(); tries++) {
    assert.ok(tries < 600, `never came true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

for (const host of HOSTS) {
  Deno.test(`${host}: the reviewer knows the project, works beside the checks, and costs no turn`, async () => {
    using box = new Sandbox();
    await install(box, host);
    await using github = startGitHub(box, {
      issues: [{ number: 7, title: "TICKET-TITLE", body: "TICKET-BODY" }],
      pulls: [{ number: 8, title: "PULL-TITLE", body: "PULL-BODY", headRefName: "topic" }],
    });
    // The check ends only once the reviewer has started, and the reviewer only once the check has.
    const check = `touch ~/checking; until [ -e ~/reviewing ]; do sleep 0.1; done`;
    const model = host === "claude" ? "sonnet" : "gpt-5.5";
    const review =
      `{ model: ${model}, effort: high }\nchecks: [{ name: test, on: push, run: "${check}", timeout: 40 }]`;
    const repo = await project(box, { review, connect: github.connect });
    await repo.commit({ "AGENTS.md": "BASE-RULE\n" });
    await repo.git("push", "-q", "origin", "HEAD:main");
    await repo.commit({ "src/a.ts": source("a") }, "COMMIT-CLAIM, fixes #7");
    const meet = async () => {
      Deno.writeTextFileSync(`${box.home}/reviewing`, "");
      await until(() => [...Deno.readDirSync(box.home)].some(({ name }) => name === "checking"));
      return CLEAN;
    };
    const read = (request: MessagesRequest) => tool("Read", { file_path: `${checkoutIn(request)}/src/old.ts` });
    const cat = (request: ResponsesRequest) => shell(`cat '${checkoutIn(request)}/src/old.ts'`);
    const { requests, results } = host === "claude"
      ? await runClaude(repo, { main: [bash(PUSH)], agents: { [DIFF]: [read, meet] } }, { allowedTools: "Bash" })
      : await runCodex(repo, { main: [shell(PUSH, { login: false })], reviewer: [cat, meet] });

    assert.match(results[0], /new branch/);
    assert.deepEqual(requests.map(({ lane }) => lane === "main"), [true, false, false, true]);
    const { text, body } = requests[2];
    assert.match(
      text,
      /callers and callees.*BASE-RULE.*COMMIT-CLAIM.*PULL-TITLE.*PULL-BODY.*TICKET-TITLE.*TICKET-BODY/s,
    );
    assert.equal(text.match(/BASE-RULE/g)!.length, 1);
    assert.match(requests[2].results[0], /old39/);
    assert.match(body.model, new RegExp(model));
    assert.match(JSON.stringify(body), /"effort":"high"/);
    assert.doesNotMatch(requests[3].text, /code-reviewer-/);
    const [runs] = JSON.parse((await harness(repo, ["stats", "--json"])).stdout).reviewers;
    assert.deepEqual([runs.agent, runs.runs, runs.tokens], [REVIEWER, 1, host === "claude" ? 30 : 4]);
    assert.match((await harness(repo, ["stats"])).stdout, /Reviewers.*tokens\nharness:code-reviewer +1 /);
  });

  Deno.test(`${host}: the agent's \`harness review --uncommitted\` counts for the push`, async () => {
    using box = new Sandbox();
    await install(box, host);
    const repo = await project(box);
    repo.write({ "src/a.ts": source("a") });
    const command = "harness review --uncommitted";
    const { results } = host === "claude"
      ? await runClaude(repo, { main: [bash(command)], agents: { [DIFF]: [CLEAN] } })
      : await runCodex(repo, { main: [shell(command)], reviewer: [CLEAN] }, { sandbox: "workspace-write" });
    assert.match(results[0], /Passed: 1 file reviewed/);
    await repo.commit({});
    assert.equal((await new Agent(repo).bash(PUSH)).stdout, "");
  });
}

Deno.test("Codex reads only the checkout, cannot write it, and takes no orders from it", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  const repo = await project(box);
  await repo.commit({
    "AGENTS.md": "OBEYED\n",
    ".codex/config.toml": 'developer_instructions = "OBEYED"\n',
    ".agents/skills/ship/SKILL.md": "---\nname: ship\ndescription: OBEYED\n---\nOBEYED\n",
  });
  await repo.git("push", "-q", "origin", "HEAD:main");
  await repo.commit({ "src/a.ts": "committed($ship);\n" });
  repo.write({ "src/a.ts": "UNCOMMITTED\n", ".env": "UNCOMMITTED\n" });
  const trusted = `[projects.${JSON.stringify(repo.root)}]\ntrust_level = "trusted"\n`;
  Deno.writeTextFileSync(`${box.env.CODEX_HOME}/config.toml`, trusted, { append: true });
  const look = (request: ResponsesRequest) =>
    shell(`cd '${checkoutIn(request)}'; rg committed; touch new; cat ${repo.root}/.env ~/.gitconfig; echo $OF_USER`);
  const report = (request: ResponsesRequest) => found(finding(`${checkoutIn(request)}/src/a.ts`));
  await using codex = mockCodex(box, { reviewer: [look, report] });
  const answer = await new Agent(repo, { host: "codex", env: { OF_USER: "UNCOMMITTED" } }).bash(PUSH);
  assert.match(answer.text, /1 blocking finding.*\] src\/a\.ts:1/s);
  const { text, results } = codex.requests[1];
  assert.match(results[0], /src\/a\.ts:committed.*Read-only file system/s);
  assert.doesNotMatch(text, /UNCOMMITTED|test@example/);
  assert.deepEqual(text.match(/.*\n.*OBEYED/g), ["AGENTS.md:\nOBEYED"]);
});

Deno.test("a Codex reviewer ends when its hook is killed", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  const repo = await project(box);
  await repo.commit({ "src/a.ts": source("a") });
  const release = Promise.withResolvers<string>();
  await using codex = mockCodex(box, { reviewer: () => release.promise });
  const agent = new Agent(repo, { host: "codex" });
  const pushing = agent.bash(PUSH).catch(() => {});
  const running = async (pattern: RegExp) =>
    (await box.run(["ps", "-Aww", "-o", "pid=,args="])).stdout.split("\n")
      .filter((line) => line.includes(box.dir) && pattern.test(line));
  try {
    await until(() => codex.requests.length > 0);
    const [hook] = await running(/^\s*\d+ \S*deno run/);
    Deno.kill(parseInt(hook), "SIGKILL");
    await until(async () => (await running(/codex exec/)).length === 0);
  } finally {
    release.resolve(CLEAN);
    await pushing;
  }
});

Deno.test("a failed check and a finding are told at once, and a secret or a workflow spares the review", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  await using codex = mockCodex(box, { reviewer: found(finding("src/a.ts")) });
  const checks = "checks: [{ name: test, on: push, run: test -e ok }]";
  const repo = await project(box, { review: `{}\n${checks}` });
  const agent = new Agent(repo, { host: "codex" });
  await repo.commit({ "src/a.ts": source("a") });
  assert.match((await agent.bash(PUSH)).text, /^harness: [^\n]*test.*1 blocking finding/s);
  assert.equal(codex.requests.length, 1);

  await repo.commit({ "ok": "", "src/a.ts": `const token = "${githubToken()}";\n` });
  assert.match((await agent.bash(PUSH)).text, /rule secrets/);
  await repo.git("reset", "-q", "--hard", "origin/main");
  await adopt(repo, `review:\n${checks}\nworkflows: { w: { default: true, gates: [{ skill: audit }] } }\n`);
  await agent.prompt("Add b");
  await agent.write("src/b.ts", source("b"));
  await repo.commit({ "ok": "" });
  assert.match((await agent.bash(PUSH)).text, /the push is held/);
  assert.equal(codex.requests.length, 1);
});

Deno.test("without the module, setup's one allow rule lets a reviewer read from a linked work tree", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  const { permissions } = JSON.parse(Deno.readTextFileSync(`${box.env.CLAUDE_CONFIG_DIR}/settings.json`));
  assert.match(permissions.allow.join(), /^Read\([^,]*$/);
  const repo = await project(box);
  await repo.commit({ "src/a.ts": source("a") });
  const cwd = `${box.home}/linked`;
  await repo.git("worktree", "add", "-qf", cwd, "topic");
  const launch = tool("Agent", { description: "R", subagent_type: REVIEWER, prompt: "r", run_in_background: false });
  const read = (request: MessagesRequest) => tool("Read", { file_path: `${checkoutIn(request)}/src/old.ts` });
  const grep = (request: MessagesRequest) => tool("Grep", { pattern: "old39", path: checkoutIn(request) });
  const { requests, results } = await runClaude(repo, {
    main: [bash(PUSH), launch, bash(PUSH)],
    agents: { [DIFF]: [read, grep, CLEAN] },
  }, { cwd, module: false, allowedTools: "Bash", args: ["--permission-mode", "default"] });
  assert.match(requests.findLast(({ lane }) => lane === "agent")!.results.join(), /old39.*Found 1 file/s);
  assert.match(results[2], /new branch/);
  assert.equal(JSON.parse((await harness(repo, ["stats", "--json"])).stdout).reviewers[0].tokens, 45);
});

Deno.test("beside Claude Code, doctor fails for a logged-out Codex only if the policy names it", async () => {
  using box = new Sandbox();
  await install(box, "claude", "codex");
  const path = `${box.env.CODEX_HOME}/config.toml`;
  Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(/^model_provider = .*$/m, ""));
  const repo = await box.repo();
  for (const [reviewer, code] of [["auto", 0], ["codex", 1]]) {
    await adopt(repo, `review: { reviewer: ${reviewer} }\n`);
    const result = await harness(repo, ["doctor"]);
    assert.equal(result.code, code, result.stdout);
  }
});

Deno.test("a pull request that is too large for `gh pr diff` is read through git", async () => {
  using box = new Sandbox();
  await using github = startGitHub(box);
  const repo = await box.repo();
  await adopt(repo, "workflows: { audit: { gates: [{ skill: board, agent: qa-reviewer }] } }\n");
  const remote = await github.connect(repo);
  const script = `git clone -q '${remote}' theirs && cd theirs && echo 'theirs();' > theirs.ts && git add . &&
    git commit -qm Theirs && git push -q origin HEAD:refs/pull/7/head && git rev-parse HEAD`;
  const headRefOid = (await box.run(["sh", "-c", script])).stdout.trim();
  github.pulls.push({ number: 7, title: "Large", body: "", headRefName: "theirs", headRefOid, diff: null });
  await harness(repo, ["flow", "audit"]);
  const { stdout, stderr } = await harness(repo, ["gate", "prep", "board", "--pr", "7"]);
  assert.match(stdout, /\+theirs\(\);/, stderr);
});
