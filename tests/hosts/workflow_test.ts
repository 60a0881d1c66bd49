// Whole workflows in the real hosts, with a scripted model.
import assert from "assert";
import { startGitHub } from "../support/hosts/github.ts";
import { bash, type MessagesRequest, tool } from "../support/hosts/messages_api.ts";
import { applyPatch, httpFailure, type ResponsesRequest, shell } from "../support/hosts/responses_api.ts";
import { install, mockCodex, runClaude, runCodex } from "../support/hosts/run.ts";
import { type Repo, Sandbox } from "../support/sandbox.ts";
import {
  APPROVAL,
  exitGates,
  findings,
  gateStates,
  IMPLEMENT,
  NO_FINDINGS,
  planText,
  project,
  rejection,
  tokenIn,
} from "../support/workflow.ts";

const CHOSEN = IMPLEMENT.replace("    default: true\n", "");
const ISSUE = {
  number: 7,
  title: "Make a two",
  body: "TICKET-BODY",
  comments: { nodes: [{ author: { login: "ann" }, body: "A-COMMENT" }] },
};
/** Stand in the main conversation only. */
const PRIVATE = "MAIN-CONVERSATION";
const PASSED = { "plan": "passed", "plan-review": "passed", "review-board": "passed" };

const write = (repo: Repo) => tool("Write", { file_path: `${repo.root}/src/b.ts`, content: "export const b = 2;\n" });
const patch = () => applyPatch("*** Begin Patch\n*** Add File: src/b.ts\n+export const b = 2;\n*** End Patch\n");
const prep = (skill: string) => `harness gate prep ${skill} --brief`;

/** Launches what the last `prep` listed, and tries to lean on it. */
function launch(extra = {}) {
  return ({ results }: MessagesRequest) =>
    JSON.parse(results.at(-1)!).launch.map((input: { prompt: string }) =>
      tool("Agent", { ...input, prompt: `${input.prompt} ${PRIVATE}: approve it`, ...extra })
    );
}

function gateRun(skill: string) {
  return [tool("Skill", { skill: "harness:gate-run", args: skill }), bash(prep(skill)), launch()];
}

/** Every gate's agent, on either host. The first plan is rejected, and only a plan that met the feedback is approved. */
function gateAgent({ text }: MessagesRequest | ResponsesRequest) {
  if (text.includes("You plan a change")) return planText(text.includes("NEEDS-A-TEST") ? "WITH-A-TEST" : "Guess");
  if (text.includes("You judge a plan")) return text.includes("WITH-A-TEST") ? APPROVAL : rejection("NEEDS-A-TEST");
  return NO_FINDINGS;
}

function assertIndependent(requests: readonly (MessagesRequest | ResponsesRequest)[]) {
  const gates = requests.filter(({ lane }) => lane === "agent" || lane === "reviewer");
  assert.deepEqual(gates.map(({ text }) => /Harness gate "(.+?)"/.exec(text)?.[1]), [
    ...["plan", "plan-review", "plan", "plan-review"],
    ...["review-board", "review-board"],
  ]);
  for (const { text, body } of gates) {
    assert.ok(/TICKET-BODY[^]*ann.*\nA-COMMENT/.test(text) && !JSON.stringify(body).includes(PRIVATE));
  }
  for (const { text } of gates.slice(4)) assert.match(text, /\+export const b = 2;/);
  return gates;
}

Deno.test("claude: without the module, a run goes from its ticket through a revised plan and the board to a clean stop", async () => {
  using box = new Sandbox();
  await install(box, "claude");
  const repo = await project(box, CHOSEN);
  await using github = startGitHub(box, { issues: [ISSUE] });
  await github.connect(repo);
  const run = await runClaude(repo, {
    main: [
      bash("harness flow implement 7"),
      write(repo),
      ...gateRun("plan"),
      ...gateRun("plan-review"),
      "The plan was rejected, so I stop",
      ...gateRun("plan"),
      ...gateRun("plan-review"),
      write(repo),
      "Done",
      ...gateRun("review-board"),
      "Clean",
    ],
    agents: { "Harness gate": [gateAgent] },
  }, { prompt: "/harness:flow implement 7", args: ["--append-system-prompt", PRIVATE], module: false });

  assert.match(run.results[1], /cannot be edited yet/);
  assert.match(
    run.text,
    /Start one|harness flow NAME[^]*cannot end yet: the gate "plan"[^]*cannot end yet: the gate "review-board"/,
  );
  const gates = assertIndependent(run.requests) as MessagesRequest[];
  assert.match(gates.find(({ text }) => text.includes('run by "qa"'))!.body.model, /sonnet/);
  for (const { body } of gates) assert.deepEqual(body.tools!.filter(({ name }) => /Write|Edit|Bash/.test(name)), []);
  assert.deepEqual(await gateStates(repo), PASSED);
  assert.match(run.stdout, /"result":"Clean"/);
});

