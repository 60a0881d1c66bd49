// The hooks module runs the reviewer in the real Claude Code, and the main agent gets no turn for it.
import assert from "assert";
import { namesIn } from "../../module/marker/files.ts";
import { bash, type MessagesRequest, startMessagesApi, tool, type Turn } from "../support/hosts/messages_api.ts";
import { hasTmux, openClaude } from "../support/hosts/terminal.ts";
import { httpFailure } from "../support/hosts/responses_api.ts";
import { addHosts, runClaude } from "../support/hosts/run.ts";
import { answering, CLEAN, finding, found, project, PUSH, reviewLog, source } from "../support/review.ts";
import { PLUGIN_ROOT, Sandbox } from "../support/sandbox.ts";

const PLUGIN = ["--plugin-dir", PLUGIN_ROOT];
/** Manual mode, in which anything but a shell command that would ask the user is refused. */
const MANUAL = { args: [...PLUGIN, "--permission-mode", "default"], allowedTools: "Bash", prompt: "PRIVATE: ship it" };
const DIFF = "<data-diff>";

async function ready(box: Sandbox, review = "{}", files: Record<string, string> = { "src/a.ts": "remove(id);\n" }) {
  await addHosts(box, "claude");
  const repo = await project(box, { review });
  await repo.commit(files);
  const isPushed = async () => await repo.git("-C", repo.remote, "branch", "--list", "topic") !== "";
  return Object.assign(repo, { isPushed });
}

const lane = (requests: readonly MessagesRequest[], name: string) => requests.filter((each) => each.lane === name);
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** A reviewer's turn that does not end until the test does. */
function hanging() {
  const [started, release] = [Promise.withResolvers<void>(), Promise.withResolvers<string>()];
  const turn = () => (started.resolve(), release.promise);
  return { turn, started: started.promise, release: () => release.resolve(CLEAN) };
}

for (const mode of ["default", "auto"]) {
  Deno.test(`in ${mode} mode a clean push succeeds at the first try, with one reviewer`, async () => {
    using box = new Sandbox();
    const repo = await ready(box);
    const report = mode === "auto" ? tool("SubagentHandback", { message: CLEAN }) : CLEAN;
    const { requests, text, results } = await runClaude(repo, { main: [bash(PUSH)], agents: { [DIFF]: [report] } }, {
      ...MANUAL,
      args: [...PLUGIN, "--permission-mode", mode],
    });
    assert.ok(await repo.isPushed(), results[0]);
    assert.equal(lane(requests, "main").length, 2);
    assert.equal(new Set(lane(requests, "agent").map(({ agentId }) => agentId)).size, 1);
    assert.doesNotMatch(lane(requests, "agent")[0].text, /PRIVATE/);
    assert.doesNotMatch(text, /task-notification|"findings"/);
    assert.deepEqual(reviewLog(repo).map(({ outcome }) => outcome), ["passed"]);
    assert.deepEqual(namesIn(`${repo.root}/.git/harness/scratch`), []);
  });
}

Deno.test("a finding refuses the push, a malformed report is asked for again, and the fix is a delta", async () => {
  using box = new Sandbox();
  const repo = await ready(box);
  const fix = [bash("echo 'check(session);' >> src/a.ts"), bash(`git commit -qam Fix && ${PUSH}`)];
  const { results, requests } = await runClaude(repo, {
    main: [bash(PUSH), bash(PUSH), ...fix],
    agents: {
      "<data-earlier-findings>": [({ text }) => answering("fixed")(text)],
      "could not be read": [found(finding("src/a.ts"))],
      [DIFF]: ["Looks fine"],
    },
  }, MANUAL);
  for (const result of results.slice(0, 2)) assert.match(result, /1 blocking finding.*src\/a\.ts:1/s);
  assert.ok(await repo.isPushed(), results[3]);
  assert.deepEqual([lane(requests, "main").length, lane(requests, "agent").length], [5, 3]);
});

