// Rough conditions. Whatever happens, a gate refuses or says that it could not run; it never passes in silence.
import assert from "assert";
import * as fc from "fast-check";
import { readLog } from "../module/marker/log.ts";
import { Store } from "../module/marker/store.ts";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { PLUGIN_ROOT, Repo, Sandbox, writeFiles } from "./support/sandbox.ts";

const TOKEN = ["ghp", "Zq8xW2mK7vN4pL9cR3tY6uB1aD5fG0hJsE2i"].join("_");
const POLICY =
  "guard: {rules: [{id: no-publish, command: npm publish}]}\nchecks: [{name: sound, run: '! grep -q bad a.ts'}]\n";
const COMMIT = "git add -A && git commit -m x";
const COUNTER = { name: "counter" };

/** Adds one to a counter and a line to the log, `times` times, and prints a dot after each. */
const WRITER = `
import { Store } from "${new URL("../module/marker/store.ts", import.meta.url)}";
import { appendLog } from "${new URL("../module/marker/log.ts", import.meta.url)}";
const store = new Store(Deno.args[0], "test");
for (let n = 0; n < Number(Deno.args[1]); n++) {
  store.update({ name: "counter" }, "n", (old) => ({ data: { n: (old?.data.n ?? 0) + 1, pad: "x".repeat(50_000) } }));
  appendLog(store, { gate: "test", outcome: "noted" });
  Deno.stdout.writeSync(new Uint8Array([46]));
}
`;

function startWriter(box, times) {
  const args = ["run", "-A", "--no-config", `${box.dir}/writer.js`, `${box.dir}/store`, String(times)];
  return new Deno.Command(Deno.execPath(), { args, stdout: "piped" }).spawn();
}

function filesUnder(dir) {
  return [...Deno.readDirSync(dir)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesUnder(`${dir}/${name}`) : `${dir}/${name}`
  );
}

/** In a work tree with POLICY trusted: its rule, its check and the secret scan each stop, and good work passes. */
async function assertGated(repo, agent = new Agent(repo)) {
  assert.match((await agent.bash("npm publish")).text, /rule no-publish/);
  repo.write({ "a.ts": "bad\n" });
  assert.match((await agent.bash(COMMIT)).text, /rule check\.failed/);
  repo.write({ "a.ts": `send("${TOKEN}");\n` });
  assert.match((await agent.bash(COMMIT)).text, /rule secrets\./);
  repo.write({ "a.ts": "good\n" });
  assert.equal((await agent.bash(COMMIT)).stdout, "");
}

Deno.test("64 hooks at once lose no log line, and run their check once", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "checks: [{name: count, run: echo >> ../runs}]");
  repo.write({ "a.ts": "1" });
  const agent = new Agent(repo, { host: "codex" });
  const answers = await Promise.all(
    Array.from({ length: 64 }, (_, n) => agent.bash(n % 2 ? COMMIT : `terraform destroy -var n=${n}`)),
  );
  assert.deepEqual(answers.map(({ verdict }) => verdict), answers.map((_, n) => n % 2 ? "pass" : "deny"));
  assert.equal(repo.read("../runs"), "\n");
  const outcomes = Object.groupBy(readLog(new Store(`${repo.root}/.git/harness`, "test")), ({ outcome }) => outcome);
  assert.deepEqual([outcomes.refused.length, outcomes.passed.length, outcomes.reused.length], [32, 1, 31]);
});

Deno.test("64 writers at once lose no update", async () => {
  using box = new Sandbox();
  writeFiles(box.dir, { "writer.js": WRITER });
  await Promise.all(Array.from({ length: 64 }, () => startWriter(box, 5).output()));
  const store = new Store(`${box.dir}/store`, "test");
  assert.deepEqual([store.read(COUNTER, "n").data.n, [...readLog(store)].length], [320, 320]);
});

