// The limits, the cost and the robustness of undo's saved files.
import assert from "assert";
import * as fc from "fast-check";
import { MOST_FILE_BYTES, MOST_NEW_FILES } from "../module/gates/undo/limits.ts";
import { prune } from "../module/gates/undo/prune.ts";
import { Vault } from "../module/gates/undo/vault.ts";
import { findRepository } from "../module/git/repository.ts";
import { ifExists } from "../module/marker/files.ts";
import { Store } from "../module/marker/store.ts";
import { Agent, harness } from "./support/hooks.ts";
import { ModuleHost, watchDeno } from "./support/resident.ts";
import { Sandbox } from "./support/sandbox.ts";
import { filesOf, history, project, runTool, tool, undo } from "./support/undo.ts";

const objectsOf = (repo) => Object.keys(filesOf(`${repo.root}/.git/harness/undo/objects`));

Deno.test("an unchanged file is stored once, and build output never", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await runTool(agent, "true");
  const first = objectsOf(repo);
  repo.write({ "copy.txt": "notes\n", "dist/a.js": "a", "node_modules/b/c.js": "c", "debug.log": "d" });
  await runTool(agent, "touch notes.txt; echo b >dist/a.js");
  assert.deepEqual([objectsOf(repo), await history(repo)], [first, []]);
});

Deno.test("the worker takes the snapshot, and a call that changes nothing starts no Deno", async () => {
  using box = new Sandbox();
  const starts = watchDeno(box);
  const { repo, agent } = await project(box, { session: "earlier" });
  await runTool(agent, "true");
  const note = { version: 1, kind: "after", subject: "declined", at: new Date().toISOString(), data: {} };
  await using host = new ModuleHost(repo);
  await host.prompt();
  const run = async (change) => {
    let sent;
    await host.before("Bash", { command: "npm test" }, (call) => host.agent.send("PreToolUse", sent = call));
    change();
    return await host.after(sent);
  };
  // A worker that is slow to start leaves the call to the hook.
  await run(() => {});
  const earlier = starts("pre_tool_use").length;
  repo.write({ "notes.txt": "newer\n" });
  assert.equal((await run(() => {})).stdout, "");
  assert.deepEqual([starts("pre_tool_use").length - earlier, starts("post_tool_use").length], [0, 0]);

  repo.write({ ".git/harness/markers/after/declined.json": JSON.stringify(note) });
  assert.match((await run(() => Deno.removeSync(`${repo.root}/notes.txt`))).notice, /"notes\.txt"/);
  await undo(repo, "--yes");
  assert.equal(repo.read("notes.txt"), "newer\n");
});

Deno.test("what is too large to save is named, and is never removed or overwritten", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  const grow = (path) => `dd if=/dev/null of=${path} bs=1 seek=${MOST_FILE_BYTES + 1} 2>/dev/null`;
  const crowd = `mkdir -p src/crowd; cd src/crowd; seq 0 ${MOST_NEW_FILES} | xargs touch`;
  await box.run(["sh", "-c", `${grow("big.db")}; ${grow("shrinks.db")}; ${crowd}`], { cwd: repo.root });
  const { notice } = await runTool(agent, "rm big.db");
  assert.match(notice, /Too large to save, so undo cannot restore: "big\.db"\.$/);
  const listed = await undo(repo, "--list");
  assert.match(listed, /shrinks\.db +too large: over 32 MB/);
  assert.match(listed, /src\/crowd\/ +too large: over 5000 new files/);

  await runTool(agent, `echo small >shrinks.db; ${grow("dev.db")}; rm notes.txt`);
  assert.match(await undo(repo, "--yes"), /dev\.db +left: it cannot be saved.*shrinks\.db +left: it was not saved/s);
  assert.deepEqual([repo.read("shrinks.db"), repo.read("notes.txt")], ["small\n", "notes\n"]);
  assert.ok(objectsOf(repo).length < 20);
});

Deno.test("pruning drops the oldest entries first, by size and by age", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  for (let round = 0; round < 4; round++) await runTool(agent, "head -c 100000 /dev/urandom >dev.db");
  await prune(new Vault(new Store(`${repo.root}/.git/harness`, "test"), await findRepository(repo.root)), 350_000);
  assert.deepEqual((await history(repo)).map(({ id }) => id), ["4", "3"]);
  const kept = objectsOf(repo).length;

  const past = new Date(Date.now() - 8 * 24 * 60 * 60 * 1000);
  const [entry, growth] = ["undo/3", "undo-growth/vault"].map((name) => `.git/harness/markers/${name}.json`);
  repo.write({
    [entry]: JSON.stringify({ ...JSON.parse(repo.read(entry)), at: past }),
    [growth]: repo.read(growth).replace(/"since":\d+/, `"since":${Number(past)}`),
  });
  await agent.start();
  assert.deepEqual([(await history(repo)).map(({ id }) => id), objectsOf(repo).length], [["4"], kept - 1]);
  assert.match(await undo(repo, "--yes"), /Put 1 file back/);
});

