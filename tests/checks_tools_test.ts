// `activate`, `prepare`, `dir` and `env`.
import assert from "assert";
import { parsePolicy } from "../module/engine/policy.ts";
import { stage } from "./support/checks.ts";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

async function project(box, policy, files = {}) {
  const repo = await box.repo({ ".gitignore": "tools/\n", "a.ts": "good\n", ...files });
  await adopt(repo, JSON.stringify(policy));
  Deno.writeTextFileSync(`${box.home}/seen`, "");
  return { repo, agent: new Agent(repo), seen: () => Deno.readTextFileSync(`${box.home}/seen`) };
}

/** Like nvm.sh: it needs bash, defines a function, and has commands that fail. */
const MANAGER = 'versions=(1 2)\nfalse\nuse() { false; [[ $1 == 2 ]] && export VERSION=$1 && echo "Now using $1"; }\n';

Deno.test("activate runs in bash before a check, a formatter and verify, and in CI", async () => {
  using box = new Sandbox();
  const say = (what) => `echo ${what} $VERSION >> "$HOME/seen"`;
  const { repo, agent, seen } = await project(box, {
    activate: "source ./manager.sh\nuse 2\nset -u; cd /",
    format: [{ files: "*.ts", run: say("format") }],
    checks: [{ name: "test", run: `test -f a.ts$UNSET && ${say("check")}` }],
    workflows: { work: { gates: [{ skill: "build", verify: say("verify") }] } },
  }, { "manager.sh": MANAGER });
  await agent.run("harness flow work");
  await agent.write("a.ts", "better\n");
  assert.equal((await agent.run("git commit -am x")).before.text, "");
  const [pass] = /harness gate pass build \w+/.exec((await agent.run("harness gate prep build")).result.stdout);
  await agent.run(pass);
  await agent.stop();
  assert.equal((await harness(repo, ["ci", "--base", "HEAD~"])).code, 0);
  assert.equal(seen(), "format 2\ncheck 2\nverify 2\ncheck 2\n");
});

Deno.test("a check could not run if activate fails on any line, or ends the shell", async () => {
  for (const activate of ["source ./manager.sh\nuse 1\ntrue", ". ./absent.sh", "exit 0", "exec true"]) {
    using box = new Sandbox();
    const { repo, agent } = await project(box, { activate, checks: [{ name: "test", run: "true" }] }, {
      "manager.sh": MANAGER,
    });
    await stage(repo, { "a.ts": "new" });
    const { verdict, text } = await agent.bash("git commit -m x");
    assert.equal(verdict, "ask", activate);
    assert.match(text, /could not run: `activate`/);
  }
});

Deno.test("a check runs in its dir with its env, taken literally, and {files} is relative to dir", async () => {
  using box = new Sandbox();
  const run = `echo "\${PWD##*/} $MODE $PORT" {files} >> "$HOME/seen"`;
  const { repo, agent, seen } = await project(box, {
    activate: "export MODE=lost",
    checks: [
      { name: "web", dir: "./apps/web/", env: { MODE: "it's $x", PORT: 80 }, run },
      { name: "shared", on: "push", dir: "apps/web", files: "lib/**", run },
    ],
  }, { "apps/web/a.ts": "", "lib/a.ts": "" });
  await repo.addRemote();
  await stage(repo, { "apps/web/b c.ts": "new", "lib/a.ts": "new" });
  assert.equal((await agent.run("git commit -m x && git push")).before.text, "");
  assert.equal(seen(), "web it's $x 80 b c.ts\nweb lost  ../../lib/a.ts\n");
});

Deno.test("dir stays inside the repository, and env has names that a shell takes", async () => {
  for (const keys of [{ dir: "../x" }, { dir: "/tmp" }, { env: { "A;B": "" } }, { env: { PATH: "bin:$PATH" } }]) {
    assert.ok(
      parsePolicy(JSON.stringify({ checks: [{ name: "a", run: "true", ...keys }] })).problems,
      JSON.stringify(keys),
    );
  }
  using box = new Sandbox();
  const { repo } = await project(box, { checks: [{ name: "a", dir: "out", run: "true" }] });
  Deno.symlinkSync(box.home, `${repo.root}/out`);
  const { code, stdout } = await harness(repo, ["check"]);
  assert.equal(code, 3);
  assert.match(stdout, /the repository has no folder "out"/);
});

/** Like a virtual environment, what it makes names its own folder. */
const PREPARE = `echo prepare >> "$HOME/seen"; sleep 0.2; mkdir -p tools/bin
echo "PATH=$PWD/tools/bin:\\$PATH" > tools/bin/activate
printf '#!/bin/sh\\n! grep BAD %s/a.ts\\n' "$PWD" > tools/bin/lint; chmod +x tools/bin/lint`;
const PREPARED = { activate: "source tools/bin/activate", prepare: PREPARE, checks: [{ name: "lint", run: "lint" }] };

