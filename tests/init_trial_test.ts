// `init` runs each check once. The checks here are real scripts, which a husky hook names.
import assert from "assert";
import { parse } from "yaml";
import { Agent, harness } from "./support/hooks.ts";
import { PUSH, reviewFor, source } from "./support/review.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

function project(box, scripts, files = {}) {
  const entries = Object.entries(scripts).map(([name, text]) => [`${name}.sh`, text]);
  const hook = entries.map(([name]) => `sh ${name}\n`).join("");
  return box.repo({ ".husky/pre-commit": hook, ...Object.fromEntries(entries), ...files });
}

const schedule = (repo) => parse(repo.read("harness.yaml")).checks.map(({ run, on }) => `${run}: ${on}`);

Deno.test("a quick check goes on stop, a red one is reported, and --json holds only the result", async () => {
  using box = new Sandbox();
  const repo = await project(box, { green: "touch ~/ran", red: "grep nothing red.txt" });
  await harness(repo, ["init", "--dry-run"]);
  assert.throws(() => repo.read("../ran"));
  const { code, stdout, stderr } = await harness(repo, ["init", "--yes", "--json"]);
  assert.equal(code, 0, stderr);
  assert.match(stderr, /\[1\/2\] Running green[^]*passed[^]*\[2\/2\] Running red[^]*failed/);
  const { results } = JSON.parse(stdout);
  assert.deepEqual(results.map(({ outcome }) => outcome), ["passed", "rejected"]);
  assert.match(results[1].output, /red\.txt/);
  assert.deepEqual(schedule(repo), ["sh green.sh: commit,stop", "sh red.sh: commit"]);
});

Deno.test("a check that changes files is dropped, and the user's work is as it was", async () => {
  using box = new Sandbox();
  const files = { "a": "1\n", "dir/b": "1\n", "large": "x".repeat(2_000_000), ".gitignore": ".env\n" };
  const repo = await project(box, {
    wreck:
      "cp wreck.sh a; cp a large; cp a .gitignore; rm -r dir untracked; ln -s / dir; chmod +x staged; touch new\n" +
      "git rm -q --cached staged",
    reset: "cp reset.sh .env",
    litter: "touch report.txt",
    touches: "touch a",
  }, files);
  repo.write({ staged: "staged\n" });
  await repo.git("add", "staged");
  const own = { "a": "mine\r\n", "untracked": "mine\n", ".env": "mine\n" };
  repo.write(own);
  const status = await repo.git("status", "-s");
  const { stdout } = await harness(repo, ["init", "--yes"]);
  assert.match(stdout, /Left out the check "wreck-sh".*it changed /);
  assert.match(stdout, /"litter-sh" writes report\.txt/);
  assert.deepEqual(schedule(repo), ["sh litter.sh: commit,stop", "sh touches.sh: commit,stop"]);
  for (const [name, text] of Object.entries({ ...files, ...own })) assert.equal(repo.read(name), text, name);
  assert.equal(await repo.git("status", "-s", "--", ":!harness.yaml"), status);
  const aside = /is in (.*)\.$/m.exec(stdout)[1];
  assert.equal(Deno.readTextFileSync(`${aside}/1/a`), repo.read("wreck.sh"));
});

Deno.test("an interrupt puts the files back, and writes no policy", async () => {
  using box = new Sandbox();
  const repo = await project(box, { slow: "cp slow.sh a; touch ~/started; sleep 30" }, { a: "1\n" });
  const script = '"$0" init --yes & until [ -e ~/started ]; do sleep 0.1; done; kill $!; wait $!';
  assert.equal((await box.run(["sh", "-c", script, `${PLUGIN_ROOT}/bin/harness`], { cwd: repo.root })).code, 130);
  assert.equal(await repo.git("status", "-s"), "");
});

Deno.test("a check whose program is missing is dropped, unless none can run", async () => {
  for (
    const [scripts, kept] of [[{ test: "sh -n /dev/null" }, ["npm test: push,stop"]], [{}, ["npm run lint: commit"]]]
  ) {
    using box = new Sandbox();
    box.env.npm_config_update_notifier = "false";
    const repo = await box.repo({ "package.json": JSON.stringify({ scripts: { lint: "absent-linter", ...scripts } }) });
    assert.match((await harness(repo, ["init", "--yes"])).stdout, /"absent-linter" is not installed/);
    assert.deepEqual(schedule(repo), kept);
  }
});

Deno.test("in a monorepo, a clean change goes from edit to push with no question", async () => {
  using box = new Sandbox();
  const step = (dir) => ({ "run": "sh test.sh", "working-directory": dir, "env": { WORD: "BAD" } });
  const repo = await box.repo({
    ".github/workflows/ci.yml": JSON.stringify({ on: "push", jobs: { a: { steps: ["api", "it's web"].map(step) } } }),
    ...Object.fromEntries(["api", "it's web"].flatMap((dir) => [
      [`${dir}/package.json`, "{}"],
      [`${dir}/test.sh`, 'basename "$PWD" >>~/ran\n! grep "$WORD" a.js\n'],
      [`${dir}/a.js`, ""],
    ])),
  });
  assert.equal((await harness(repo, ["init", "--yes"])).code, 0);
  await repo.commit({});
  await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  const agent = new Agent(repo);
  await agent.prompt("go");
  await agent.write("it's web/a.js", "BAD\n");
  assert.equal((await agent.stop()).verdict, "block");
  repo.write({ "../ran": "" });
  await agent.write("it's web/a.js", source("a"));
  assert.equal((await agent.stop()).stdout, "");
  assert.equal((await agent.run("git commit -qam change")).before.stdout, "");
  await reviewFor(agent);
  assert.equal((await agent.run(PUSH)).result.code, 0);
  assert.equal(repo.read("../ran"), "it's web\n");
});

Deno.test("git hooks that cannot be written leave no runner behind", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "file": "" });
  await repo.git("config", "core.hooksPath", "file/hooks");
  assert.notEqual((await harness(repo, ["init", "--yes", "--git-hooks"])).code, 0);
  assert.throws(() => repo.read(".git/harness/git-hook"));
});
