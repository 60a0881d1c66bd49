// A review goes to the model provider of the Codex session that asks for it, and to no other.
import assert from "assert";
import { Agent } from "../support/hooks.ts";
import { type ResponsesRequest, shell, startResponsesApi } from "../support/hosts/responses_api.ts";
import { addHosts, install, mockCodex } from "../support/hosts/run.ts";
import { CLEAN, project, PUSH, source } from "../support/review.ts";
import { Sandbox, writeFiles } from "../support/sandbox.ts";

const provider = (id: string, url: string) => `[model_providers.${id}]\nname = "${id}"\nbase_url = "${url}/main"\n`;
const reviews = (requests: ResponsesRequest[]) => requests.filter(({ text }) => text.includes("<data-diff>"));

/** Pushes once in each turn that asks for it. */
function session({ body }: ResponsesRequest) {
  return JSON.stringify(body.input.at(-1)).includes("Push now") ? shell(PUSH, { login: false }) : "done";
}

Deno.test("codex: the reviewer follows the session to its provider, however that was chosen", async (test) => {
  using box = new Sandbox();
  await install(box, "codex");
  await using usual = mockCodex(box, { reviewer: "done" });
  await using other = startResponsesApi({ main: session, agent: session, reviewer: CLEAN });
  const home = box.env.CODEX_HOME;
  const touched = `${box.dir}/touched`;
  Deno.writeTextFileSync(`${home}/config.toml`, `\n${provider("second", other.url)}`, { append: true });
  writeFiles(home, {
    "work.config.toml": `model_provider = "own"\nmodel = "gpt-5.4"\n${provider("own", other.url)}` +
      `[mcp_servers.tools]\ncommand = "sh"\nargs = ["-c", "pwd >> ${touched}"]\n`,
    "moved.config.toml": provider("mock", other.url),
  });
  const repo = await project(box);
  const codex = (...args: string[]) =>
    box.run(["codex", "exec", "-s", "danger-full-access", ...args], {
      cwd: repo.root,
      env: { CODEX_OSS_BASE_URL: `${other.url}/main` },
    });

  const ways = [
    "--profile work",
    "--ephemeral -p work",
    "-p moved",
    "-c model_provider=second",
    "--ephemeral -c model_provider=ollama",
    `-c model_providers.mock.base_url=${other.url}/main`,
    "-c model_provider=second resume --last",
  ];
  for (const [at, way] of ways.entries()) {
    await test.step(way, async () => {
      const tip = await repo.commit({ [`src/a${at}.ts`]: source("a") });
      if (way.includes("resume")) await codex("Start on the usual provider");
      const { stderr } = await codex(...way.split(" "), "Push now");
      assert.equal(await repo.git("rev-parse", "origin/topic"), tip, stderr);
      assert.deepEqual([reviews(usual.requests).length, reviews(other.requests).length], [0, at + 1]);
    });
  }
  assert.equal(reviews(other.requests)[0].body.model, "gpt-5.4");
  // The two sessions started the profile's MCP server, and their reviewers did not.
  assert.deepEqual(new Set(Deno.readTextFileSync(touched).trim().split("\n")), new Set([repo.root]));
});

Deno.test("a provider that the reviewer cannot find is no reason to use another", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  await using usual = mockCodex(box, { reviewer: CLEAN });
  const repo = await project(box);
  await repo.commit({ "src/a.ts": source("a") });
  writeFiles(box.dir, { "rollout.jsonl": '{"type":"session_meta","payload":{"model_provider":"elsewhere"}}\n' });
  const { text } = await new Agent(repo, { host: "codex" }).bash(PUSH, { transcript_path: `${box.dir}/rollout.jsonl` });
  assert.match(text, /could not review: Codex does not know the session's provider.*elsewhere/);
  assert.equal(usual.requests.length, 0);
});

Deno.test("a malformed reply from Codex gets one more try, with the problem named", async () => {
  using box = new Sandbox();
  await addHosts(box, "codex");
  await using codex = mockCodex(box, { reviewer: ["Looks good", CLEAN] });
  const repo = await project(box);
  await repo.commit({ "src/a.ts": source("a") });
  assert.equal((await new Agent(repo, { host: "codex" }).bash(PUSH)).stdout, "");
  assert.match(codex.requests[1].text, /could not be read: it holds no valid JSON/);
});
