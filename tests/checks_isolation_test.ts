// A scratch checkout neither reads the work tree nor writes to it. Where it would, the work tree is used with care.
import assert from "assert";
import * as fc from "fast-check";
import { resolve } from "../module/core/paths.ts";
import { leadsOut } from "../module/gates/checks/isolation.ts";
import { checked, runs, stage } from "./support/checks.ts";
import { Agent, harness } from "./support/hooks.ts";
import { Sandbox, writeFiles } from "./support/sandbox.ts";

const FILES = { ".gitignore": ".venv/\nnode_modules/\ndist/\n*.db\n.env\n", "lib/x.py": "good\n", "other.py": "" };
const SITE = "lib/python3.12/site-packages";

function link(target, path) {
  Deno.mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true });
  Deno.symlinkSync(target, path);
}

/** Each sets up one way out of a checkout, and may give variables for the host. */
const WAYS_OUT = {
  "x.pth": (repo) => repo.write({ [`.venv/${SITE}/x.pth`]: `${repo.root}/lib\n` }),
  "x.egg-link": (repo) => repo.write({ [`.venv/${SITE}/x.egg-link`]: `${repo.root}\n.` }),
  "_finder.py": (repo) => repo.write({ [`.venv/${SITE}/__editable___x_finder.py`]: `M = {'x': '${repo.root}/lib/x'}` }),
  "bin/pytest": (repo) => repo.write({ ".venv/bin/pytest": `#!${repo.root}/.venv/bin/python\n` }),
  "aliased.pth": (repo) => {
    link(repo.root, `${repo.box.home}/alias`);
    repo.write({ [`.venv/${SITE}/aliased.pth`]: `${repo.box.home}/alias/lib\n` });
  },
  "outer.pth": ({ box, root }) => writeFiles(box.home, { [`.local/${SITE}/outer.pth`]: `${root}/lib\n` }),
  "node_modules/absolute": ({ root }) => link(`${root}/lib`, `${root}/node_modules/absolute`),
  "node_modules/@a/escapes": ({ root }) => link("../../../project/lib", `${root}/node_modules/@a/escapes`),
  "link tracked": async (repo) => {
    link(`${repo.root}/lib`, `${repo.root}/tracked`);
    await repo.commit({});
  },
  "../sibling": async (repo) => {
    writeFiles(repo.box.home, { "sibling/Cargo.toml": "" });
    await repo.commit({ "app/Cargo.toml": 'sibling = { path = "../../sibling" }\n' });
  },
  "PYTHONPATH": ({ root }) => ({ PYTHONPATH: `/nowhere:${root}/lib` }),
};

for (const [name, arrange] of Object.entries(WAYS_OUT)) {
  Deno.test(`a broken staged file with a good one on disk is refused, given ${name}`, async () => {
    using box = new Sandbox();
    const { repo } = await checked(box, [{ run: "! grep BAD lib/x.py" }], FILES);
    const agent = new Agent(repo, { env: await arrange(repo) });
    await stage(repo, { "lib/x.py": "BAD\n" });
    repo.write({ "lib/x.py": "mended\n" });
    const { verdict, text } = await agent.bash("git commit -m x");
    assert.deepEqual([verdict, runs(repo)], ["deny", ["work tree"]]);
    assert.match(text, /differs in lib\/x\.py[^]*Stage those files/);
    assert.ok(text.includes(name), text);
    assert.equal((await agent.bash("git commit -am x")).stdout, "");
    assert.equal(runs(repo).length, 1);
  });
}

Deno.test("without a checkout a failure refuses, and a commit of whole files passes but still owes the check", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "! grep -r BAD lib other.py" }], FILES);
  await repo.addRemote();
  WAYS_OUT["x.pth"](repo);
  await stage(repo, { "lib/x.py": "new\n" });
  repo.write({ "other.py": "BAD" });
  assert.match((await agent.bash("git commit -m x")).text, /rule check\.failed[^]*ran in the work tree/);
  repo.write({ "other.py": "later" });
  assert.equal((await agent.run("git commit -m x")).result.code, 0);
  assert.match((await agent.bash("git push")).text, /could not run[^]*differs in other\.py/);
  await repo.git("stash");
  assert.deepEqual([(await agent.bash("git push")).stdout, runs(repo).length], ["", 3]);
});

Deno.test("whatever a check does in a checkout, nothing of the user's changes", async () => {
  using box = new Sandbox();
  const run =
    `rm -r dist/*; echo new > dev.db; echo patched >> node_modules/dep/index.js; echo "$PWD" > .venv/${SITE}/x.pth
    mkdir -p ../neighbour; echo x > ../neighbour/new; git add -A; git tag made; git config made.by check`;
  const { repo, agent } = await checked(box, [{ run }], FILES);
  const ignored = {
    ...Object.fromEntries(Array.from({ length: 5100 }, (_, n) => [`dist/${n}.js`, "built"])),
    "dev.db": "x".repeat(30 << 20),
    "node_modules/dep/index.js": "original",
    [`.venv/${SITE}/x.pth`]: "",
  };
  repo.write(ignored);
  await stage(repo, { "lib/x.py": "staged" });
  repo.write({ "lib/x.py": "on disk" });
  assert.deepEqual([(await agent.bash("git commit -m x")).stdout, runs(repo)], ["", ["scratch"]]);
  for (const [path, text] of Object.entries(ignored)) assert.ok(repo.read(path) === text, path);
  assert.deepEqual([await repo.git("tag"), repo.read(".git/config").includes("made")], ["", false]);
  assert.throws(() => repo.read("../neighbour/new"));
});

