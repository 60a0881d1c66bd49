// Checks beside lefthook, a commit in a large repository, and the secret scan beside secretlint.
import assert from "assert";
import { stage } from "../support/checks.ts";
import { adopt, Agent, harness } from "../support/hooks.ts";
import { npmPackage } from "../support/hosts/tools.ts";
import { PLUGIN_ROOT, type Repo, Sandbox, writeFiles } from "../support/sandbox.ts";
import { addDependencies } from "../support/toolchains.ts";
import { largeRepo } from "./fixtures.ts";
import { figure, medians, ratio, type Row } from "./measure.ts";

const COMMIT = "git commit -m change";
const CHECKS = {
  types: "node_modules/.bin/tsc --noEmit",
  format: "node_modules/.bin/prettier --check src",
  test: "node --test",
};

export async function bench(): Promise<Row[]> {
  using box = new Sandbox();
  return [...await besideLefthook(box), ...await inLargeRepository(box), ...await besideSecretlint(box)];
}

function passes(agent: Agent, command: string): () => Promise<void> {
  return async () => assert.equal((await agent.bash(command)).stdout, "");
}

async function succeeds({ box, root }: Repo, argv: string[]): Promise<string> {
  const { code, stdout, stderr } = await box.run(argv, { cwd: root });
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

/** `lines` lines of ordinary code. */
function source(lines: number, seed: number): string {
  return Array.from({ length: lines }, (_, n) => `export const value${n} = { name: "item ${n}", size: ${n * seed} };\n`)
    .join("");
}

function logged(repo: Repo, outcome: string): number {
  return repo.read(".git/harness/log.jsonl").split(`"gate":"check","outcome":"${outcome}"`).length - 1;
}

async function besideLefthook(box: Sandbox): Promise<Row[]> {
  const checks = Object.entries(CHECKS).map(([name, run]) => ({ name, run }));
  const repo = await box.repo({
    ".gitignore": "node_modules/\n",
    "tsconfig.json": '{ "include": ["src"], "compilerOptions": { "strict": true, "types": [] } }',
    "lefthook.yml": JSON.stringify({ "pre-commit": { parallel: true, jobs: checks } }),
    "a.test.js": 'require("node:test")("adds", () => require("node:assert").equal(1 + 1, 2));\n',
    ...Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`src/m${n}.ts`, source(50, n)])),
  }, "small");
  await addDependencies(repo, "tsc", "prettier");
  await adopt(repo, JSON.stringify({ checks }));
  const launcher = `${await npmPackage("lefthook", "2.3.3")}/bin/index.js`;
  const lefthook = async () =>
    assert.match(await succeeds(repo, [launcher, "run", "pre-commit", "--no-auto-install"]), /types/);
  const hook = passes(new Agent(repo), COMMIT);
  let edits = 0;
  const prepare = () => stage(repo, { "src/m0.ts": source(50, ++edits) });

  const first = await medians({ hook: { prepare, run: hook }, lefthook: { prepare, run: lefthook } }, { rounds: 20 });
  assert.equal(logged(repo, "passed"), 22 * checks.length);
  await hook();
  const repeat = await medians({ hook, lefthook }, { rounds: 8 });
  return [
    ratio("three checks, first run / lefthook", first.hook, first.lefthook, { atMost: 1 }),
    ratio("lefthook / three checks, repeated", repeat.lefthook, repeat.hook, { atLeast: 10 }),
  ];
}

async function inLargeRepository(box: Sandbox): Promise<Row[]> {
  const repo = await largeRepo(box, { logLines: 0 });
  await adopt(repo, "checks: [{ name: nothing, run: 'true' }]");
  const agent = new Agent(repo);
  let edits = 0;
  const prepare = () => stage(repo, { "src/m0/f0.ts": source(5, ++edits) });
  const commit = passes(agent, COMMIT);
  const ms = await medians({
    status: () => repo.git("status"),
    start: passes(agent, "ls"),
    first: { prepare, run: commit },
    repeat: { prepare: commit, run: commit },
  }, { rounds: 15 });
  assert.ok(logged(repo, "passed") >= 17);
  await repo.git("commit", "-qm", "Change");
  const { ci } = await medians({
    ci: async () => assert.match((await harness(repo, ["ci", "--base", "HEAD~"])).stdout, /nothing +passed/),
  }, { rounds: 7 });
  const allowed = 2 * ms.status + ms.start;
  return [
    ratio("50,000 files, a check due / (2 git status + a hook)", ms.first, allowed, { atMost: 1 }),
    ratio("50,000 files, checks passed / (2 git status + a hook)", ms.repeat, allowed, { atMost: 1 }),
    figure("50,000 files, harness ci on a clean clone", ci, "ms", { atMost: 500 }),
  ];
}

/** The scanner doing what secretlint does: in a cold process, it reads the files that it is given. */
const SCANNER = `import { scanText } from ${JSON.stringify(`${PLUGIN_ROOT}/module/scan/scan.ts`)};
for (const path of Deno.args) {
  for (const { line } of scanText(Deno.readTextFileSync(path), { path })) console.log(path + ":" + line);
}`;

/** The commit hook also runs the guard, works out the commit and has git make its patch, so it is shown apart. */
async function besideSecretlint(box: Sandbox): Promise<Row[]> {
  writeFiles(box.dir, { "scan.ts": SCANNER });
  const scanner = ["deno", "run", "-q", "--no-config", "--allow-read", `${box.dir}/scan.ts`];
  const secretlint = `${await npmPackage("secretlint", "13.1.0")}/../.bin/secretlint`;
  const preset = await npmPackage("@secretlint/secretlint-rule-preset-recommend", "13.1.0");
  const token = "ghp_" + "Zq8x7Kp2Lm9Rt4Vw6" + "Yb1Nc3Hd5Jf0Gs8TeAu";
  const rules = [{ id: `${preset}/module/index.js` }];
  const rows = [];
  for (const [name, files, lines] of [["a small diff", 1, 40], ["10 MB", 100, 1700]] as const) {
    const repo = await box.repo({ ".secretlintrc.json": JSON.stringify({ rules }) }, `secrets-${files}`);
    const change = Object.fromEntries(Array.from({ length: files }, (_, n) => [`src/m${n}.ts`, source(lines, n + 1)]));
    // Each must find the one secret, which is the last thing that they read.
    change["src/z.ts"] = `const token = "${token}";\n`;
    await stage(repo, change);
    const agent = new Agent(repo);
    const ms = await medians({
      hook: async () => assert.match((await agent.bash(COMMIT)).text, /src\/z\.ts:1/),
      scan: async () => assert.equal(await succeeds(repo, [...scanner, ...Object.keys(change)]), "src/z.ts:1\n"),
      secretlint: async () =>
        assert.match((await box.run([secretlint, ...Object.keys(change)], { cwd: repo.root })).stdout, /GITHUB_TOKEN/),
    }, { rounds: 15 });
    rows.push(
      ratio(`secretlint / the scan of the same files, ${name}`, ms.secretlint, ms.scan),
      ratio(`secretlint / the whole commit hook, ${name}`, ms.secretlint, ms.hook, { atLeast: 5 }),
    );
  }
  return rows;
}
