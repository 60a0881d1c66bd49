// What a pull may bring without trust, and what is stored of a trusted policy.
import assert from "assert";
import { parsePolicy } from "../module/engine/policy.ts";
import { githubToken } from "./support/fake_secrets.ts";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { cloneHarness } from "./support/hosts/release.ts";
import { Sandbox, writeFiles } from "./support/sandbox.ts";

const COMMIT = "git add -A && git commit -m Change";
const STATE = ".git/harness/kept/policy/main.json";
const flow = (gate = "", more = "") => `workflows: { w: { gates: [{ skill: a }, ${gate}] } }\n${more}`;

async function stateOf(repo) {
  return JSON.parse((await harness(repo, ["status", "--json"])).stdout).policy;
}

Deno.test("a pulled list of only negations waits for trust, and then exempts nothing", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "version: 1\n");
  await repo.commit({ "harness.yaml": 'secrets: { allow_paths: ["!docs/**"] }\n' });
  repo.write({ "src/a.js": `const token = "${githubToken()}";\n` });
  const refused = await new Agent(repo).bash(COMMIT);
  assert.match(refused.text, /rule secrets\./);
  assert.match(refused.notice, /harness trust[^]*!docs/);
  assert.match((await harness(repo, ["trust"])).stdout, /!docs\/\*\*/);
  assert.match((await new Agent(repo).bash(COMMIT)).text, /rule secrets\./);
});

Deno.test("a check whose files are only negations runs for all other files", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, 'checks: [{ name: never, run: "false", files: "!docs/**" }]\n');
  repo.write({ "docs/a.md": "a" });
  assert.equal((await new Agent(repo).bash(COMMIT)).verdict, "pass");
  repo.write({ ".config/a.ts": "a" });
  assert.match((await new Agent(repo).bash(COMMIT)).text, /never/);
});

Deno.test("a pull that does more than tighten waits, and `harness trust` says what it does", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, flow());
  for (
    const [policy, told] of [
      [flow("", "review: { reviewer: codex }"), /changes the reviewer to codex/],
      [flow("", 'review: { exclude: ["src/**"] }'), /leaves "src\/\*\*" out of the review/],
      [flow("", "review: { block_at: critical }"), /blocks only at critical/],
      [flow("{ skill: b, output: src/a.ts }"), /lets the agent write "src\/a.ts"/],
      [flow("{ skill: b, agent: p }", "personas: { p: { agent: qa-reviewer, reviewer: codex } }"), /codex/],
      ["workflows: { w: { gates: [{ skill: a }] }, x: { gates: [{ skill: b, output: a.md }] } }", /write "a.md"/],
    ]
  ) {
    await repo.commit({ "harness.yaml": policy });
    assert.match((await new Agent(repo).bash("ls")).notice, told);
    assert.equal((await stateOf(repo)).status, "waiting");
  }
  assert.match((await harness(repo, ["trust"])).stdout, /- lets the agent write "a.md" as workflows.x.gates.b.output/);
  await adopt(repo, flow());
  await repo.commit({ "harness.yaml": flow("{ skill: b }", "review: { block_at: low }") });
  assert.equal((await stateOf(repo)).status, "active");
});

Deno.test("a release with a new key compiles the trusted text again, with no new trust", async () => {
  using box = new Sandbox();
  const policies = { active: "", waiting: "permissions: { allow: [ls] }\n", broken: "guard: [\n" };
  const repos = {};
  for (const [status, more] of Object.entries(policies)) {
    const repo = repos[status] = await box.repo(undefined, status);
    await adopt(repo, "guard: { off: [cloud] }\n");
    repo.write({ "harness.yaml": repo.read("harness.yaml") + more });
    assert.equal((await stateOf(repo)).status, status);
  }
  const next = await cloneHarness(box);
  const keys = "module/gates/guard/keys.ts";
  next.write({ [keys]: next.read(keys).replace("const guard = mapping({", "$& added: v.optional(v.number(), 7),") });
  assert.equal((await box.run(["deno", "task", "-q", "generate"], { cwd: next.root })).code, 0);
  for (const [status, repo] of Object.entries(repos)) {
    assert.equal((await new Agent(repo, { pluginRoot: next.root }).bash("terraform destroy")).verdict, "pass");
    const { data } = JSON.parse(repo.read(STATE));
    assert.deepEqual([data.status, data.policy.guard.added], [status, 7]);
  }
});

Deno.test("a trusted text that this release cannot read keeps its other keys, and a commit asks", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "permissions: { deny: [make] }\n#retired: 1\n");
  repo.write({ "harness.yaml": repo.read("harness.yaml").replace("#", "") });
  repo.write({ [STATE]: repo.read(STATE).replaceAll("#retired", "retired").replace('"release":"', "$&older") });
  const agent = new Agent(repo);
  assert.equal((await agent.bash("make")).verdict, "deny");
  assert.match((await agent.bash(COMMIT)).text, /rule policy\.untrusted[^]*retired: unknown key/);
});

/** A copy of the plugin whose hooks fail if they load a schema or the YAML parser. */
async function withoutSchemas(box) {
  const copy = await cloneHarness(box);
  const paths = (await copy.git("grep", "-lE", 'from "(valibot|yaml|picomatch)"', "module")).split("\n");
  assert.ok(paths.includes("module/gates/guard/keys.ts"));
  for (const path of paths) copy.write({ [path]: `${copy.read(path)}\nthrow new Error("loaded ${path}");\n` });
  return copy;
}

Deno.test("hooks load no schema while there is no policy, or it has not changed", async () => {
  using box = new Sandbox();
  const pluginRoot = (await withoutSchemas(box)).root;
  const repo = await box.repo();
  for (const policy of [undefined, "permissions: { deny: [make] }\ncontext: README.md\n"]) {
    if (policy) await adopt(repo, policy);
    const agent = new Agent(repo, { pluginRoot });
    repo.write({ "a.ts": "1" });
    for (const answer of [agent.start(), agent.prompt("Go"), agent.bash("ls"), agent.edit("a"), agent.bash(COMMIT)]) {
      const { verdict, notice } = await answer;
      assert.deepEqual([verdict, notice], ["pass", ""]);
    }
  }
  repo.write({ "harness.yaml": "version: 1\n" });
  assert.match((await new Agent(repo, { pluginRoot }).bash("ls")).text, /loaded module/);
});

Deno.test("an organisation's policy holds as text or as 0.1.0 compiled it, and is compiled once", async () => {
  using box = new Sandbox();
  const text = 'permissions: { deny: [make] }\nsecrets: { allow_paths: "*.pem" }\n';
  const { workflows: _lacking, ...compiled } = parsePolicy(text).policy;
  writeFiles(box.home, { "organisation.yaml": text, "organisation.json": JSON.stringify(compiled, null, 2) });
  const repo = await box.repo();
  await adopt(repo, "guard: { off: [cloud] }\npermissions: { deny: [cmake] }\n");
  const [plugin, bare] = [await cloneHarness(box, "managed"), await withoutSchemas(box)];
  for (const name of ["organisation.yaml", "organisation.json"]) {
    for (const copy of [plugin, bare]) {
      copy.write({
        [`hooks/${name}`]: Deno.readTextFileSync(`${box.home}/${name}`),
        "hooks/installed.sh": `harness_org_policy="$harness_root/hooks/${name}"\n`,
      });
      const agent = new Agent(repo, { pluginRoot: copy.root });
      for (const command of ["make", "cmake"]) assert.match((await agent.bash(command)).text, /permissions\.deny/);
      assert.match((await agent.bash("terraform destroy")).text, /rule cloud/);
    }
  }
});
