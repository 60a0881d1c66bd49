// Whose change is whose, in every repository that a turn reaches. Each case runs for a stop check and for a workflow.
import assert from "assert";
import { adopt, Agent } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

const POLICIES = {
  "a stop check": `checks: [{ name: test, on: [stop], files: "*.ts", run: "! grep -rn --include='*.ts' BAD ." }]`,
  "a workflow": `paths: { code: { include: "*.ts" } }
workflows: { work: { default: true, gates: [{ skill: tidy, when: code, verify: "true" }] } }`,
};

/** The same session after a `cd`: Claude Code starts its hooks in the new folder. */
function movedTo(place, agent) {
  return new Agent(place, agent.options);
}

async function assertSentBack(agent, about?) {
  const { verdict, text, notice } = await agent.stop();
  assert.equal(verdict, "block", notice);
  if (about) assert.ok(text.includes(`in "${about.root}"`), text);
}

async function assertEnds(agent) {
  assert.equal((await agent.stop()).stdout, "");
}

for (const [kind, policy] of Object.entries(POLICIES)) {
  const scenario = (title, body) =>
    Deno.test(`${kind}: ${title}`, async () => {
      using box = new Sandbox();
      const repo = await box.repo({ "a.ts": "good\n" });
      await adopt(repo, policy);
      await body({ box, repo, parent: { box, root: box.home } });
    });

  scenario("an edit from another repository counts after the agent has left by cd", async ({ box, repo }) => {
    const other = await box.repo(undefined, "other");
    const agent = new Agent(other);
    await agent.prompt("go");
    await agent.write(`${repo.root}/a.ts`, "BAD\n");
    await agent.run("cd ..");
    const moved = movedTo({ box, root: box.home }, agent);
    await assertSentBack(moved, repo);
    await moved.write(`${repo.root}/a.ts`, "good\n");
    await assertEnds(moved);
  });

  scenario("the repository of the prompt is checked from another one, once", async ({ box, repo }) => {
    const other = await box.repo(undefined, "other");
    const agent = new Agent(repo);
    await agent.prompt("go");
    await agent.run("echo BAD > a.ts; cd ../other");
    const moved = movedTo(other, agent);
    await assertSentBack(moved, repo);
    await moved.run("echo good > ../project/a.ts");
    await assertEnds(moved);

    repo.write({ "a.ts": "the user's BAD\n" });
    await moved.prompt("look at the project");
    await moved.run("cd ../project");
    await assertEnds(agent);
  });

  scenario("a session in the parent folder answers for each way of writing", async ({ repo, parent }) => {
    const commands = ["cd project && echo BAD > a.ts", "echo BAD > project/a.ts", "sh spoil.sh project"];
    Deno.writeTextFileSync(`${parent.root}/spoil.sh`, 'echo BAD > "$1/a.ts"\n');
    for (const [at, command] of commands.entries()) {
      const agent = new Agent(parent, { session: `session-${at}`, host: at === 1 ? "codex" : "claude" });
      await agent.prompt("go");
      await agent.run(command);
      await assertSentBack(agent, repo);
      await agent.write("project/a.ts", "good\n");
      await assertEnds(agent);
    }
  });

  scenario("what the user changed before the first touch is not the agent's", async ({ repo, parent }) => {
    const agent = new Agent(parent);
    for (const turn of [1, 2]) {
      repo.write({ "a.ts": `the user's BAD ${turn}\n` });
      await agent.prompt("go");
      await agent.write("project/notes.md", `${turn}\n`);
      await assertEnds(agent);
    }
  });

  scenario("an interrupted turn's changes count in the next, here and elsewhere", async ({ repo, parent }) => {
    for (const [session, place] of [["here", repo], ["elsewhere", parent]]) {
      const agent = new Agent(place, { session });
      await agent.prompt("go");
      await agent.run(`echo BAD > ${repo.root}/a.ts`);
      await agent.prompt("wait");
      await agent.prompt("go on");
      await assertSentBack(agent);
      await agent.write(`${repo.root}/a.ts`, "good\n");
      await assertEnds(agent);
    }
  });

  scenario("after an interruption, only the files that the agent edited are its own", async ({ repo }) => {
    const agent = new Agent(repo);
    await agent.prompt("go");
    await agent.write("notes.md", "1\n");
    repo.write({ "a.ts": "the user's BAD\n" });
    await agent.prompt("go on");
    await assertEnds(agent);

    Deno.symlinkSync("a.ts", `${repo.root}/link`);
    await agent.prompt("again");
    await agent.write("link", "BAD\n");
    await agent.prompt("go on");
    await assertSentBack(agent);
  });

  scenario("another work tree of the clone counts, and one that is gone is passed over", async ({ box, repo }) => {
    const linked = new Repo(box, `${box.home}/linked`);
    await repo.git("worktree", "add", "-q", linked.root);
    const agent = new Agent(repo);
    await agent.prompt("go");
    await agent.write(`${linked.root}/a.ts`, "BAD\n");
    await assertSentBack(agent, linked);
    await repo.git("worktree", "remove", "--force", linked.root);
    await assertEnds(agent);
  });

  scenario("a teammate's commit of this very minute is not the agent's, however it comes", async ({ box, repo }) => {
    const remote = await repo.addRemote();
    await box.run(["git", "clone", "-q", remote, "mate"]);
    const mate = new Repo(box, `${box.home}/mate`);
    const agent = new Agent(repo);
    const pulls = ["--ff-only", "--rebase", "--no-rebase --no-edit", "--no-rebase --no-commit"];
    for (const [at, how] of pulls.entries()) {
      if (at > 0) await repo.commit({ [`${at}.md`]: "local\n" });
      await agent.prompt("pull");
      await mate.commit({ [`mate${at}.ts`]: "BAD\n" });
      await mate.git("push", "-q");
      assert.equal((await agent.run(`git pull -q ${how}`)).result.code, 0);
      await assertEnds(agent);
    }
  });

  scenario("a change still counts when the turn's first snapshot has been pruned", async ({ repo }) => {
    repo.write({ "notes.md": "uncommitted\n" });
    const agent = new Agent(repo);
    await agent.prompt("go");
    Deno.removeSync(`${repo.root}/.git/harness/objects`, { recursive: true });
    repo.write({ "a.ts": "BAD\n" });
    await assertSentBack(agent);
  });
}

Deno.test("a stop check sees what the command that added a work tree wrote in it", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "a.ts": "good\n" });
  await adopt(repo, POLICIES["a stop check"]);
  const agent = new Agent(repo);
  await agent.prompt("go");
  await agent.run("git worktree add -q ../linked && cd ../linked && echo BAD > a.ts");
  const moved = movedTo(new Repo(box, `${box.home}/linked`), agent);
  await moved.run("ls");
  await assertSentBack(moved);
});
