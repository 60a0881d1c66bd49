// Where a push goes: compared with real git, and judged by the guard.
import assert from "assert";
import * as fc from "fast-check";
import { gitFacts } from "../module/git/facts/mod.ts";
import { simulateBranching } from "../module/git/plan/branching.ts";
import { resolvePush } from "../module/git/plan/destinations.ts";
import { readHead } from "../module/git/plan/head.ts";
import { Refs } from "../module/git/plan/refs.ts";
import { analyse } from "../module/shell/analyse.ts";
import { expectRules } from "./support/guard_repo.ts";
import { Agent } from "./support/hooks.ts";
import { type Repo, Sandbox } from "./support/sandbox.ts";

const PROTECTED = "git-push.force-protected";
const UNKNOWN = "git-push.unknown-destination";
const LEASE = "git push --force-with-lease";

async function sh(repo: Repo, script: string) {
  const { code, stderr } = await repo.box.run(["sh", "-ec", script], { cwd: repo.root });
  assert.equal(code, 0, stderr);
}

/** On "topic", which tracks the remote's main. */
async function onTopic(box: Sandbox, remote = "origin") {
  const repo = await box.repo();
  await repo.addRemote(remote);
  await repo.git("switch", "-qc", "topic", "--track", `${remote}/main`);
  return repo;
}

const SETTINGS = [
  ...["upstream", "upstream", "current", "matching", "simple", "nothing"].map((mode) => `push.default=${mode}`),
  ...[
    "refs/heads/topic:refs/heads/main",
    "+refs/heads/topic:refs/heads/shared",
    "refs/heads/*:refs/heads/x/*",
    "+refs/heads/t*:refs/heads/y/t*",
    "refs/heads/*:refs/heads/*",
    "HEAD:refs/for/main",
    "topic:main",
    "^refs/heads/main",
    "^refs/heads/x/topic",
    "+:",
  ].map((refspec) => `remote.origin.push=${refspec}`),
  "remote.pushDefault=fork",
  "branch.topic.pushRemote=fork",
  "remote.fork.mirror=yes",
  "remote.origin.pushurl=../project.fork.git",
  "url.../project.fork.git.insteadOf=short:",
  "url.../project.origin.git.pushInsteadOf=short:",
];
const BEFORE = [
  "git switch -q main",
  "git checkout -q shared",
  "git checkout -q -b new origin/shared",
  "git checkout -q -b new --no-track origin/main",
  "git checkout -q --track origin/theirs",
  "git checkout -q theirs",
  "git checkout -q README.md",
  "git checkout -q --detach",
  "git checkout -q -",
  "git branch -m renamed",
  "git branch -q -u origin/shared",
  "git branch --unset-upstream",
  "git config push.default upstream",
  "git config --add remote.origin.push refs/heads/shared:refs/heads/main",
  "git remote remove origin",
  "git remote set-url --push origin ../project.fork.git",
];
const FLAGS = ["", "", "", "-f", "--all", "--tags", "--mirror", "--prune", "--delete", "--force --no-force"];
const REFSPECS = ["", "", "", "topic", "topic", "+topic", "HEAD", "@", "heads/topic", "main topic", "topic:main"]
  .concat(
    ["HEAD:heads/main", "v1", "tag v1", "v1:v2", "v1:shared", ":shared", ":", "HEAD~:refs/heads/old", "alias"],
    ["'refs/heads/*:refs/heads/*' ^refs/heads/topic", "'+refs/heads/*:refs/heads/z/*'", "$(git branch --show-current)"],
  );

