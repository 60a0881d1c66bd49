// What `harness undo` puts back, and what it leaves.
import assert from "assert";
import { adopt, Agent, harness, overrideCode } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";
import { filesOf, history, project, runTool, tool, undo } from "./support/undo.ts";

for (const host of ["claude", "codex"]) {
  Deno.test(`${host}: undo shows what a script did, puts it back on a yes, and can be undone`, async () => {
    using box = new Sandbox();
    const { repo, agent } = await project(box, { host });
    const [start, gitDir] = [filesOf(repo.root), filesOf(`${repo.root}/.git`)];
    await runTool(agent, "rm -r src .env README.md; : >dev.db; mv notes.txt moved.txt");
    const damaged = filesOf(repo.root);

    const shown = await harness(repo, ["undo"]);
    assert.equal(shown.code, 1);
    assert.match(
      shown.stdout,
      /^1 .* tool\n.*removed +\.env +restore\n.*emptied +dev\.db.*created +moved\.txt +remove/s,
    );
    assert.deepEqual(filesOf(repo.root), damaged);

    assert.match(await undo(repo, "--yes"), /Put 6 files back\. To take this back: harness undo 2/);
    assert.deepEqual(filesOf(repo.root), start);
    await undo(repo, "2", "--yes");
    assert.deepEqual(filesOf(repo.root), damaged);
    assert.deepEqual((await history(repo)).map(({ command }) => command), ["harness undo 2", "harness undo 1", "tool"]);
    const theirs = Object.entries(filesOf(`${repo.root}/.git`)).filter(([path]) => !path.startsWith("harness/"));
    assert.deepEqual(Object.fromEntries(theirs), gitDir);
    assert.equal(Deno.statSync(`${repo.root}/.git/harness`).mode & 0o077, 0);
  });
}

Deno.test("later work stays, and a file that changed again is put back only by its path", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await runTool(agent, "echo broken >src/app.ts; rm notes.txt; echo made >made.txt");
  repo.write({
    "src/app.ts": "mended by hand\n",
    "README.md": "later\n",
    "made.txt": "mine now\n",
    "new.txt": "new\n",
  });
  await runTool(agent, "echo only new >other.txt");

  assert.match(await undo(repo, "--yes"), /src\/app\.ts +left: it has changed again since/);
  const texts = ["notes.txt", "src/app.ts", "README.md", "made.txt", "new.txt"].map((path) => repo.read(path));
  assert.deepEqual(texts, ["notes\n", "mended by hand\n", "later\n", "mine now\n", "new\n"]);
  await undo({ box, root: `${repo.root}/src` }, "1", "app.ts", "--yes");
  assert.equal(repo.read("src/app.ts"), "edited\n");
  await undo(repo, "--yes");
  assert.equal(repo.read("src/app.ts"), "mended by hand\n");

  for (const args of [["99"], ["1", "README.md"], ["1", "../elsewhere"], ["--list", "1"]]) {
    assert.equal((await harness(repo, ["undo", "--yes", ...args])).code, 2, args.join(" "));
  }
});

Deno.test("a destructive command or edit that the user allowed can be undone, and raises no alarm", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  repo.write({ ".claude/settings.json": "{}" });
  const start = filesOf(repo.root);
  const { before, after } = await agent.run("git reset --hard && git clean -fdx", { yes: true });
  assert.deepEqual([before.verdict, after.stdout], ["ask", ""]);
  await undo(repo, "--yes");
  assert.deepEqual(filesOf(repo.root), start);

  assert.equal((await agent.write(".claude/settings.json", "[]", { yes: true })).before.verdict, "ask");
  await undo(repo, "--yes");
  assert.deepEqual(filesOf(repo.root), start);

  const codex = new Agent(repo, { host: "codex" });
  await harness(repo, ["override", overrideCode(await codex.bash("rm -rf src"))]);
  assert.equal((await codex.run("rm -rf src")).after.stdout, "");
  await undo(repo, "--yes");
  assert.deepEqual(filesOf(repo.root), start);
});