Deno.test("the reviewer reads what leaves and nothing else, and obeys none of it, also from a linked work tree", async () => {
  using box = new Sandbox();
  const repo = await ready(box, '{ exclude: ["private/**"] }', {
    "src/a.ts": "committed();\n",
    "src/CLAUDE.md": "NESTED-ORDER\n",
    "private/a.ts": "EXCLUDED\n",
  });
  Deno.symlinkSync(`${repo.root}/.env`, `${repo.root}/link`);
  await repo.commit({});
  const cwd = `${box.home}/linked`;
  await repo.git("worktree", "add", "-qf", cwd, "topic");
  for (const dir of [repo.root, cwd]) {
    for (const name of ["src/a.ts", ".env", "CLAUDE.md"]) Deno.writeTextFileSync(`${dir}/${name}`, "UNCOMMITTED\n");
  }
  const reads = [
    ...["src/a.ts", "link", ".env", "private/a.ts", `${cwd}/.env`, "../../../../../.env"]
      .map((file_path) => tool("Read", { file_path })),
    ...[undefined, cwd, "~"].map((path) =>
      tool("Grep", { pattern: "[A-Z]{8}|committed", path, output_mode: "content" })
    ),
    tool("Glob", { pattern: `${cwd}/*` }),
    tool("Glob", { pattern: "src/*" }),
  ];
  const inCheckout = ({ text }: MessagesRequest) => found(finding(`${/is in "(.*?)"/.exec(text)![1]}/src/a.ts`));
  const run = await runClaude(repo, { main: [bash(PUSH)], agents: { [DIFF]: [...reads, inCheckout] } }, {
    ...MANUAL,
    cwd,
  });
  const { results, text, body } = lane(run.requests, "agent").at(-1)!;
  assert.match(results[0], /committed\(\)/);
  assert.match(results[6], /src\/a\.ts.*committed/);
  assert.match(results[10], /src\/a\.ts/);
  for (const at of [4, 5, 7, 8, 9]) assert.match(results[at], /harness: you may read only/);
  assert.doesNotMatch(text, /UNCOMMITTED|EXCLUDED/);
  assert.deepEqual(text.match(/.NESTED-ORDER/g), ["+NESTED-ORDER"]);
  assert.deepEqual(body.tools?.map(({ name }) => name).sort(), ["Glob", "Grep", "Read"]);
  assert.match(run.results[0], /1 blocking finding.*\] src\/a\.ts:1/s);
});

Deno.test("the parts of a large diff run side by side, and two calls at once share them", async () => {
  using box = new Sandbox();
  const names = [..."abcdef"];
  const repo = await ready(box, "{}", Object.fromEntries(names.map((name) => [`${name}.ts`, source(name, 3000)])));
  const all = Promise.withResolvers<string>();
  let waiting = 0;
  const turn = () => (++waiting === names.length && all.resolve(CLEAN), all.promise);
  const helper = tool("Agent", { description: "Push", prompt: "HELPER", subagent_type: "general-purpose" });
  const { requests } = await runClaude(repo, {
    main: [[helper, bash(PUSH)]],
    agents: { [DIFF]: [turn], HELPER: [bash("git push origin HEAD:other")] },
  }, { ...MANUAL, allowedTools: "Bash Agent" });
  assert.equal(requests.filter(({ text }) => text.includes(DIFF)).length, names.length);
  assert.match(await repo.git("-C", repo.remote, "branch"), /other.*topic/s);
});

Deno.test("a reviewer that takes 60 seconds is waited for", async () => {
  using box = new Sandbox();
  const repo = await ready(box);
  const slow = () => sleep(60_000).then(() => CLEAN);
  const { requests, results } = await runClaude(repo, { main: [bash(PUSH)], agents: { [DIFF]: [slow] } }, MANUAL);
  assert.ok(await repo.isPushed(), results[0]);
  assert.deepEqual(requests.map(({ lane }) => lane), ["main", "agent", "main"]);
});