Deno.test("the resolver agrees with `git push --dry-run` over generated configurations", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote("fork");
  await repo.addRemote("origin");
  // Each local branch has left the remotes' history, so that git's answer shows whether an update is forced.
  await sh(
    repo,
    `git commit -q --allow-empty -m theirs
    for remote in origin fork; do git push -q $remote HEAD:main HEAD:shared HEAD:theirs; done
    git reset -q --hard HEAD~; git commit -q --allow-empty -m main; git branch shared; git tag -a v1 -m one
    git switch -qc topic; git commit -q --allow-empty -m topic; git branch -qu origin/main
    git symbolic-ref refs/heads/alias refs/heads/shared; cp -R .git ../saved`,
  );
  const cases = fc.record({
    settings: fc.array(fc.constantFrom(...SETTINGS), { maxLength: 3 }),
    stored: fc.boolean(),
    before: fc.array(fc.constantFrom(...BEFORE), { maxLength: 2 }),
    flag: fc.constantFrom(...FLAGS),
    remote: fc.constantFrom("", "origin", "origin", "origin", "fork", "../project.origin.git", "short:"),
    refspecs: fc.constantFrom(...REFSPECS),
  });
  const numRuns = Number(Deno.env.get("HARNESS_RUNS") ?? 150);
  let compared = 0;
  for (const { settings, stored, before, flag, remote, refspecs } of await fc.sample(cases, { seed: 10, numRuns })) {
    const store = stored ? settings.map((pair) => `git config --add '${pair.replace("=", "' '")}'`) : [];
    await sh(repo, ["rm -r .git; cp -R ../saved .git", ...store].join("\n"));
    const given = stored ? "" : settings.map((pair) => `-c '${pair}'`).join(" ");
    const command = [...before, `git ${given} push --porcelain ${flag} ${remote} ${remote && refspecs}`].join(" && ");
    const { invocations } = await analyse(command, { cwd: repo.root, home: box.home });
    const state = await readHead(new Refs(gitFacts(), { dir: repo.root }));
    for (const each of invocations) await simulateBranching(each, state);
    const [push] = await resolvePush(invocations.at(-1)!, state);

    const { stdout } = await box.run(["sh", "-c", `${command} --dry-run`], { cwd: repo.root });
    const rows = [...stdout.matchAll(/^(.)\t(.*):(\S+)\t/gm)].map(([, mark, source, ref]) => ({ mark, source, ref }));
    if (rows.length === 0) continue;
    compared++;
    const note = `${store.join("; ")}; ${command}\n${stdout}${JSON.stringify(push)}`;
    assert.deepEqual(
      push.urls.map((url) => url.split("/").at(-1)),
      stdout.match(/(?<=^To .*)project\.\w+\.git/gm),
      note,
    );
    const named = new Map(push.destinations.map((each) => [each.ref, each]));
    const real = rows.filter(({ mark, ref }) => mark !== "-" || named.has(ref) || !push.prunes);
    // With no tracking branches, `:` is taken to match every branch.
    if (!["origin", "fork"].includes(push.remote)) {
      for (const [ref, { matched }] of named) if (matched && !rows.some((row) => row.ref === ref)) named.delete(ref);
    }
    assert.deepEqual([...named.keys()].sort(), real.map(({ ref }) => ref).sort(), note);
    for (const { mark, source, ref } of real) {
      const { action, forced, source: from } = named.get(ref)!;
      assert.equal(action, mark === "-" ? "delete" : "set", note);
      if (mark === "+") assert.ok(forced || push.prunes, note);
      if (mark === "!") assert.ok(!forced, note);
      if (mark !== "-") assert.equal(from?.commit, await repo.git("rev-parse", `${source}^{commit}`), note);
    }
  }
  assert.ok(compared > numRuns / 3, `only ${compared} cases were pushes`);
});

Deno.test("a forced push of a branch that the settings map to main is refused", async () => {
  using box = new Sandbox();
  const repo = await onTopic(box);
  const agent = new Agent(repo);
  assert.equal((await agent.bash(`${LEASE} origin topic`)).stdout, "");
  for (
    const [key, value] of [["push.default", "upstream"], ["remote.origin.push", "refs/heads/topic:refs/heads/main"]]
  ) {
    await expectRules(repo, {
      [`git -c ${key}=${value} push --force-with-lease origin topic`]: PROTECTED,
      [`git config ${key} ${value} && ${LEASE} origin topic`]: PROTECTED,
    });
    await repo.git("config", key, value);
    assert.match((await agent.bash(`${LEASE} origin topic`)).text, /rewrite the protected branch main/);
    await expectRules(repo, {
      [`${LEASE} origin "$(git branch --show-current)"`]: PROTECTED,
      [`${LEASE} origin topic:topic`]: "pass",
      [`${LEASE} origin "fix/$NAME"`]: UNKNOWN,
      [`git config --unset ${key} && ${LEASE} origin topic`]: "pass",
      "git push origin topic": "pass",
    });
    await repo.git("config", "--unset", key);
  }
  await repo.git("config", "remote.origin.push", "+refs/heads/topic:refs/heads/main");
  await expectRules(repo, { "git push origin topic": PROTECTED });
});