Deno.test("200 kills in the middle of updates corrupt nothing and leave no stuck lock", async () => {
  using box = new Sandbox();
  writeFiles(box.dir, { "writer.js": WRITER });
  const store = new Store(`${box.dir}/store`, "test");
  let acknowledged = 0;
  for (const delays of await fc.sample(fc.array(fc.nat(8), { minLength: 4, maxLength: 4 }), { seed: 7, numRuns: 50 })) {
    await Promise.all(delays.map(async (delay) => {
      const child = startWriter(box, Infinity);
      let timer;
      for await (const dots of child.stdout) {
        acknowledged += dots.length;
        timer ??= setTimeout(() => child.kill("SIGKILL"), delay);
      }
      await child.status;
    }));
    assert.ok(store.update(COUNTER, "n", () => undefined).data.n >= acknowledged);
  }
  assert.ok([...readLog(store)].length >= acknowledged);
  assert.deepEqual([...store.problems].filter((problem) => problem.includes("marker")), []);
});

Deno.test("hooks killed at random moments leave the gates, the index and the markers whole", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, POLICY);
  const agent = new Agent(repo);
  const index = Deno.readFileSync(`${repo.root}/.git/index`);
  const delays = await fc.sample(fc.noBias(fc.integer({ min: 20, max: 200 })), { seed: 8, numRuns: 40 });
  for (const [n, delay] of delays.entries()) {
    repo.write({ "a.ts": `${n % 2 ? "bad" : "good"} ${n}\n` });
    const child = new Deno.Command("sh", {
      args: ["-c", agent.commandLine("PreToolUse", "Bash")],
      cwd: repo.root,
      clearEnv: true,
      env: { ...box.env, ...agent.env },
      detached: true,
      stdin: "piped",
      stdout: "null",
    }).spawn();
    await new Blob([agent.payload("PreToolUse", agent.call("Bash", { command: COMMIT }))]).stream().pipeTo(child.stdin);
    await new Promise((resolve) => setTimeout(resolve, delay));
    await box.run(["sh", "-c", `kill -9 -${child.pid}`]);
    await child.status;
  }
  assert.deepEqual(Deno.readFileSync(`${repo.root}/.git/index`), index);
  await assertGated(repo, agent);
});

for (
  const [damage, change] of Object.entries({
    "truncated": (text) => text.slice(0, text.length >> 1),
    "from a newer version": (text) => text.replace('"version":1', '"version":2'),
  })
) {
  Deno.test(`markers that are ${damage} are reported, and pass nothing`, async () => {
    using box = new Sandbox();
    const repo = await box.repo();
    await adopt(repo, "checks: [{name: flag, run: test ! -e ../flag}]");
    repo.write({ "a.ts": "1" });
    const agent = new Agent(repo);
    assert.equal((await agent.bash(COMMIT)).stdout, "");
    writeFiles(box.home, { flag: "" });
    for (const [folder, rule] of [["markers", /rule check\.failed/], ["kept", /rule policy\./]]) {
      for (const path of filesUnder(`${repo.root}/.git/harness/${folder}`)) {
        Deno.writeTextFileSync(path, change(Deno.readTextFileSync(path)));
      }
      const { text, notice } = await agent.bash(COMMIT);
      assert.match(text, rule);
      assert.match(notice, /Cannot read the marker/);
    }
  });
}

const canMount = Deno.build.os === "linux" &&
  (await new Deno.Command("unshare", { args: ["-rm", "true"] }).output().catch(() => undefined))?.success;