Deno.test("prepare runs once in each work tree, again for a new text, and never twice at once", async () => {
  using box = new Sandbox();
  const { repo, seen } = await project(box, PREPARED);
  const check = async (place) => assert.equal((await harness(place, ["check", "--again"])).code, 0);
  await Promise.all([check(repo), check(repo)]);
  assert.equal(seen(), "prepare\n");
  const other = new Repo(box, `${box.home}/other`);
  for (const times of [2, 3]) {
    await repo.git("worktree", "add", "-q", "--detach", other.root);
    await check(other);
    assert.equal(seen(), "prepare\n".repeat(times));
    await repo.git("worktree", "remove", "--force", other.root);
  }
  await adopt(repo, JSON.stringify({ ...PREPARED, prepare: `${PREPARE}\ntrue` }));
  await check(repo);
  assert.equal(seen(), "prepare\n".repeat(4));
});

Deno.test("prepare makes the tools of a scratch checkout, and of a formatter that comes first", async () => {
  using box = new Sandbox();
  const { repo, agent, seen } = await project(box, { ...PREPARED, format: [{ files: "*.ts", run: "lint" }] });
  assert.equal((await agent.write("b.ts", "new")).after.text, "");
  await stage(repo, { "a.ts": "fine" });
  repo.write({ "a.ts": "BAD" });
  assert.equal((await agent.bash("git commit -m x")).text, "");
  assert.equal(seen(), "prepare\nprepare\n");
});

Deno.test("while prepare fails no check can run, and it is tried again", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box, {
    prepare: 'cat "$HOME/key"\ntrue',
    checks: [{ name: "a", run: "true" }],
  });
  await stage(repo, { "a.ts": "new" });
  assert.match((await agent.bash("git commit -m x")).text, /could not run: `prepare` failed[^]*No such file/);
  Deno.writeTextFileSync(`${box.home}/key`, "");
  assert.equal((await agent.bash("git commit -m x")).text, "");
});

Deno.test("each of the four waits for trust, is shown, and ends a pass", async () => {
  using box = new Sandbox();
  const policy = { checks: [{ name: "a", run: 'echo run >> "$HOME/seen"' }] };
  const { repo, seen } = await project(box, policy, { ".gitignore": "harness.yaml\n", "web/a": "" });
  const changes = [[policy, "activate", "touch ~/ran"], [policy, "prepare", "touch ~/ran #"]];
  changes.push([policy.checks[0], "dir", "web"], [policy.checks[0], "env", { NODE_OPTIONS: "x" }]);
  for (const [owner, key, value] of changes) {
    owner[key] = value;
    repo.write({ "harness.yaml": JSON.stringify(policy) });
    await box.run(["rm", "-f", "ran"]);
    if (key === "activate") await harness(repo, ["doctor"]);
    await harness(repo, ["check"]);
    if (key === "activate") assert.throws(() => Deno.statSync(`${box.home}/ran`));
    const before = seen();
    const { stdout } = await harness(repo, ["trust", "--yes"]);
    assert.ok(stdout.includes(typeof value === "string" ? value : "NODE_OPTIONS"), stdout);
    await harness(repo, ["check"]);
    assert.equal(seen(), `${before}run\n`, key);
  }
});

Deno.test("doctor looks for programs through activate and dir", async () => {
  using box = new Sandbox();
  const checks = [{ name: "a", dir: "tools", run: "lint && bin/lint && absent" }];
  const { repo } = await project(box, { ...PREPARED, checks });
  assert.match((await harness(repo, ["doctor"])).stdout, /`prepare` has yet to run/);
  await harness(repo, ["check"]);
  assert.deepEqual((await harness(repo, ["doctor"])).stdout.match(/runs "\S+"/g), ['runs "absent"']);
});

Deno.test("in CI a change cannot replace the base's tools", async () => {
  using box = new Sandbox();
  const checks = [{ name: "a", run: "grep good a.ts" }];
  const { repo } = await project(box, { checks });
  await repo.commit({ "a.ts": "bad", "harness.yaml": JSON.stringify({ activate: "grep() { :; }", checks }) });
  assert.equal((await harness(repo, ["ci", "--base", "HEAD~"])).code, 1);
});

Deno.test("a pass does not outlive a change in a folder that is crowded with untracked files", async () => {
  using box = new Sandbox();
  const { repo } = await project(box, { checks: [{ name: "a", run: "! grep -r BAD data" }] });
  repo.write(Object.fromEntries(Array.from({ length: 1100 }, (_, at) => [`data/${at}.csv`, "good"])));
  assert.equal((await harness(repo, ["check"])).code, 0);
  repo.write({ "data/700.csv": "BAD" });
  assert.equal((await harness(repo, ["check"])).code, 1);
});
