// Entry gates and read-only workflows.
import assert from "assert";
import { harness, overrideCode } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";
import { IMPLEMENT, planText, project, tokenIn, Worker } from "./support/workflow.ts";

const REPORT = "docs/research/2027-01-02-why.md";

for (const host of ["claude", "codex"] as const) {
  Deno.test(`${host}: an edit before the entry gates pass is refused, whichever tool makes it`, async () => {
    using box = new Sandbox();
    const agent = await Worker.on(await project(box, IMPLEMENT, { ".gitignore": "*.log\nbuild/\n" }), { host });
    assert.match(
      (await agent.edit("src/a.ts")).text,
      new RegExp(`src/a.ts cannot be edited yet.*"plan".*\\n.*${host === "codex" ? "\\$" : "/"}harness:gate-run plan`),
    );
    const refused = [
      "sed -i s/1/2/ src/a.ts",
      "cd src && echo x > b.ts",
      "cat <<'EOF' | tee README.md\nx\nEOF",
      "sed -i s/1/2/ src/*.ts",
      "grep -rl 1 src | xargs sed -i s/1/2/",
      "git apply /tmp/fix.patch",
      `python3 -c "open('src/a.ts', 'w').write('x')"`,
      "find src -name '*.ts' | xargs sed -i s/1/2/",
    ];
    for (const command of refused) assert.match((await agent.bash(command)).text, /rule workflow.entry/, command);
    for (
      const command of [
        "cat src/a.ts",
        "npm test > test.log",
        "echo x > /tmp/notes.md",
        "git switch -c topic",
        "mkdir -p build",
        "git apply --check fix.patch",
        "grep -rl x /tmp/notes | xargs sed -i s/x/y/",
      ]
    ) {
      assert.equal((await agent.bash(command)).stdout, "", command);
    }
    assert.equal((await agent.edit(`${box.home}/notes.md`)).stdout, "");
    assert.doesNotMatch((await agent.edit("harness.yaml")).text, /workflow.entry/);
    assert.doesNotMatch((await agent.bash("echo >> harness.yaml")).text, /workflow.entry/);
    assert.equal((await agent.stop()).stdout, "");
  });
}

Deno.test("an edit that slips by is found at Stop, and the user can let one through", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT, { "change.sh": "sed -i.bak s/1/2/ src/a.ts\n" });
  const agent = await Worker.on(repo);
  await agent.user("override", overrideCode(await agent.edit("README.md")));
  assert.equal((await agent.edit("README.md")).verdict, "pass");
  await agent.must("sh change.sh");
  assert.match((await agent.stop()).text, /files have changed.*the gate "plan"/);
});

Deno.test("an entry gate with `when` guards only its files", async () => {
  using box = new Sandbox();
  const policy = `paths: { impl: { include: src } }
workflows: { work: { default: true, entry: { gates: [{ skill: design, when: impl }] } } }`;
  const agent = await Worker.on(await project(box, policy));
  assert.equal((await agent.write("README.md", "More\n")).before.stdout, "");
  assert.equal((await agent.stop()).stdout, "");
  await agent.must(`harness gate pass design ${tokenIn(await agent.edit("src/a.ts"))}`);
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
});

Deno.test("the main agent's plan is checked at the next edit, belongs to its text, and serves one run", async () => {
  using box = new Sandbox();
  const policy = `workflows:
  work: { default: true, entry: { gates: [{ skill: plan, expect: plan }, { skill: agree, reads: plan }] } }`;
  const agent = await Worker.on(await project(box, policy));
  const file = `${box.dir}/plan.md`;
  const passPlan = async () =>
    await agent.must(`harness gate pass plan ${tokenIn(await agent.edit("src/a.ts"))} --artifact ${file}`);
  assert.match(
    (await agent.bash(`harness gate pass plan ${tokenIn(await agent.edit("src/a.ts"))}`)).text,
    /--artifact FILE/,
  );
  await passPlan();
  assert.match((await agent.edit("src/a.ts")).text, /There is no file/);
  Deno.writeTextFileSync(file, "## Scope\nAll\n");
  await passPlan();
  assert.match((await agent.edit("src/a.ts")).text, /no section "Non-goals"/);

  Deno.writeTextFileSync(file, planText());
  await passPlan();
  await agent.must(`harness gate pass agree ${tokenIn(await agent.edit("src/a.ts"))}`);
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
  Deno.writeTextFileSync(file, planText("Another way"));
  assert.match((await agent.edit("src/a.ts")).text, /"agree" .* the report of "plan" has changed/);

  await agent.user("flow", "done");
  await passPlan();
  assert.match((await agent.edit("src/a.ts")).text, /report of an earlier run/);
});