for (
  const [state, mount] of Object.entries({
    "read-only": "mount --bind .git .git && mount -o remount,bind,ro .git",
    "full":
      "cp -a .git ../saved && mount -t tmpfs -o size=1m none .git && cp -a ../saved/. .git && rm -rf ../saved && " +
      "{ cat /dev/zero >.git/filler 2>/dev/null || true; }",
  })
) {
  Deno.test(
    `with a ${state} git dir, harmless commands run and nothing else passes`,
    { ignore: !canMount },
    async () => {
      using box = new Sandbox();
      const repo = await box.repo();
      await adopt(repo, POLICY);
      const agent = new Agent(repo, { host: "codex" });
      const line = agent.commandLine("PreToolUse", "Bash");
      agent.commandLine = () => `unshare -rm sh -c '${mount} && exec sh -c "$LINE"'`;
      agent.options.env = { LINE: line };
      assert.equal((await agent.bash("ls")).verdict, "pass");
      assert.match((await agent.bash("npm publish")).text, /rule no-publish/);
      for (const text of ["bad\n", `send("${TOKEN}");\n`]) {
        repo.write({ "a.ts": text });
        assert.equal((await agent.bash(COMMIT)).verdict, "deny");
      }
    },
  );
}

const SHAPES = {
  "a path with spaces, commas and Japanese": (box) => box.repo(undefined, "my work, 設定/a, b"),
  "an unborn repository": (box) => box.repo(null),
  "a detached HEAD": async (box) => {
    const repo = await box.repo();
    await repo.git("checkout", "-q", "--detach");
    return repo;
  },
  "a shallow clone": async (box) => {
    const origin = await box.repo(undefined, "origin");
    await origin.commit({ "b.ts": "2" });
    await origin.git("clone", "-q", "--depth=1", `file://${origin.root}`, "../shallow");
    return new Repo(box, `${box.home}/shallow`);
  },
  "a submodule": async (box) => {
    const [parent, library] = [await box.repo(), await box.repo(undefined, "library")];
    await parent.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
    return new Repo(box, `${parent.root}/lib`);
  },
  "a work tree of a bare repository": async (box) => {
    const origin = await box.repo(undefined, "origin");
    await origin.git("clone", "-q", "--bare", ".", "../a,b.git");
    await origin.git("-C", "../a,b.git", "worktree", "add", "-q", "../tree", "main");
    return new Repo(box, `${box.home}/tree`);
  },
  "a rebase that stopped at a conflict": async (box) => {
    const repo = await box.repo({ "a.ts": "0\n" });
    await repo.commit({ "a.ts": "1\n" });
    await repo.git("checkout", "-q", "-b", "topic", "HEAD~");
    await repo.commit({ "a.ts": "2\n" });
    await assert.rejects(repo.git("rebase", "main"));
    return repo;
  },
};

for (const [shape, make] of Object.entries(SHAPES)) {
  Deno.test(`the gates hold in ${shape}`, async () => {
    using box = new Sandbox();
    const repo = await make(box);
    repo.write({ "harness.yaml": POLICY });
    assert.equal((await harness(repo, ["trust"])).code, 0);
    await assertGated(repo);
    const status = await harness(repo, ["status"]);
    assert.equal(status.code, 0, status.stderr);
  });
}

Deno.test("a secret is not pushed from a bare repository", async () => {
  using box = new Sandbox();
  const origin = await box.repo({ "a.ts": `send("${TOKEN}");\n` });
  await origin.git("clone", "-q", "--bare", ".", "../bare.git");
  for (const [root, command] of [[`${box.home}/bare.git`, "git push"], [box.home, "git -C bare.git push"]]) {
    assert.match((await new Agent({ box, root }).bash(`${command} ../elsewhere.git main`)).text, /rule secrets\./);
  }
});

Deno.test("the gates hold when the plugin's path and the repository's each have their own comma", async () => {
  using box = new Sandbox();
  const pluginRoot = `${box.dir}/the plugin, v1`;
  Deno.mkdirSync(pluginRoot);
  await box.run(["cp", "-R", "deno.json", "deno.lock", "hooks", "module", pluginRoot], { cwd: PLUGIN_ROOT });
  for (const name of ["plain", "a,b"]) {
    const repo = await box.repo(undefined, name);
    await adopt(repo, POLICY);
    await assertGated(repo, new Agent(repo, { pluginRoot }));
  }
});