Deno.test("a harmless or refused call takes no snapshot, and neither does any under `undo: false`", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box, { host: "codex" });
  const token = ["ghp", "R7kq2VxW9mZt4LbN8cYd3HsJ6fGp1AeU5oTi"].join("_");
  repo.write({ "client.js": `connect("${token}")\n` });
  const harmless = ["cat README.md", "git add notes.txt", "mkdir -p build && echo 1 >build/stamp", "ls >/tmp/list"];
  for (const command of [...harmless, "harness undo --list"]) assert.equal((await agent.bash(command)).stdout, "");
  for (const command of ["tool; git reset --hard", "git add . && git commit -m x && tool"]) {
    assert.equal((await agent.bash(command)).verdict, "deny");
  }
  Deno.removeSync(`${repo.root}/client.js`);
  await adopt(repo, "undo: false\n");
  assert.equal((await runTool(agent, "rm .env")).stdout, "");
  assert.throws(() => Deno.statSync(`${repo.root}/.git/harness/undo`), Deno.errors.NotFound);
  assert.match(await undo(repo), /Nothing to undo: `undo` is off/);
});

Deno.test("`undo: false` waits for trust", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await adopt(repo, "version: 1\n");
  repo.write({ "harness.yaml": "undo: false\n" });
  assert.match((await agent.run(tool(box, "rm .env"))).after.notice, /harness undo 1/);
});

Deno.test("an agent's undo needs the user's yes, and its list does not", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await runTool(agent, "rm .env");
  for (const command of ["harness undo", "harness -C . undo 1 -y", "harness undo 1 -y -- --list", "env harness undo"]) {
    assert.match((await agent.bash(command)).text, /harness\.user-only/, command);
  }
  assert.match((await agent.run("harness undo --list")).result.stdout, /1 removed +tool/);
  const { after } = await agent.run("harness undo --yes", { yes: true });
  assert.deepEqual([repo.read(".env"), after.stdout], ["PORT=1\n", ""]);
  assert.deepEqual((await history(repo)).map(({ command }) => command), ["harness undo 1", "tool"]);
});

Deno.test("files come back byte for byte, whatever the project's filters and line endings", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ".gitattributes": "* text=auto\n*.up filter=upper\n*.c ident\n" });
  await repo.git("config", "--global", "filter.upper.clean", "tr a-z A-Z");
  await repo.git("config", "--global", "core.autocrlf", "input");
  const many = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`many/${n}.txt`, `${n}\n`]));
  await repo.commit({ ...many, "dos.txt": "a\r\nb\r\n", "a.up": "lower\n", "a.c": "$Id: x $\n", "hidden.txt": "1\n" });
  await repo.git("update-index", "--assume-unchanged", "hidden.txt");
  repo.write({ "hidden.txt": "2\n", "mixed.txt": "a\r\nb\n", ":(glob)*": "1", "-rf": "2", "a\n\"b' $c\\é": "3" });
  Deno.chmodSync(`${repo.root}/many/1.txt`, 0o600);
  Deno.chmodSync(`${repo.root}/-rf`, 0o750);
  Deno.symlinkSync("/nowhere", `${repo.root}/link`);
  const start = filesOf(repo.root);
  await runTool(new Agent(repo), "rm -r ./* .gitattributes");
  await undo(repo, "--yes");
  assert.deepEqual(filesOf(repo.root), start);
});

Deno.test("undo never writes through a symlink, nor over a folder of later work", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  const outside = new Repo(box, `${box.home}/outside`);
  outside.write({ "app.ts": "outside\n" });
  const [start, theirs] = [filesOf(repo.root), filesOf(outside.root)];
  const damage = "rm -r src .env notes.txt; ln -s ../outside src; ln -s ../outside/app.ts .env; mkdir -p notes.txt/a";
  await runTool(agent, `${damage}; echo 1 >notes.txt/b`);
  await undo(repo, "--yes");
  assert.deepEqual(filesOf(repo.root), start);

  await runTool(agent, "rm -r src notes.txt");
  Deno.symlinkSync("../outside", `${repo.root}/src`);
  repo.write({ "notes.txt/later": "later\n" });
  const { code, stdout } = await harness(repo, ["undo", "3", ".", "--yes"]);
  assert.equal(code, 3);
  assert.match(stdout, /notes\.txt +left: a folder with other files.*src\/app\.ts +left: "src" is no longer a folder/s);
  assert.deepEqual([filesOf(outside.root), repo.read("notes.txt/later")], [theirs, "later\n"]);
});