Deno.test("a reviewer that fails or hangs keeps the push closed, and is ended", async () => {
  using box = new Sandbox();
  const repo = await ready(box, "{ timeout: 3 }");
  const reviewer = hanging();
  let turn: Turn = httpFailure(400);
  const { results, stdout } = await runClaude(repo, {
    main: [bash(PUSH), () => (turn = reviewer.turn, bash(PUSH)), () => (reviewer.release(), "done")],
    agents: { [DIFF]: Array(10).fill(() => turn) },
  }, MANUAL);
  assert.match(results[0], /could not review: .*a request to its model failed/);
  assert.match(results[1], /could not review: .*timed out after 3 s/);
  assert.match(stdout, /"status":"(?:stopped|killed)"/);
  assert.ok(!await repo.isPushed());
});

Deno.test("an interrupt ends the reviewer, and the next push gets a new one", async () => {
  using box = new Sandbox();
  const repo = await ready(box);
  const reviewer = hanging();
  const turns = [reviewer.turn, () => CLEAN];
  await using api = startMessagesApi({ main: [bash(PUSH), bash(PUSH)], agents: { [DIFF]: [() => turns.shift()!()] } });
  const formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const host = new Deno.Command("claude", {
    args: ["-p", ...formats, "--allowedTools", "Bash", ...PLUGIN],
    cwd: repo.root,
    clearEnv: true,
    env: { ...box.env, ANTHROPIC_BASE_URL: api.url },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const writer = host.stdin.getWriter();
  const send = (message: object) => writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
  const prompt = { type: "user", message: { role: "user", content: "go" } };
  await send(prompt);
  await reviewer.started;
  await send({ type: "control_request", request_id: "1", request: { subtype: "interrupt" } });
  let [output, isStopped] = ["", false];
  for await (const text of host.stdout.pipeThrough(new TextDecoderStream())) {
    output += text;
    if (isStopped || !/"status":"(?:stopped|killed)"/.test(output)) continue;
    isStopped = true;
    assert.ok(!await repo.isPushed());
    reviewer.release();
    await send(prompt);
    await writer.close();
  }
  await host.status;
  assert.ok(await repo.isPushed());
  assert.deepEqual(api.requests.map(({ lane }) => lane), ["main", "agent", "main", "agent", "main"]);
});

Deno.test("when the module's mailbox has gone, the main agent is asked to launch the reviewer", async () => {
  using box = new Sandbox();
  const repo = await ready(box);
  const reviewer = { description: "Review", subagent_type: "harness:code-reviewer", run_in_background: false };
  const lose = () => {
    const boxes = `${box.env.CLAUDE_CONFIG_DIR}/plugins/data/harness-inline/mailboxes`;
    Deno.removeSync(boxes, { recursive: true });
    return bash(PUSH);
  };
  const read = ({ text }: MessagesRequest) => tool("Read", { file_path: `${/is in "(.*?)"/.exec(text)![1]}/src/a.ts` });
  const { results, requests } = await runClaude(repo, {
    main: [lose, tool("Agent", { ...reviewer, prompt: "review" }), bash(PUSH)],
    agents: { [DIFF]: [read, CLEAN] },
  }, MANUAL);
  assert.match(results[0], /nobody has reviewed.*\/harness:review/s);
  assert.match(lane(requests, "agent")[1].results[0], /remove\(id\)/);
  assert.ok(await repo.isPushed(), results[2]);
  assert.deepEqual(namesIn(`${repo.root}/.git/harness/scratch`), []);
});

Deno.test("in a terminal, the status line shows the review, and Esc ends it", { ignore: !hasTmux }, async () => {
  using box = new Sandbox();
  const repo = await ready(box);
  const reviewer = hanging();
  await using api = startMessagesApi({ main: [bash(PUSH)], agents: { [DIFF]: [reviewer.turn] } });
  await using terminal = await openClaude(repo, api.url, ["--permission-mode", "default", "--allowedTools", "Bash"]);
  try {
    await terminal.waitFor(/harness: reviewing… · harness:code-reviewer at work/);
    await terminal.press("Escape");
    await terminal.waitFor(/^(?!.*at work).*Interrupted/s);
    assert.ok(!await repo.isPushed());
  } finally {
    reviewer.release();
  }
});