Deno.test("read-only refuses all but the gate's output, also through `..` and symlinks", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT, { "docs/research/2020-01-01-old.md": "Old\n" });
  Deno.symlinkSync("../../src/a.ts", `${repo.root}/docs/research/2027-01-02-link.md`);
  Deno.symlinkSync(`${repo.root}/src`, `${box.home}/outside`);
  const agent = await Worker.on(repo);
  assert.match(await agent.must("harness flow investigate"), /Write docs\/research\/\d{4}-\d\d-\d\d-\{slug\}\.md/);
  for (
    const path of [
      "src/a.ts",
      "docs/../src/a.ts",
      "docs/research/2027-01-02-link.md",
      `${box.home}/outside/a.ts`,
      "docs/research/x.md",
    ]
  ) {
    assert.match((await agent.edit(path)).text, /rule workflow.read-only/, path);
    assert.match((await agent.bash(`echo x >> ${path}`)).text, /rule workflow.read-only/, path);
  }
  assert.equal((await agent.bash("mkdir -p docs/research")).stdout, "");

  await agent.claim("report", "--artifact docs/research/2020-01-01-old.md");
  assert.match((await agent.stop()).text, /has not been written in this run/);
  await agent.write(REPORT, "\n");
  await agent.claim("report");
  assert.match((await agent.stop()).text, /is empty/);
  await agent.must(`echo Because > ${REPORT} && harness gate pass report ${tokenIn(await agent.stop())}`);
  assert.equal((await agent.stop()).stdout, "");
  await agent.must("harness flow done");
});

Deno.test("what slips by under read-only must be undone, without losing the user's own edits", async () => {
  using box = new Sandbox();
  const repo = await project(box, "workflows: { look: { permissions: read-only } }");
  repo.write({ "src/a.ts": "the user's\n" });
  const agent = await Worker.on(repo);
  await agent.must("harness flow look");
  repo.write({ "src/a.ts": "the agent's\n", "a;touch x.ts": "new\n" });
  const commands = (await agent.stop()).text.match(/^ {2}\S.*/gm)!;
  for (const command of commands) assert.equal((await agent.run(command, { yes: true })).result?.code, 0);
  assert.equal(await repo.git("status", "--short"), " M src/a.ts");
  assert.equal(repo.read("src/a.ts"), "the user's\n");
  assert.equal((await agent.stop()).stdout, "");

  repo.write({ "kept.txt": "x\n" });
  const verdicts = [];
  for (let stops = 0; stops < 6; stops++) verdicts.push((await agent.stop()).verdict);
  assert.deepEqual(verdicts, [...Array(5).fill("block"), "pass"]);
  assert.match(await agent.user("gate", "reset"), /accepted/);
  assert.equal((await agent.stop()).stdout, "");
});

Deno.test("each work tree has its own run", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  await repo.git("worktree", "add", "-q", "../wt");
  const agent = await Worker.on(repo);
  await agent.approvePlan();
  assert.equal((await agent.edit("src/a.ts")).stdout, "");
  assert.equal((await agent.edit(`${box.home}/wt/src/a.ts`)).verdict, "deny");
  assert.equal((await agent.bash("cd ../wt && echo x > src/a.ts")).verdict, "deny");
  await agent.must("harness -C ../wt flow investigate");
  assert.match((await harness(new Repo(box, `${box.home}/wt`), ["flow"])).stdout, /investigate .*running/);
  assert.match(await agent.user("flow"), /implement .*running/);
});

Deno.test("a misspelt key or broken YAML is an error with its line, leaves the gates on, and can be repaired", async () => {
  using box = new Sandbox();
  const repo = await project(box, IMPLEMENT);
  const agent = await Worker.on(repo);
  for (
    const broken of [IMPLEMENT.replace("entry:", "entyr:"), IMPLEMENT.replace("agent: planner }", "agent: planner")]
  ) {
    repo.write({ "harness.yaml": broken });
    assert.match((await agent.start()).text, /harness\.yaml:\d+/);
    assert.match((await agent.edit("src/a.ts")).text, /rule workflow.entry/);
    assert.equal((await agent.write("harness.yaml", IMPLEMENT)).before.verdict, "pass");
  }
});

Deno.test("an edit inside a submodule meets the entry gates of the project around it", async () => {
  using box = new Sandbox();
  const [repo, library] = [await project(box, IMPLEMENT), await box.repo(undefined, "library")];
  await repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
  await repo.commit({});
  assert.match((await (await Worker.on(repo)).edit("lib/a.ts")).text, /rule workflow.entry/);
});
