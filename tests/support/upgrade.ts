// What 0.1.0 stored, and what must still hold after an upgrade. A shallow clone lacks that commit, so its projects are
// also kept as a fixture. To record it again from the history: deno run -A tests/support/upgrade.ts
import assert from "assert";
import { githubToken } from "./fake_secrets.ts";
import { Agent, type AgentOptions, harness } from "./hooks.ts";
import { finding, found, PUSH, reviewFor, source } from "./review.ts";
import { PLUGIN_ROOT, Repo, Sandbox } from "./sandbox.ts";

export const OLD_COMMIT = "2ccb038";
const FIXTURE = `${PLUGIN_ROOT}/tests/fixtures/stored_by_0.1.0.json`;
const SANDBOX = "{{sandbox}}";

const LEAK = `const token = "${githubToken()}";\n`;
const COMMIT = "git add -A && git commit -m Change";
/** 0.1.0 accepted the last two entries of `deny`, though neither could match. */
const POLICY = `# Our rules
guard: { off: [cloud], rules: [{ id: no-deploy, command: make deploy }] }
permissions: { allow: [npm test], deny: [npm login, "Bash(npm publish:*)", "Read(.env)"] }
secrets: { allow_paths: ["fixtures/**"] }
checks: [{ name: count, run: echo ran >> "$HOME/runs", files: "*.ts", on: [commit, push] }]
`;
const WAITING = POLICY.replace("off: [cloud]", "off: [cloud, database]").replace("npm login", "npm login, npm logout");

export function hasHistory() {
  return new Deno.Command("git", { args: ["-C", PLUGIN_ROOT, "cat-file", "-e", `${OLD_COMMIT}^{commit}`] })
    .outputSync().success;
}

/** Unpacks the old commit at `$HOME/old`, and gives that path. */
export async function unpackOldRelease(box: Sandbox) {
  const root = `${box.home}/old`;
  const script = 'mkdir "$2" && git -C "$1" archive "$3" | tar -x -C "$2"';
  const { success, stderr } = await new Deno.Command("sh", {
    args: ["-c", script, "sh", PLUGIN_ROOT, root, OLD_COMMIT],
  })
    .output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return root;
}

/** Works in projects under `$HOME/projects` with the release at `root`, through its own test support. */
export async function useOldRelease(box: Sandbox, root: string, options: AgentOptions = {}) {
  const load = (name) => import(`file://${root}/tests/support/${name}.ts`);
  const [hooks, review, workflow] = await Promise.all(["hooks", "review", "workflow"].map(load));
  const user = async (repo, ...words) => assert.equal((await hooks.harness(repo, words)).code, 0, words.join(" "));
  async function project(name, policy) {
    const repo = await box.repo({ "src/a.ts": "export const a = 1;\n" }, `projects/${name}`);
    await hooks.adopt(repo, policy);
    return [repo, new hooks.Agent(repo, options)];
  }

  const [repo, agent] = await project("active", `${POLICY}review:\n`);
  await repo.addRemote();
  repo.write({ "token.js": LEAK });
  await user(repo, "override", hooks.overrideCode(await agent.bash(COMMIT)));
  // The fixture must hold no credential, even a fake one.
  Deno.removeSync(`${repo.root}/token.js`);
  await repo.git("prune");
  await repo.git("switch", "-qc", "topic");
  await repo.commit({ "src/b.ts": source("b", 20) });
  await review.reviewFor(agent, found(finding("src/b.ts")));
  const [{ id }] = JSON.parse((await hooks.harness(repo, ["review", "--json"])).stdout).findings;
  await user(repo, "review", "dismiss", id, "--reason", "Internal only");
  assert.equal((await agent.bash(PUSH)).verdict, "pass");
  assert.equal((await agent.bash("make deploy")).verdict, "deny");

  for (const [name, ...versions] of [["waiting", WAITING], ["broken", WAITING, "guard: [\n"]]) {
    const [repo, agent] = await project(name, POLICY);
    for (const version of versions) {
      repo.write({ "harness.yaml": version });
      await agent.prompt("Go on");
    }
  }

  const [flow] = await project("workflow", workflow.IMPLEMENT.replace("    default: true\n", ""));
  const worker = await workflow.Worker.on(flow, options);
  await worker.must("harness flow implement");
  await worker.approvePlan();
  assert.equal((await worker.write("src/a.ts", "export const a = 2;\n")).before.verdict, "pass");
  assert.match((await worker.stop()).text, /the gate "review-board"/);
}

/** Restores the fixture's projects as if 0.1.0 had left them an hour ago. */
export function restoreFixture(box: Sandbox) {
  const { recorded, files } = JSON.parse(Deno.readTextFileSync(FIXTURE));
  const shift = Date.now() - 3_600_000 - Date.parse(recorded);
  const moved = (time) => new Date(Date.parse(time) + shift).toISOString();
  for (const [name, content] of Object.entries(files) as [string, string | { base64: string } | null][]) {
    const path = `${box.home}/projects/${name}`;
    if (content === null) Deno.mkdirSync(path, { recursive: true });
    else if (typeof content === "object") Deno.writeFileSync(path, Uint8Array.fromBase64(content.base64));
    else Deno.writeTextFileSync(path, content.replaceAll(SANDBOX, box.dir).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, moved));
    // Hooks must take the compiled policy for newer than the file, as it was.
    if (name.endsWith("/harness.yaml")) Deno.utimeSync(path, new Date(moved(recorded)), new Date(moved(recorded)));
  }
}