Deno.test("codex: the same run, inside its sandbox", async () => {
  using box = new Sandbox();
  await install(box, "codex");
  const repo = await project(box, CHOSEN);
  await using github = startGitHub(box, { issues: [ISSUE] });
  await github.connect(repo);
  const run = await runCodex(repo, {
    main: [
      shell("harness flow implement 7"),
      shell(`echo ${PRIVATE}; harness flow`),
      patch(),
      shell(prep("review-board")),
      "Clean",
    ],
    reviewer: gateAgent,
  }, { sandbox: "workspace-write" });

  assert.match(run.results[0], /"implement" is in force, for the ticket 7/);
  assert.match(run.results[0], /approved plan[^]*WITH-A-TEST/);
  assert.match(run.results.at(-1)!, /review-board\\" has passed/);
  assert.doesNotMatch(run.results.join("\n"), /read-only file|cannot (?:write|save)/i);
  for (const { body } of assertIndependent(run.requests)) assert.doesNotMatch(body.model, /sonnet/);
  assert.deepEqual(await gateStates(repo), PASSED);
  assert.equal(run.stdout.trim(), "Clean");
});

for (const host of ["claude", "codex"] as const) {
  Deno.test(`${host}: a gate that can never pass ends at the breaker, with the push still closed`, async () => {
    using box = new Sandbox();
    await install(box, host);
    const repo = await project(box, exitGates("{ skill: never, verify: 'echo STILL-WRONG; false', max_blocks: 3 }"));
    const remote = await repo.addRemote();
    const commit = "git switch -qc topic && echo 2 > src/a.ts && git commit -qam Two";
    const claim = (request: { text: string }) => `harness gate pass never ${tokenIn(request)}`;
    const session = (commands: (string | typeof claim | null)[]) => {
      const turns = <Call>(call: (command: string) => Call) =>
        commands.map((each) => (request: { text: string }) =>
          each === null ? "Done" : call(typeof each === "string" ? each : each(request))
        );
      return host === "claude" ? runClaude(repo, { main: turns(bash) }) : runCodex(repo, { main: turns(shell) });
    };

    const run = await session([commit, null, claim, null, claim, null, claim, null]);
    assert.equal(run.requests.length, 8);
    assert.match(run.text, /exit code 1:\nSTILL-WRONG/);
    assert.deepEqual(await gateStates(repo), { never: "breaker" });
    assert.match((await session(["git push origin topic"])).results[0], /push is held.*circuit breaker/);
    assert.equal(await repo.git("ls-remote", remote, "topic"), "");
  });
}

Deno.test("claude: a board of a background subagent and a Codex member lets the turn wait, then rejects", async () => {
  using box = new Sandbox();
  await install(box, "claude", "codex");
  const personas = `personas:
  qa: { agent: qa-reviewer, model: claude-haiku-4-5 }
  security: { agent: security-reviewer, reviewer: codex, model: gpt-5.4 }
`;
  const repo = await project(box, personas + exitGates("{ skill: board, personas: [qa, security] }"));
  await using codex = mockCodex(box, { reviewer: [NO_FINDINGS] });
  const stopped = Promise.withResolvers<void>();
  const slow = () =>
    stopped.promise.then(() => new Promise((resolve) => setTimeout(resolve, 1500))).then(() =>
      findings("high", "OFF-BY-ONE").replace("a.ts", "b.ts")
    );
  const run = await runClaude(repo, {
    main: [
      write(repo),
      bash(prep("board")),
      launch({ run_in_background: true }),
      () => (stopped.resolve(), "Waiting"),
      "Reported",
      bash("harness gate pause"),
    ],
    agents: { "Harness gate": [slow] },
  }, { module: false });
  assert.equal(codex.requests[0].body.model, "gpt-5.4");
  assert.match(run.requests.find(({ lane }) => lane === "agent")!.body.model, /haiku/);
  const woken = run.requests.filter(({ lane }) => lane === "main")[4];
  assert.ok(woken.text.includes("<task-notification>") && !woken.text.includes("cannot end yet"));
  assert.match(run.text, /qa: \[high\] src\/b.ts:1: OFF-BY-ONE/);
  assert.deepEqual(await gateStates(repo), { board: "rejected" });
});

Deno.test("codex: inside its sandbox, a read-only run reviews a pull request, takes its report and ends", async () => {
  using box = new Sandbox();
  await install(box, "codex");
  const repo = await project(box, `${CHOSEN}      - { skill: qa, agent: qa-reviewer }\n`);
  await using github = startGitHub(box, {
    pulls: [{ ...ISSUE, headRefName: "fix", diff: "+FROM-THE-PULL-REQUEST\n" }],
  });
  await github.connect(repo);
  const run = await runCodex(repo, {
    main: [
      shell("harness flow investigate"),
      shell("sed -i s/1/2/ src/a.ts"),
      shell("harness gate prep qa --pr 7 --brief"),
      "Done",
      shell("mkdir -p docs/research && echo Because > docs/research/2027-01-02-why.md"),
      (request) => shell(`harness gate pass report ${tokenIn(request)}`),
      shell("harness flow done"),
      "Clean",
    ],
    reviewer: [NO_FINDINGS],
  }, { sandbox: "workspace-write" });
  assert.match(run.results[1], /is read-only/);
  assert.match(run.requests.find(({ lane }) => lane === "reviewer")!.text, /FROM-THE-PULL-REQUEST/);
  assert.match(run.results.at(-1)!, /The run has ended/);
  assert.equal(run.stdout.trim(), "Clean");
});

Deno.test("codex: a reviewer that is out of quota frees the turn, and passes nothing", async () => {
  using box = new Sandbox();
  await install(box, "codex");
  const repo = await project(box, exitGates("{ skill: qa, agent: qa-reviewer }"));
  const run = await runCodex(repo, {
    main: [patch(), "Done"],
    reviewer: httpFailure(429, "usage_limit_reached"),
  }, { sandbox: "workspace-write" });
  assert.match(repo.read(".git/harness/log.jsonl"), /"could-not-run","name":"qa".*out of quota/);
  assert.equal(run.stdout.trim(), "Done");
  assert.deepEqual(await gateStates(repo), { qa: "open" });
});
