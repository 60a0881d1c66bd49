// What Harness stores of a work tree, where, and how much.
import assert from "assert";
import * as fc from "fast-check";
import { findRepository } from "../module/git/repository.ts";
import { snapshotWorkTree } from "../module/git/snapshot.ts";
import { readStatus } from "../module/git/status.ts";
import { prune } from "../module/marker/prune.ts";
import { Store } from "../module/marker/store.ts";
import { adopt, Agent } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

const CHECK = `checks: [{ name: test, on: [stop, commit], files: "*.ts", run: "! grep -rl --include='*.ts' BAD ." }]\n`;
const WORKFLOW = `workflows: { work: { default: true, gates: [{ skill: tidy, verify: "true" }] } }\n`;

async function filesIn(repo, folder) {
  return (await repo.box.run(["find", `${repo.root}/.git/${folder}`, "-type", "f"])).stdout.split("\n").sort();
}

for (const [name, format] of [["project", "sha1"], ['a:b "c', "sha256"]]) {
  Deno.test(`no snapshot or planned commit adds an object to the user's store (${format}, in ${name})`, async () => {
    using box = new Sandbox();
    await box.run(["git", "init", "-q", `--object-format=${format}`, name]);
    const repo = new Repo(box, `${box.home}/${name}`);
    await adopt(repo, CHECK + WORKFLOW);
    repo.write({ "private.txt": "a diary\n", "big.bin": "" });
    Deno.truncateSync(`${repo.root}/big.bin`, 300 << 20);
    const before = await filesIn(repo, "objects");
    const agent = new Agent(repo);
    await agent.prompt("go");
    await agent.write("a.ts", "BAD\n");
    assert.match((await agent.stop()).text, /check\.failed/);
    assert.match(
      (await agent.bash("git add a.ts && git commit -m a && git tag -m v v && git push")).text,
      /check\.failed/,
    );

    assert.deepEqual(await filesIn(repo, "objects"), before);
    assert.equal(await repo.git("fsck", "--no-progress"), "");
    assert.ok(parseInt((await box.run(["du", "-sk", `${repo.root}/.git`])).stdout) < 1024);
  });
}

Deno.test("a snapshot gives a clean filter our own folder for the copies that Git LFS makes", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ".gitattributes": "*.bin filter=lfs\n" });
  await adopt(repo, CHECK);
  await repo.git("config", "filter.lfs.clean", 'git config lfs.storage > "$HOME/storage"; cat');
  repo.write({ "private.bin": "x" });
  await new Agent(repo).prompt("go");
  assert.equal(Deno.readTextFileSync(`${box.home}/storage`), `${repo.root}/.git/harness/objects/lfs\n`);
});

Deno.test("objects are pruned by age and down to their limit, the largest first", () => {
  using box = new Sandbox();
  const store = new Store(`${box.dir}/harness`, "test");
  const files = { "aa/old": [1, 31], "aa/tree": [1, 1], "pack/a.pack": [300, 1], "pack/b.pack": [301, 1] };
  for (const [name, [megabytes, days]] of Object.entries({ ...files, "pack/b.idx": [1, 1], "bb/new": [600, 0] })) {
    const path = `${store.dir}/objects/${name}`;
    Deno.mkdirSync(path.replace(/[^/]+$/, ""), { recursive: true });
    Deno.writeTextFileSync(path, "");
    Deno.truncateSync(path, megabytes << 20);
    const time = new Date(Date.now() - days * 86_400_000);
    Deno.utimeSync(path, time, time);
  }
  prune(store);
  const names = (folder) => Array.from(Deno.readDirSync(`${store.dir}/objects/${folder}`), ({ name }) => name);
  assert.deepEqual(["aa", "pack", "bb"].map(names), [["tree"], ["a.pack"], ["new"]]);
});

Deno.test("commits and pushes work under safe.bareRepository=explicit", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  await adopt(repo, CHECK);
  await repo.git("config", "--global", "safe.bareRepository", "explicit");
  const agent = new Agent(repo);
  repo.write({ "a.ts": "good\n" });
  assert.equal(
    (await agent.bash("git switch -c topic && git add . && git commit -m a && git push origin topic")).stdout,
    "",
  );
  repo.write({ "a.ts": "BAD\n" });
  assert.match((await agent.bash("git add . && git commit -m a")).text, /check\.failed/);
});

for (const [layout, folder] of [["a folder", "src/vendor/1/"], ["the root", ""]]) {
  Deno.test(`of thousands of untracked files in ${layout}, few are stored, and the agent's changes are seen`, async () => {
    using box = new Sandbox();
    const repo = await box.repo({ "src/a.ts": "good\n" });
    await adopt(repo, CHECK);
    repo.write(Object.fromEntries(Array.from({ length: 2500 }, (_, n) => [`${folder}${n}.gen.ts`, `${n}\n`])));
    const agent = new Agent(repo);
    for (const path of ["src/new.ts", `${folder}777.gen.ts`, `${folder}zzz.ts`]) {
      await agent.prompt("go");
      repo.write({ [path]: "BAD\n" });
      assert.equal((await agent.stop()).verdict, "block", path);
      repo.write({ [path]: "good\n" });
      assert.equal((await agent.stop()).stdout, "", path);
    }
    assert.ok((await filesIn(repo, "harness/objects")).length < 100);
    repo.write({ [`${folder}2.gen.ts`]: "the user's BAD\n" });
    await agent.prompt("go");
    assert.equal((await agent.stop()).stdout, "");

    repo.write({ ".git/info/exclude": "*.gen.ts\n" });
    await repo.commit({});
    const workTree = { repository: await findRepository(repo.root), store: new Store(`${repo.root}/.git/harness`, "") };
    assert.equal(
      (await snapshotWorkTree({ ...workTree, deadline: Date.now() + 60_000 })).tree,
      await repo.git("rev-parse", "HEAD^{tree}"),
    );
  });
}

Deno.test("a fifo in place of a tracked file, or beside one, does not break a snapshot", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "a.ts": "good\n", "settings": "x\n" });
  await adopt(repo, CHECK);
  await box.run(["sh", "-c", "rm settings; mkfifo settings pipe"], { cwd: repo.root });
  const agent = new Agent(repo);
  assert.equal((await agent.prompt("go")).stdout, "");
  repo.write({ "a.ts": "BAD\n" });
  assert.match((await agent.stop()).text, /check\.failed/);
});

Deno.test("status gives back any file name, with its state", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const name = fc.string({ unit: fc.constantFrom(..." \t\n\"'\\?!#-1u設"), minLength: 1, maxLength: 8 });
  const [names] = await fc.sample(fc.uniqueArray(name, { minLength: 60, maxLength: 60 }), { seed: 10, numRuns: 1 });
  const [staged, untracked] = [names.slice(0, 30), names.slice(30)];
  repo.write(Object.fromEntries(names.map((path) => [path, "1"])));
  await repo.git("--literal-pathspecs", "add", "--", ...staged);
  const found = (await readStatus(repo.root)).map(({ kind, staged, path }) => `${kind} ${staged} ${path}`);
  const expected = [...staged.map((path) => `changed A ${path}`), ...untracked.map((path) => `untracked . ${path}`)];
  assert.deepEqual(found.sort(), expected.sort());
});