async function recordFixture() {
  using box = new Sandbox();
  await useOldRelease(box, await unpackOldRelease(box));
  const files = {};
  function add(name) {
    const path = `${box.home}/projects/${name}`;
    if (Deno.statSync(path).isDirectory) {
      files[name] = null;
      for (const entry of Array.from(Deno.readDirSync(path), ({ name }) => name).sort()) {
        if (!/\.sample$|^(?:description|exclude)$/.test(entry)) add(name ? `${name}/${entry}` : entry);
      }
    } else if (/\/objects\/|\/index$/.test(name)) {
      files[name] = { base64: Deno.readFileSync(path).toBase64() };
    } else {
      files[name] = Deno.readTextFileSync(path).replaceAll(box.dir, SANDBOX);
    }
  }
  add("");
  Deno.writeTextFileSync(FIXTURE, `${JSON.stringify({ recorded: new Date(), files }, null, 1)}\n`);
}

async function assertVerdicts(agent: Agent, expected: Record<string, string>) {
  for (const [command, verdict] of Object.entries(expected)) {
    const answer = await agent.bash(command);
    assert.equal(answer.verdict, verdict, `${command}: ${answer.text}`);
  }
}

const TRUSTED = { "terraform destroy": "pass", "make deploy": "deny", "npm login": "deny", "npm publish": "deny" };

/** Each takes the projects as 0.1.0 left them, and nobody runs `harness trust`. */
export const AFTER_UPGRADE: Record<string, (open: (project: string) => [Repo, Agent]) => Promise<void>> = {
  async "the trusted policy holds, and its entry that can never match is reported"(open) {
    const [repo, agent] = open("active");
    await assertVerdicts(agent, TRUSTED);
    const { policy } = JSON.parse((await harness(repo, ["status", "--json"])).stdout);
    assert.equal(policy.status, "active");
    assert.match((await agent.start()).text, /in force.*\n.*harness\.yaml:3: .*Read\(\.env\)/);
  },

  async "the log still reads"(open) {
    const { stdout } = await harness(open("active")[0], ["log", "--json"]);
    for (const entry of [/no-deploy/, /Internal only/, /"trusted"/]) assert.match(stdout, entry);
  },

  async "the dismissed finding blocks no push, and the check runs again"(open) {
    const [repo, agent] = open("active");
    Deno.writeTextFileSync(`${repo.box.home}/runs`, "");
    await assertVerdicts(agent, { [PUSH]: "pass" });
    assert.equal(Deno.readTextFileSync(`${repo.box.home}/runs`), "ran\n", "a pass from 0.1.0 must not be reused");
    await repo.commit({ "src/b.ts": `moved();\n${source("b", 20)}` });
    await reviewFor(agent, found(finding("src/b.ts", { line: 2, problem: "No login is required" })));
    await assertVerdicts(agent, { [PUSH]: "pass" });
  },

  async "the accepted secret passes, and no other"(open) {
    const [repo, agent] = open("active");
    repo.write({ "token.js": LEAK });
    await assertVerdicts(agent, { [COMMIT]: "pass" });
    repo.write({ "token.js": `const token = "${githubToken(2)}";\n` });
    assert.match((await agent.bash(COMMIT)).text, /rule secrets\./);
  },

  async "under a waiting or a broken file, the trusted policy holds with the newer restrictions"(open) {
    for (const name of ["waiting", "broken"]) {
      const [repo, agent] = open(name);
      await assertVerdicts(agent, { ...TRUSTED, "npm logout": "deny" });
      assert.match((await agent.bash("psql -c 'drop database a'")).text, /rule database\./);
      repo.write({ "fixtures/token.js": LEAK, "src/c.ts": name });
      Deno.writeTextFileSync(`${repo.box.home}/runs`, "");
      await assertVerdicts(agent, { [COMMIT]: "pass" });
      assert.equal(Deno.readTextFileSync(`${repo.box.home}/runs`), "ran\n");
      repo.write({ "harness.yaml": POLICY });
      assert.equal(JSON.parse((await harness(repo, ["status", "--json"])).stdout).policy.status, "active");
    }
  },

  async "a new work tree starts from the clone's trust"(open) {
    await open("waiting")[0].git("worktree", "add", "-q", "../tree");
    const [tree, agent] = open("tree");
    await assertVerdicts(agent, TRUSTED);
    assert.equal(JSON.parse((await harness(tree, ["status", "--json"])).stdout).policy.status, "active");
  },

  async "the workflow goes on from where it was"(open) {
    const [repo, agent] = open("workflow");
    await agent.start("resume");
    await agent.prompt("Go on");
    const { workflow, gates } = JSON.parse((await harness(repo, ["status", "--json"])).stdout).workflow;
    assert.deepEqual([workflow, ...gates.map(({ state }) => state === "passed")], ["implement", true, true, false]);
    assert.equal((await agent.edit("src/a.ts")).verdict, "pass");
    assert.match((await agent.stop()).text, /review-board/);
  },
};

export function projectsIn(box: Sandbox, options: AgentOptions = {}) {
  return (project: string): [Repo, Agent] => {
    const repo = new Repo(box, `${box.home}/projects/${project}`);
    return [repo, new Agent(repo, options)];
  };
}

if (import.meta.main) await recordFixture();