Deno.test("remote groups, URLs and remotes of any name are judged", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.git("switch", "-qc", "trunk");
  const url = await repo.addRemote("company");
  await repo.git("remote", "set-head", "company", "trunk");
  await repo.git("branch", "--unset-upstream");
  await repo.git("config", "push.default", "current");
  await expectRules(repo, { [LEASE]: PROTECTED, [`${LEASE} ${url} trunk`]: PROTECTED });
  await repo.addRemote("backup");
  await repo.git("config", "remotes.both", "backup company");
  assert.equal((await new Agent(repo).bash(`${LEASE} both`)).verdict, "deny");
  await expectRules(repo, {
    [`${LEASE} backup trunk`]: PROTECTED,
    "git push both :trunk": "git-push.delete-protected",
    [`git switch -c topic && ${LEASE} both`]: "pass",
    [`git switch -c topic && git -c remote.company.push=HEAD:trunk push --force-with-lease both`]: PROTECTED,
  });
});

Deno.test("an unknown destination asks, and the everyday ways to name a topic branch do not", async () => {
  using box = new Sandbox();
  const repo = await onTopic(box);
  assert.equal((await new Agent(repo).bash(`${LEASE} origin "HEAD:$TARGET"`)).verdict, "ask");
  await expectRules(repo, {
    [`${LEASE} origin "$BRANCH"`]: UNKNOWN,
    [`${LEASE} origin "HEAD:\${TARGET:-topic}"`]: UNKNOWN,
    [`${LEASE} origin "HEAD:refs/heads/$TARGET"`]: UNKNOWN,
    [`${LEASE} origin "HEAD:refs/$TARGET"`]: UNKNOWN,
    [`${LEASE} origin "$(git rev-parse --abbrev-ref origin/HEAD)"`]: UNKNOWN,
    [`${LEASE} origin "$(git -C ../other branch --show-current)"`]: UNKNOWN,
    [`git switch "$BRANCH" && ${LEASE}`]: UNKNOWN,
    [`cd "$DIR" && ${LEASE}`]: UNKNOWN,
    'git push origin --delete "$BRANCH"': UNKNOWN,
    [`B=main; ${LEASE} origin "HEAD:$B"`]: PROTECTED,
    [`git checkout - && ${LEASE}`]: PROTECTED,
    [`git rebase topic main && ${LEASE}`]: PROTECTED,
    [`git branch -M main && ${LEASE} origin HEAD`]: PROTECTED,
    [`B=$(git branch --show-current); git switch main; ${LEASE} origin "$B"`]: "pass",
    [`git switch main; B=$(git branch --show-current); git switch topic; ${LEASE} origin "$B"`]: PROTECTED,
    [`${LEASE} origin $(git branch --show-current)`]: "pass",
    [`${LEASE} origin "HEAD:$(git rev-parse --abbrev-ref HEAD)"`]: "pass",
    [`B=$(git symbolic-ref --short HEAD); ${LEASE} origin "$B:$B"`]: "pass",
    [`B=$(git branch --show-current); ${LEASE} origin "HEAD:refs/heads/$B"`]: "pass",
    [`${LEASE} origin "HEAD:fix/$NAME"`]: "pass",
    [`${LEASE} "$REMOTE" topic`]: "pass",
    [`${LEASE}=topic origin topic main`]: "pass",
    [`git switch main && git pull && git switch - && git rebase main && ${LEASE}`]: "pass",
    'git push origin "HEAD:$TARGET"': "pass",
  });
});

Deno.test("a push after `git rebase --continue` goes to the branch that is being rebased", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  await repo.commit({ a: "a" });
  await box.run(["git", "rebase", "--exec", "false", "HEAD~"], { cwd: repo.root });
  await expectRules(repo, { [`git rebase --continue && ${LEASE}`]: PROTECTED });
  assert.match((await new Agent(repo).bash("git rebase --continue && git push")).text, /secrets\.unknown-push/);
});

Deno.test("history that only a removed remote had is scanned again, and a renamed remote's is not", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "key.txt": ["ghp", "x7Kq2Lm9Zr4Tv8Wb1Nc6Yd3Hf5Jg0PsAeUiO"].join("_") });
  await repo.addRemote();
  const agent = new Agent(repo);
  const moved = "git remote remove origin && git remote add origin ../public.git && git push origin main";
  assert.match((await agent.bash(moved)).text, /secrets\.push/);
  assert.equal((await agent.bash("git remote rename origin company && git push company main")).stdout, "");
});
