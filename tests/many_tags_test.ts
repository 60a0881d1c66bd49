// The work that a push costs follows its history, not its number of refs.
import assert from "assert";
import { describedPush } from "../module/git/plan/mod.ts";
import { findRepository } from "../module/git/repository.ts";
import { adopt, Agent } from "./support/hooks.ts";
import { type Repo, Sandbox } from "./support/sandbox.ts";

/** Adds `count` commits on top of main, each with a tag, as the branch `name`. */
async function addTagged(repo: Repo, name: string, count: number, text = (n: number) => `${n}`) {
  const input = Array.from(
    { length: count },
    (_, n) =>
      `commit refs/heads/${name}\ncommitter T <t@example.com> ${1e9 + n} +0000\ndata 1\nx\n${
        n === 0 ? "from refs/heads/main\n" : ""
      }M 644 inline ${name}\ndata <<END\n${text(n)}\nEND\n\nreset refs/tags/${name}-${n}\nfrom refs/heads/${name}\n\n`,
  ).join("");
  const { code, stderr } = await repo.box.run(["git", "fast-import", "--quiet"], { cwd: repo.root, input });
  assert.equal(code, 0, stderr);
}

Deno.test("`git push --tags` checks only the tips that no other pushed tip contains", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, `checks:\n  - name: count\n    run: git rev-parse HEAD >> ${box.dir}/runs\n    on: [push]\n`);
  await repo.addRemote();
  await addTagged(repo, "one", 30);
  await addTagged(repo, "two", 20);
  assert.equal((await new Agent(repo).bash("git push --tags")).stdout, "");
  const runs = Deno.readTextFileSync(`${box.dir}/runs`).trim().split("\n");
  assert.deepEqual(runs.sort(), (await repo.git("rev-parse", "one", "two")).split("\n").sort());
});

Deno.test("a secret in a tag that a later tag contains is still found", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  const token = ["ghp", "x7Kq2Lm9Zr4Tv8Wb1Nc6Yd3Hf5Jg0PsAeUiO"].join("_");
  await addTagged(repo, "one", 5, (n) => n === 2 ? token : `${n}`);
  assert.match((await new Agent(repo).bash("git push --tags")).text, /secrets\.push/);
});

Deno.test("a push names each commit once, however many refs hold it", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await repo.addRemote();
  await addTagged(repo, "one", 1000);
  const refs = (await repo.git("show-ref")).split("\n").map((row) => row.split(" ")).map(([id, ref]) => ({ id, ref }));
  const push = await describedPush((await findRepository(repo.root))!, "origin", refs);
  assert.deepEqual([push.commits.length, push.updates?.map(({ ref }) => ref)], [1000, ["refs/heads/one"]]);
});