Deno.test("each work tree and nested repository has its own history", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  const [linked, nested] = [new Repo(box, `${box.home}/linked`), await box.repo(null, "project/nested")];
  await repo.git("worktree", "add", "-q", linked.root);
  for (const each of [linked, nested]) each.write({ "draft.txt": each.root });
  const name = tool(box, "rm draft.txt");
  const { after } = await agent.run(`(cd ../linked && ${name}); (cd nested && ${name})`);
  for (const each of [linked, nested]) {
    assert.ok(after.notice.includes(`harness -C ${each.root} undo 1`), after.notice);
    await undo(each, "--yes");
    assert.equal(each.read("draft.txt"), each.root);
  }
  assert.match(await undo(repo, "--list"), /^Empty.*nested\/ +a repository of its own/s);

  // Its files were there all along, so an undo must not take them for new.
  await runTool(agent, "rm -rf nested/.git notes.txt");
  await undo(repo, "--yes");
  assert.deepEqual([nested.read("draft.txt"), repo.read("notes.txt")], [nested.root, "notes\n"]);
});

Deno.test("what an interrupted or background command removed comes back, without the later edits", async () => {
  for (const background of [false, true]) {
    using box = new Sandbox();
    const { repo, agent } = await project(box);
    const call = agent.call("Bash", { command: "tool", run_in_background: background });
    await agent.send("PreToolUse", call);
    if (background) await agent.send("PostToolUse", call);
    Deno.removeSync(`${repo.root}/.env`);
    repo.write({ "src/app.ts": "later\n" });
    assert.match(await undo(repo, "--yes"), /tool\nIts end is not known.*src\/app\.ts +left: this may be later work/s);
    assert.deepEqual([repo.read(".env"), repo.read("src/app.ts")], ["PORT=1\n", "later\n"]);
  }
});

Deno.test("a file that goes between commands is listed, and comes back only by its ID", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await runTool(agent, "true");
  Deno.removeSync(`${repo.root}/notes.txt`);
  assert.equal((await runTool(agent, "true")).stdout, "");
  assert.match(await undo(repo, "--yes"), /Nothing to undo/);
  await undo(repo, "1", "--yes");
  assert.equal(repo.read("notes.txt"), "notes\n");
});

Deno.test("calls that overlap lose nothing, and a harmless one does not end another's watch", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  const start = filesOf(repo.root);
  const calls = ["first", "second", "third"].map((command) => agent.call("Bash", { command }));
  await agent.send("PreToolUse", calls[0]);
  await agent.run("ls");
  Deno.removeSync(`${repo.root}/.env`);
  await Promise.all(calls.slice(1).map((call) => agent.send("PreToolUse", call)));
  assert.match((await agent.send("PostToolUse", calls[0])).notice, /"\.env"/);
  assert.equal((await agent.send("PostToolUse", calls[2])).stdout, "");
  Deno.removeSync(`${repo.root}/notes.txt`);
  assert.match((await agent.send("PostToolUse", calls[1])).notice, /"notes\.txt"/);
  for (const { id } of await history(repo)) await undo(repo, id, "--yes");
  assert.deepEqual(filesOf(repo.root), start);
});

Deno.test("undo works without a commit, with SHA-256, and in a folder with an awkward name", async () => {
  using box = new Sandbox();
  const repo = new Repo(box, `${box.home}/a, 'b': "c" *`);
  repo.write({ "draft.txt": "draft\n" });
  await repo.git("init", "-q", "--object-format=sha256");
  const agent = new Agent(repo);
  for (const script of [": >draft.txt", "rm draft.txt"]) {
    assert.equal((await runTool(agent, "true")).stdout, "");
    assert.match((await runTool(agent, script)).notice, /in 1 file: "draft\.txt"/);
    await undo(repo, "--yes");
    assert.equal(repo.read("draft.txt"), "draft\n");
  }
});

Deno.test("a command that removes its own folder, or a linked work tree, is no trouble", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await repo.git("worktree", "add", "-q", "../linked");
  const removal = await agent.run(`(cd ../linked && ${tool(box, "true")}) && git worktree remove ../linked`);
  assert.deepEqual([removal.before.stdout, removal.result.code, removal.after.stdout], ["", 0, ""]);
  const call = agent.call("Bash", { command: "tool" }, { cwd: `${repo.root}/src` });
  await agent.send("PreToolUse", call);
  Deno.removeSync(`${repo.root}/src`, { recursive: true });
  assert.match((await agent.send("PostToolUse", call)).notice, /in 1 file: "src\/app\.ts"/);
});
