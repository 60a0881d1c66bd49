import assert from "assert";
import { checked, runs, stage } from "./support/checks.ts";
import { Agent } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

Deno.test("a partly staged file is checked as it will be committed, and the checkout is removed", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{}]);
  Deno.mkdirSync(`${box.dir}/tmp`);
  const agent = new Agent(repo, { env: { TMPDIR: `${box.dir}/tmp` } });
  await stage(repo, { "a.ts": "BAD\n" });
  repo.write({ "a.ts": "mended\n" });
  assert.match((await agent.bash("git commit -m x")).text, /a\.ts:1:BAD[^]*work tree differs in: a\.ts/);

  await stage(repo, { "a.ts": "mended\n" });
  repo.write({ "a.ts": "BAD\n" });
  for (const _ of [1, 2]) assert.equal((await agent.bash("git commit -m x")).stdout, "");
  assert.deepEqual([runs(repo), [...Deno.readDirSync(`${box.dir}/tmp`)]], [["scratch", "scratch"], []]);
});

Deno.test("a forgotten new file fails the commit, even after a pass in the work tree", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "sh main.sh", on: ["commit", "stop"] }]);
  await stage(repo, { "main.sh": "grep -q . helper.sh\n" });
  repo.write({ "helper.sh": "true\n" });
  assert.equal((await agent.stop()).stdout, "");
  const { verdict, text } = await agent.bash("git commit -m x");
  assert.equal(verdict, "deny");
  assert.match(text, /differs in: helper\.sh/);
});

Deno.test("a push of another branch checks that branch", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ on: "push" }]);
  await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  await repo.commit({ "a.ts": "BAD" });
  await repo.git("switch", "-q", "main");
  assert.match((await agent.bash("git push origin topic")).text, /a\.ts:1:BAD/);
});

Deno.test("prose, and files outside a check's `files`, force no checkout and lend no pass to other settings", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [
    { name: "all", run: "true" },
    { name: "typed", run: "grep -q lax settings.json", files: "*.ts" },
  ], { "a.ts": "", "settings.json": "strict" });
  await stage(repo, { "a.ts": "new" });
  repo.write({ "notes.md": "an idea" });
  await agent.bash("git commit -m x");
  repo.write({ "settings.json": "lax" });
  assert.equal((await agent.bash("git commit -m x")).stdout, "");
  assert.deepEqual(runs(repo).sort(), ["scratch", "work tree", "work tree", "work tree"]);
  repo.write({ "settings.json": "strict" });
  assert.equal((await agent.bash("git commit -m x")).verdict, "deny");
});

Deno.test("a checkout has the dependencies, generated files and history that tools need", async () => {
  using box = new Sandbox();
  const run = `set -ex
    case $PWD in */.git/*) exit 1 ;; esac
    cat node_modules/dep/index.js packages/app/node_modules/@scope/deep/index.js .env src/generated/api.ts
    [ "$(cat node_modules/@app/lib/a.ts)" = staged ] && [ "$(node_modules/.bin/dep)" = works ] || exit 1
    [ "$(git diff --cached --name-only)" = packages/lib/a.ts ] && [ -z "$(git ls-files -o --exclude-standard)" ] || exit 1
    git log -1 origin/main
    echo overwritten > dist/out.js; rm -rf node_modules`;
  const { repo, agent } = await checked(box, [{ run }], {
    ".gitignore": "node_modules/\n.env\ngenerated/\ndist/\n",
    "packages/app/b.ts": "",
    "packages/lib/a.ts": "",
  });
  await repo.addRemote();
  repo.write({
    "node_modules/dep/index.js": "#!/bin/sh\necho works\n",
    "node_modules/@app/.keep": "",
    "node_modules/.bin/.keep": "",
    "packages/app/node_modules/@scope/deep/index.js": "",
    "src/generated/api.ts": "",
    "dist/out.js": "built",
    ".env": "",
  });
  Deno.chmodSync(`${repo.root}/node_modules/dep/index.js`, 0o755);
  Deno.symlinkSync("../dep/index.js", `${repo.root}/node_modules/.bin/dep`);
  Deno.symlinkSync("../../packages/lib", `${repo.root}/node_modules/@app/lib`);
  await stage(repo, { "packages/lib/a.ts": "staged" });
  repo.write({ "packages/lib/a.ts": "on disk" });

  assert.equal((await agent.bash("git commit -m x")).text, "");
  assert.deepEqual([runs(repo), repo.read("dist/out.js")], [["scratch"], "built"]);
  assert.match(repo.read("node_modules/dep/index.js"), /works/);
});

Deno.test("a submodule is checked at the commit that leaves, not as it was edited", async () => {
  using box = new Sandbox();
  const library = await box.repo({ "lib.ts": "BAD\n" }, "library");
  const { repo, agent } = await checked(box, [{ files: "*.ts", on: ["commit", "stop"] }]);
  await repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
  await stage(repo, { "a.ts": "new" });
  const inner = new Repo(box, `${repo.root}/lib`);
  inner.write({ "lib.ts": "mended\n" });
  assert.equal((await agent.stop()).stdout, "");
  assert.match((await agent.bash("git commit -m x")).text, /lib\/lib\.ts:1:BAD/);
  await inner.commit({});
  assert.equal((await agent.bash("git commit -m x")).verdict, "deny");
  assert.equal((await agent.bash("git add lib && git commit -m x")).text, "");
});

Deno.test("a checkout that cannot be made is no pass", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{}]);
  await stage(repo, { "a.ts": "new" });
  repo.write({ "a.ts": "newer" });
  const { verdict, text } = await new Agent(repo, { env: { TMPDIR: `${box.dir}/missing` } }).bash("git commit -m x");
  assert.equal(verdict, "ask");
  assert.match(text, /scratch checkout failed/);
});
