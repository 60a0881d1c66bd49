import assert from "assert";
import { changedPaths, snapshotWorkTree } from "../module/git/snapshot.ts";
import { Store } from "../module/marker/store.ts";
import { Sandbox } from "./support/sandbox.ts";

function snapshot({ root }, likely) {
  const gitDir = `${root}/.git`;
  const store = new Store(`${gitDir}/harness`, "test");
  return snapshotWorkTree(
    { repository: { root, gitDir, commonDir: gitDir }, store, deadline: Date.now() + 60_000 },
    likely,
  );
}

/** Runs git where it sees Harness's objects too. */
async function gitWithOurs({ box, root }, ...args) {
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: `${root}/.git/harness/objects` };
  return (await box.run(["git", ...args], { cwd: root, env })).stdout;
}

Deno.test("a snapshot is the tree that adding everything would give, and leaves the index alone", async () => {
  using box = new Sandbox();
  const repo = await box.repo({
    ".gitignore": "*.log\n",
    "a b.ts": "1",
    "gone": "1",
    "dir/x": "1",
    "file": "1",
    "same": "1",
  });
  assert.equal((await snapshot(repo)).tree, await repo.git("rev-parse", "HEAD^{tree}"));
  for (const path of ["gone", "dir", "file"]) Deno.removeSync(`${repo.root}/${path}`, { recursive: true });
  Deno.symlinkSync("file", `${repo.root}/dir`);
  repo.write({ "a b.ts": "staged", "file/x": "1", "-設定\n'.ts": "new", "x.log": "ignored", "same": "2" });
  await repo.git("add", "a b.ts");
  repo.write({ "a b.ts": "on disk" });
  const index = Deno.readFileSync(`${repo.root}/.git/index`);

  const { head, tree } = await snapshot(repo);
  assert.deepEqual(Deno.readFileSync(`${repo.root}/.git/index`), index);
  await repo.git("add", "-A");
  assert.equal(tree, await repo.git("write-tree"));
  assert.deepEqual(
    await changedPaths(repo.root, head, tree),
    ["-設定\n'.ts", "a b.ts", "dir", "dir/x", "file", "file/x", "gone", "same"],
  );
});

Deno.test("an unborn branch has a snapshot, without the repositories inside it", async () => {
  using box = new Sandbox();
  const repo = await box.repo(null);
  assert.deepEqual(await changedPaths(repo.root, undefined, (await snapshot(repo)).tree), []);
  await box.repo(null, "project/empty");
  await box.repo({ "x": "1" }, "project/nested");
  repo.write({ "a": "1" });
  const { head, tree } = await snapshot(repo);
  assert.deepEqual([head, await changedPaths(repo.root, undefined, tree)], [undefined, ["a"]]);
});

Deno.test("a conflict is held as it stands on disk", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "a": "1\n" });
  await repo.git("switch", "-qc", "other");
  await repo.commit({ "a": "2\n" });
  await repo.git("switch", "-q", "main");
  await repo.commit({ "a": "3\n" });
  await assert.rejects(repo.git("merge", "other"));
  assert.match(await gitWithOurs(repo, "show", `${(await snapshot(repo)).tree}:a`), /<<<<<<</);
});

Deno.test("a large untracked file is not stored, but a change to it is seen", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  repo.write({ "my data.bin": "x".repeat(9 << 20) });
  const first = await snapshot(repo);
  assert.match(await gitWithOurs(repo, "cat-file", "-s", `${first.tree}:my data.bin`), /^1?\d\d\n$/);
  assert.equal((await snapshot(repo)).tree, first.tree);
  repo.write({ "my data.bin": "y".repeat(9 << 20) });
  assert.deepEqual(await changedPaths(repo.root, first.tree, (await snapshot(repo, first.tree)).tree), ["my data.bin"]);
});

Deno.test("many new files make one pack, not an object file each", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  repo.write(Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`many/${n}`, `file ${n}`])));
  const { head, tree } = await snapshot(repo);
  assert.equal((await changedPaths(repo.root, head, tree)).length, 600);
  assert.ok([...Deno.readDirSync(`${repo.root}/.git/harness/objects`)].length < 20);
});

Deno.test("a likely tree is taken only when it is what the work tree holds", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "a": "1" });
  const stale = await repo.git("write-tree");
  repo.write({ "a": "2" });
  await repo.git("add", "a");
  const staged = await repo.git("write-tree");
  for (const likely of [stale, staged]) assert.equal((await snapshot(repo, likely)).tree, staged);
  repo.write({ "a": "1" });
  assert.equal((await snapshot(repo, staged)).tree, stale);
});

Deno.test("a submodule with a new file counts as edited", async () => {
  using box = new Sandbox();
  const [repo, library] = [await box.repo(), await box.repo(undefined, "library")];
  await repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
  assert.deepEqual((await snapshot(repo)).editedSubmodules, []);
  repo.write({ "lib/new.ts": "" });
  assert.deepEqual((await snapshot(repo)).editedSubmodules, ["lib"]);
});

Deno.test({
  name: "a file whose name is not UTF-8 is part of the snapshot",
  ignore: Deno.build.os !== "linux",
  async fn() {
    using box = new Sandbox();
    const repo = await box.repo();
    await box.run(["sh", "-c", `echo x > "$(printf 'caf\\351.ts')"`], { cwd: repo.root });
    const { tree } = await snapshot(repo);
    await repo.git("add", "-A");
    assert.equal(tree, await repo.git("write-tree"));
  },
});
