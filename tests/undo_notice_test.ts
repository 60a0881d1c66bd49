// When the agent and the user are told that a command lost uncommitted work.
import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";
import { project, runTool, tool } from "./support/undo.ts";

const LOSSES = {
  "rm notes.txt": "notes.txt",
  ": >src/app.ts": "src/app.ts",
  "rm .env; echo 1 >README.md": ".env",
  "rm dev.db": "dev.db",
  "git checkout -q -- .": "src/app.ts",
  "git add src; git reset -q --hard": "src/app.ts",
  "git stash -q; git stash drop -q": "src/app.ts",
};

for (const [script, path] of Object.entries(LOSSES)) {
  Deno.test(`both are told of a script that runs: ${script}`, async () => {
    using box = new Sandbox();
    const { repo, agent } = await project(box);
    const old = repo.read(path);
    const { text, notice } = await runTool(agent, script);
    for (const each of [text, notice]) assert.ok(each.includes(`uncommitted work in 1 file: "${path}"`), each);
    const command = /once they agree: (.*)/.exec(text)[1];
    await box.run(["sh", "-c", `${PLUGIN_ROOT}/bin/${command}`], { cwd: `${repo.root}/src` });
    assert.equal(repo.read(path), old);
  });
}

const NO_LOSSES = [
  "rm README.md",
  "git stash -q --include-untracked",
  "git checkout -qb topic; git add -A; git commit -qm Work; git checkout -q main",
  "git add -A; git commit -qm Work; git rm -q notes.txt; git commit -qm Remove",
  "git config core.autocrlf input; git stash -q --include-untracked",
  "mv notes.txt src/other.md; mv .env .env.old",
  "mkdir docs; mv notes.txt docs/notes.md; echo more >>docs/notes.md",
  "echo formatted >src/app.ts; git commit -qam Format",
  "echo committed >src/app.ts",
  "rm -r dist lib build node_modules debug.log empty",
];

for (const script of NO_LOSSES) {
  Deno.test(`nobody is told of a script that runs: ${script}`, async () => {
    using box = new Sandbox();
    const { repo, agent } = await project(box);
    const output = ["dist/a.js", "lib/b.js", "build/c.js", "node_modules/d/.env", "debug.log"];
    repo.write({ ...Object.fromEntries(output.map((path) => [path, path])), "empty": "", "dos.txt": "a\r\n" });
    assert.equal((await runTool(agent, script)).stdout, "");
  });
}

Deno.test("a yes to one delete does not hide what a failing script on the same line lost", async () => {
  using box = new Sandbox();
  const { agent } = await project(box);
  const { after } = await agent.run(`rm -rf src && ${tool(box, "rm .env; exit 1")}`, { yes: true });
  assert.match(after.notice, /in 1 file: "\.env"/);
});

Deno.test("what the line itself names or discards is foreseen, and no more than that", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  const globbed = await agent.run(`rm -f *.txt; ${tool(box, "rm .env")}`, { yes: true });
  assert.match(globbed.after.notice, /in 1 file: "\.env"/);
  repo.write({ "draft.md": "draft\n" });
  const discarded = await agent.run(`git reset --hard && git clean -fd && ${tool(box, "true")}`, { yes: true });
  assert.deepEqual([discarded.before.verdict, discarded.after.stdout], ["ask", ""]);
});

Deno.test("a delete that the guard found in a script, and that the user allowed, raises no alarm", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  repo.write({ "clean.sh": "rm .env\n" });
  const { before, after } = await agent.run("sh clean.sh", { yes: true });
  assert.deepEqual([before.verdict, after.stdout], ["ask", ""]);
});

Deno.test("a script that runs in another folder is watched too", async () => {
  using box = new Sandbox();
  const { agent } = await project(box);
  const { after } = await agent.run(`cd .. && ${tool(box, "rm project/.env")}`);
  assert.match(after.notice, /in 1 file: "\.env"/);
});

Deno.test("a branch switch inside a script is no loss", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.git("checkout", "-qb", "topic");
  await repo.commit({ "topic.txt": "topic\n", "README.md": "" });
  const agent = new Agent(repo);
  for (const branch of ["main", "topic"]) assert.equal((await runTool(agent, `git checkout -q ${branch}`)).stdout, "");
});
