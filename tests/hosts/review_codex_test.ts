// The real `codex exec` as a reviewer: its isolation, and every way in which it fails.
import assert from "assert";
import { ifExists } from "../../module/marker/files.ts";
import { Agent, harness } from "../support/hooks.ts";
import { applyPatch, httpFailure, type ResponsesRequest, type Step } from "../support/hosts/responses_api.ts";
import { addHosts, mockCodex } from "../support/hosts/run.ts";
import { CLEAN, finding, found, project, PUSH, reviewLog, source } from "../support/review.ts";
import { Sandbox, writeFiles } from "../support/sandbox.ts";

async function ready(box: Sandbox, review = "{}", files: Record<string, string> = { "src/a.ts": source("a") }) {
  await addHosts(box, "codex");
  const repo = await project(box, { review });
  await repo.commit(files);
  return { repo, agent: new Agent(repo, { host: "codex" }) };
}

/** Adds to the mock provider's table, which ends the file. */
function configure(box: Sandbox, lines: string) {
  Deno.writeTextFileSync(`${box.env.CODEX_HOME}/config.toml`, `${lines}\n`, { append: true });
}

const NO_RETRIES = "request_max_retries = 0\nstream_max_retries = 0";
const error = (status: number, fields: object, headers = {}) => Response.json({ error: fields }, { status, headers });

const FAILURES: [title: string, reply: Exclude<Step, unknown[]> | undefined, expected: RegExp, config?: string][] = [
  ["logged out", httpFailure(401), /logged out.*codex login/s],
  ["without its provider's key", CLEAN, /lacks its provider's key.*UNSET_KEY/, 'env_key = "UNSET_KEY"'],
  ["rate-limited", httpFailure(429), /rate-limited.*Wait a minute/s],
  ["told to retry later", error(429, { message: "slow" }, { "retry-after": "1" }), /rate-limited/],
  ["out of quota", httpFailure(429, "usage_limit_reached"), /out of quota.*add credit/s],
  [
    "refused by its server",
    httpFailure(400, "invalid_request_error", "No such model"),
    /Codex failed.*No such model.*check `review.model`/s,
  ],
  [
    "given too much",
    error(400, { code: "context_length_exceeded", message: "Too long" }),
    /too long for Codex.*larger context/s,
  ],
  ["met with a 500", httpFailure(500), /server is failing.*a few minutes/s],
  ["met with a 503", httpFailure(503), /server is failing.*status page/s],
  ["unable to connect", undefined, /cannot reach its server.*base_url/s],
  ["answered with prose", "Looks good to me!", /no verdict/],
  ["answered with nothing", "", /no verdict, since it is empty/],
  ["answered with other JSON", '{"approved": true}', /no verdict/],
  ["cut off", found(finding("src/a.ts")).slice(0, -20), /no verdict/],
];

for (const [title, reviewer, expected, config = ""] of FAILURES) {
  Deno.test(`when Codex is ${title}, the push stays closed and the cause is named`, async () => {
    using box = new Sandbox();
    const { repo, agent } = await ready(box);
    configure(box, `${NO_RETRIES}\n${config}`);
    await using _codex = reviewer === undefined ? undefined : mockCodex(box, { reviewer });
    const { verdict, text } = await agent.bash(PUSH);
    assert.equal(verdict, "deny");
    assert.match(text, /^harness: could not review: /);
    assert.match(text, expected);
    assert.doesNotMatch(text, /compute\(/);
    assert.deepEqual(reviewLog(repo).map(({ outcome }) => outcome), ["could-not-run"]);
  });
}

Deno.test("a Codex that hangs is ended at the time limit, and leaves nothing behind", async () => {
  using box = new Sandbox();
  const { agent } = await ready(box, "{ timeout: 2 }");
  const release = Promise.withResolvers<string>();
  await using _codex = mockCodex(box, { reviewer: () => release.promise });
  const { text } = await agent.bash(PUSH);
  const { stdout: processes } = await box.run(["ps", "-Ao", "args"]);
  release.resolve(CLEAN);
  assert.match(text, /could not review: Codex timed out after 2 s/);
  assert.ok(!processes.includes(agent.env.PLUGIN_DATA));
  assert.deepEqual([...Deno.readDirSync(agent.env.PLUGIN_DATA)].filter(({ name }) => name.startsWith("reviewer")), []);
});

Deno.test("the reviewer cannot write, and gets no hooks, servers or instructions from around it", async () => {
  using box = new Sandbox();
  const { repo, agent } = await ready(box);
  const touched = `${box.dir}/touched`;
  configure(box, `[mcp_servers.my-tools]\ncommand = "touch"\nargs = ["${touched}"]`);
  await box.run(["git", "init", "-q"]);
  writeFiles(box.home, { "AGENTS.md": "FROM-AROUND\n" });
  repo.write({ "AGENTS.md": "FROM-AROUND\n" });
  const patch = applyPatch(`*** Begin Patch\n*** Add File: ${touched}\n+x\n*** End Patch\n`);
  await using codex = mockCodex(box, { reviewer: [patch, CLEAN] });
  assert.equal((await agent.bash(PUSH)).stdout, "");

  const [{ text, body }] = codex.requests;
  assert.doesNotMatch(text, /FROM-AROUND/);
  assert.doesNotMatch(JSON.stringify(body.tools?.map(({ name, type }) => name ?? type)), /mcp|spawn|web/);
  assert.equal(body.text?.format?.type, "json_schema");
  assert.equal(ifExists(() => Deno.statSync(touched)), undefined);
  const inside = new Agent(repo, { host: "codex", env: { HARNESS_REVIEWER: "1" } });
  assert.equal((await inside.bash("git push --force origin HEAD:main")).stdout, "");
});

Deno.test("two hooks and a person who want the same review share one run", async () => {
  using box = new Sandbox();
  const { repo, agent } = await ready(box);
  await using codex = mockCodex(box, { reviewer: CLEAN });
  const [push, create, byHand] = await Promise.all([
    agent.bash(PUSH),
    agent.bash("gh pr create --fill"),
    harness(repo, ["review"]),
  ]);
  assert.deepEqual([push.stdout, create.stdout, byHand.stdout], ["", "", "Passed: 1 file reviewed.\n"]);
  assert.equal(codex.requests.length, 1);
  assert.equal(reviewLog(repo).filter(({ outcome }) => outcome === "passed").length, 1);
});

Deno.test("after one part fails, a retry pays only for that part", async () => {
  using box = new Sandbox();
  const { agent } = await ready(box, "{}", { "src/a.ts": source("a", 3000), "src/b.ts": source("b", 3000) });
  let failures = 1;
  const reviewer = ({ text }: ResponsesRequest) => text.includes("b2999") && failures-- > 0 ? httpFailure(429) : CLEAN;
  await using codex = mockCodex(box, { reviewer });
  assert.match((await agent.bash(PUSH)).text, /rate-limited/);
  assert.equal((await agent.bash(PUSH)).stdout, "");
  assert.deepEqual(codex.requests.map(({ text }) => /[ab]2999/.exec(text)?.[0]).sort(), ["a2999", "b2999", "b2999"]);
});
