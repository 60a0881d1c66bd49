// A pass that counts for an agent's commit or push comes from the host's environment.
import assert from "assert";
import { digest } from "../module/core/text.ts";
import { withExits } from "../module/process/script.ts";
import { Store } from "../module/marker/store.ts";
import { checked, NO_BAD, runs, stage } from "./support/checks.ts";
import { harness } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const SKIPPABLE = `[ -n "$SKIP" ] || ${NO_BAD}`;

Deno.test("variables that the agent sets earn no pass", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: SKIPPABLE }]);
  await repo.addRemote();
  await harness(repo, ["init", "--git-hooks"]);
  await stage(repo, { "a.ts": "BAD" });
  repo.write({ "../check.sh": "SKIP=1 harness check", "../commit.sh": "SKIP=1 git commit -m x" });
  for (
    const line of [
      "SKIP=1 harness check",
      "export SKIP=1; harness check",
      "env -u CLAUDE_CODE_SESSION_ID SKIP=1 harness check",
      "sh ../check.sh",
    ]
  ) {
    assert.equal((await agent.run(line)).result.code, 0, line);
    assert.equal((await agent.bash("git commit -m x")).verdict, "deny", line);
  }
  for (const line of ["sh $(ls ../commit.sh)", "SKIP=1 harness ci --base origin/main"]) {
    assert.equal((await agent.run(line)).result.code, 0, line);
    assert.equal((await agent.bash("git push")).verdict, "deny", line);
  }
});

Deno.test("the hook runs an agent's `harness check`, the command reports it, and the commit reuses it", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}]);
  await stage(repo, { "a.ts": "BAD" });
  const { result } = await agent.run("harness check");
  assert.deepEqual([result.code, runs(repo).length], [1, 1]);
  assert.match(result.stdout, /a\.ts:1:BAD/);
  assert.equal((await agent.run("echo good > a.ts; harness check")).result.code, 0);

  await stage(repo, { "a.ts": "better" });
  assert.match((await agent.run("harness check test --json | cat")).result.stdout, /"outcome": "passed"/);
  assert.deepEqual([(await agent.bash("git commit -m x")).stdout, runs(repo).length], ["", 3]);
});

Deno.test("a person's pass counts for git's hooks and the host, in the same environment", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}]);
  await repo.addRemote();
  await harness(repo, ["init", "--git-hooks"]);
  await stage(repo, { "a.ts": "new" });
  await harness(repo, ["check"]);
  assert.equal((await agent.bash("git commit -m x")).stdout, "");
  await repo.git("commit", "-m", "x");
  await repo.git("push");
  assert.equal(runs(repo).length, 1);
});

Deno.test("a pass that release 0.1.0 recorded is not reused", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}]);
  await stage(repo, { "a.ts": "BAD" });
  const tree = await repo.git("write-tree");
  const subject = await digest(JSON.parse(repo.read("harness.yaml")).checks[0].run, tree);
  new Store(`${repo.root}/.git/harness`, "claude")
    .write({ name: "check" }, subject, { outcome: "passed", data: { tree, files: [], ms: 1 } });
  assert.equal((await agent.bash("git commit -m x")).verdict, "deny");
});

Deno.test("a line that `set -e` would pass over fails the check", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "\n! grep BAD a.ts # none\necho done" }]);
  await stage(repo, { "a.ts": "BAD" });
  assert.equal((await agent.bash("git commit -m x")).verdict, "deny");

  // Without `set -e`, any bash passes over these lines as bash 3.2 does with it.
  for (
    const [script, code] of [
      ["[[ 設 == b ]]\ntrue", 1],
      ["(( 1 > 2 )); true", 1],
      ["for a in 1; do if true; then [[ -z $a ]]; fi; true; done\ntrue", 1],
      ["! grep -q a <<END\na\nEND\ntrue", 1],
      ["if [[ a == b ]]; then false; fi\n[[ a == b ]] || true\nf() { ! true; }; f || true", 0],
      ["[ \"$(cat <<END\n! a\nEND\n)\" = '! a' ]", 0],
    ]
  ) assert.equal((await box.run(["bash", "-c", withExits(script)])).code, code, script);
});