Deno.test("a hook that is killed or cannot write loses no earlier snapshot, and refuses nothing", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  await runTool(agent, "rm .env");
  const git = (await box.run(["sh", "-c", "command -v git"])).stdout.trim();
  const failures = {
    // The hook is git's parent, and the lock is what a git that is killed leaves.
    killed: 'touch "$GIT_INDEX_FILE.lock"; kill -9 $PPID; exit 1',
    full: "echo 'fatal: No space left on device' >&2; exit 128",
  };
  for (const [name, failure] of Object.entries(failures)) {
    repo.write({ "notes.txt": name });
    tool(box, `case "$*" in *update-index*) ${failure} ;; esac; exec ${git} "$@"`, "git");
    const { verdict, notice } = await agent.bash("npm test");
    if (name === "full") assert.deepEqual([verdict, /cannot save.*No space left/.test(notice)], ["pass", true]);
  }
  await harness(repo, ["undo", "--yes"]);
  assert.equal(repo.read(".env"), "PORT=1\n");
  Deno.removeSync(`${box.dir}/bin/git`);
  await runTool(agent, "rm notes.txt");
  await undo(repo, "--yes");
  assert.equal(repo.read("notes.txt"), "full");
});

Deno.test("a command's secret is not stored, and staged work outlives the user's own pruning", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  const token = ["ghp", "R7kq2VxW9mZt4LbN8cYd3HsJ6fGp1AeU5oTi"].join("_");
  await repo.git("add", "-A");
  await agent.bash(`deploy ${token}`);
  await agent.run(`${tool(box, "git reset -q --hard; git gc -q --prune=now")} ${token}`);
  assert.equal((await box.run(["grep", "-r", token, ".git/harness"], { cwd: repo.root })).code, 1);
  await undo(repo, "--yes");
  assert.deepEqual([repo.read("notes.txt"), repo.read("src/app.ts")], ["notes\n", "edited\n"]);
});

const path = fc.array(fc.constantFrom("a", "b", "c d", "é\n*", ".env"), { minLength: 1, maxLength: 3 });
const change = fc.record({
  path,
  content: fc.oneof(fc.uint8Array({ maxLength: 20 }), fc.constantFrom(undefined, "..", "a")),
  mode: fc.constantFrom(0o644, 0o600, 0o755, 0o444),
});

/** Puts a file, a symlink or nothing at each path, in place of whatever stands in the way. */
function apply(root, changes) {
  for (const { path, content, mode } of changes) {
    let at = root;
    for (const [depth, name] of path.entries()) {
      Deno.mkdirSync(at, { recursive: true });
      const info = ifExists(() => Deno.lstatSync(at += `/${name}`));
      if (info && (depth === path.length - 1 || !info.isDirectory)) Deno.removeSync(at, { recursive: true });
    }
    if (typeof content === "string") Deno.symlinkSync(content, at);
    else if (content) Deno.writeFileSync(at, content, { mode });
  }
}

Deno.test("after any damage, an undo gives the same bytes and modes, and so does an undo of that", async () => {
  const changes = fc.array(change, { minLength: 4, maxLength: 12 });
  const property = fc.asyncProperty(changes, changes, changes, async (committed, uncommitted, damage) => {
    using box = new Sandbox();
    const repo = await box.repo({ ".gitignore": ".env\n", ".gitattributes": "* text\n", "victim": "1" });
    apply(repo.root, committed);
    await repo.commit({});
    apply(repo.root, uncommitted);
    const start = filesOf(repo.root);
    const agent = new Agent(repo);
    const call = agent.call("Bash", { command: "tool" });
    assert.equal((await agent.send("PreToolUse", call)).stdout, "");
    apply(repo.root, [...damage, { path: ["victim"] }]);
    const damaged = filesOf(repo.root);
    assert.doesNotMatch((await agent.send("PostToolUse", call)).notice, /cannot/);
    for (const expected of [start, damaged]) {
      await undo(repo, "--yes");
      assert.deepEqual(filesOf(repo.root), expected);
    }
  });
  await fc.assert(property, { seed: 15, numRuns: 8, endOnFailure: true });
});

Deno.test("a commit takes a snapshot only where a git hook could change files", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const agent = new Agent(repo);
  repo.write({ "a.ts": "1", "notes.txt": "mine" });
  await agent.run("git add a.ts && git commit -qm one");
  assert.throws(() => Deno.statSync(`${repo.root}/.git/harness/undo`), Deno.errors.NotFound);

  repo.write({ "a.ts": "2", "../hooks/pre-commit": "#!/bin/sh\nrm notes.txt\n" });
  Deno.chmodSync(`${box.home}/hooks/pre-commit`, 0o755);
  await repo.git("config", "--global", "core.hooksPath", `${box.home}/hooks`);
  assert.match((await agent.run("git commit -qam two")).after.text, /notes\.txt/);
});