Deno.test("logs and editors' settings that name the work tree, and links within it, allow a checkout", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}], { ...FILES, "t.py": "open('../../../../etc/passwd'); '../absent'" });
  repo.write({ "dist/build.log": repo.root, "dist/a.js.map": repo.root, ".env": `OLD=${repo.root}-old/x` });
  link("../lib", `${repo.root}/node_modules/lib`);
  await stage(repo, { "a.ts": "staged" });
  repo.write({ "a.ts": "BAD" });
  const env = { CLAUDE_PROJECT_DIR: repo.root, OLDPWD: `${repo.root}/lib` };
  assert.equal((await new Agent(repo, { ...agent.options, env }).bash("git commit -m x")).stdout, "");
});

Deno.test("ignored files above the limit are not copied", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{}], FILES);
  await box.run(["sh", "-c", "mkdir dist && cd dist && seq 100001 | xargs touch"], { cwd: repo.root });
  await stage(repo, { "a.ts": "BAD" });
  repo.write({ "a.ts": "good" });
  assert.match((await agent.bash("git commit -m x")).text, /too much to copy/);
});

Deno.test("line-end conversion and filters of the repository do not count as changed files", async () => {
  for (
    const [settings, attributes] of [
      [[["core.autocrlf", "true"]], ""],
      [[["filter.case.smudge", "tr a-z A-Z"], ["filter.case.clean", "tr A-Z a-z"]], "*.ts filter=case\n"],
    ]
  ) {
    using box = new Sandbox();
    const { repo, agent } = await checked(box, [{ run: "touch *.ts; git diff --exit-code -- '*.ts'" }]);
    for (const setting of settings) await repo.git("config", ...setting);
    repo.write({ ".git/info/attributes": attributes });
    await stage(repo, { "a.ts": "staged\n" });
    repo.write({ "a.ts": "on disk\n" });
    assert.deepEqual([(await agent.bash("git commit -m x")).text, runs(repo)], ["", ["scratch"]]);
  }
});

Deno.test("a checkout is private, and the next hook of any kind removes one that a killed hook left", async () => {
  using box = new Sandbox();
  const run = 'touch "$HOME/started"; sleep 600';
  const { repo } = await checked(box, [{ run }], FILES);
  const tmp = `${box.dir}/tmp`;
  Deno.mkdirSync(tmp);
  const agent = new Agent(repo, { env: { TMPDIR: tmp } });
  await stage(repo, { "a.ts": "staged" });
  repo.write({ "a.ts": "on disk", ".env": "A=1" });
  const left = () => [...Deno.readDirSync(tmp)].map(({ name }) => Deno.statSync(`${tmp}/${name}`).mode & 0o777);

  for (
    const next of [() => agent.prompt("go"), () => agent.send("PostToolUse", agent.call("Bash", { command: "ls" }))]
  ) {
    const hook = new Deno.Command("sh", {
      args: ["-c", agent.commandLine("PreToolUse", "Bash")],
      cwd: repo.root,
      clearEnv: true,
      env: { ...box.env, ...agent.env },
      stdin: "piped",
      detached: true,
    }).spawn();
    const payload = agent.payload("PreToolUse", agent.call("Bash", { command: "git commit -m x" }));
    await new Blob([payload]).stream().pipeTo(hook.stdin);
    await box.run(["sh", "-c", "for _ in $(seq 600); do rm started 2>/dev/null && exit; sleep 0.1; done"]);
    await next();
    assert.deepEqual(left(), [0o700]);
    Deno.kill(-hook.pid, "SIGKILL");
    await hook.status;
    await next();
    assert.deepEqual(left(), []);
  }
});

Deno.test("`harness ci` on a clean clone runs in place", async () => {
  using box = new Sandbox();
  const { repo } = await checked(box, [{ on: "stop" }], FILES);
  await repo.commit({ "a.ts": "good" });
  WAYS_OUT["x.pth"](repo);
  for (const _ of [1, 2]) assert.equal((await harness(repo, ["ci", "--base", "HEAD~"])).code, 0);
  assert.deepEqual(runs(repo), ["work tree", "work tree"]);
});

Deno.test("a link that is taken to stay inside does so wherever the checkout lies", () => {
  const parts = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 5 }).map((p) => p.join("/"));
  fc.assert(
    fc.property(parts("a", "root"), parts("a", "root", "..", ".", ""), (path, target) => {
      if (leadsOut(`./${path}`, target)) return;
      for (const root of ["/x/root", "/x/other"]) {
        assert.ok(`${resolve(resolve(`${root}/${path}`, ".."), target)}/`.startsWith(`${root}/`));
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});
