import assert from "assert";
import { harness } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

const TOKEN = "ghp_" + "Zq8x7Kp2Lm9Rt4Vw6" + "Yb1Nc3Hd5Jf0Gs8TeAu";
const POLICY = `checks:\n  - { name: lint, run: "! grep -Hn BAD {files}", files: "*.ts", on: push }\n`;
const GITHUB = { env: { GITHUB_ACTIONS: "true" } };

/** A clone that nobody has trusted, on a branch off main. */
async function branch(box) {
  const repo = await box.repo({ "harness.yaml": POLICY, "old.ts": "BAD, but not this branch's\n" });
  await repo.git("switch", "-qc", "topic");
  return repo;
}

Deno.test("a clean range passes, and a failing check is annotated at its line", async () => {
  using box = new Sandbox();
  const repo = await branch(box);
  await repo.commit({ "a.ts": "good\n" });
  const clean = await harness(repo, ["ci", "--base", "main"], GITHUB);
  assert.equal(clean.code, 0, clean.stderr);
  assert.match(clean.stdout, /0 secrets in 1 commit\n\nlint +passed/);

  await repo.commit({ "a.ts": "good\nBAD 100%\n" });
  repo.write({ "a.ts": "mended only on disk\n" });
  const { code, stdout } = await harness(repo, ["ci", "--base", "main"], GITHUB);
  assert.equal(code, 1);
  assert.match(stdout, /^::error title=Check lint,file=a\.ts,line=2::BAD 100%25$/m);
});

Deno.test("a secret that a later commit removed is found, and never printed", async () => {
  using box = new Sandbox();
  const repo = await branch(box);
  await repo.commit({ "a,b.js": `\nconst key = "${TOKEN}";\n` });
  await repo.commit({ "a,b.js": "" });
  const [text, json] = await Promise.all(
    [[], ["--json"]].map((more) => harness(repo, ["ci", "--base", "main", ...more], GITHUB)),
  );
  assert.equal(text.code, 1);
  assert.match(text.stdout, /^::error title=Secret,file=a%2Cb\.js,line=2::/m);
  assert.equal(JSON.parse(json.stdout).secrets[0].place, "a,b.js");
  assert.ok(!(text.stdout + json.stdout).includes(TOKEN));
});

Deno.test("a change cannot switch off the gates that judge it", async () => {
  using box = new Sandbox();
  const repo = await branch(box);
  await repo.commit({ "harness.yaml": "secrets: { allow_paths: ['*.ts'] }\n", "a.ts": `BAD "${TOKEN}"` });
  const { code, stdout } = await harness(repo, ["ci", "--base", "main"]);
  assert.equal(code, 1);
  assert.match(stdout, /drops or changes the check "lint"[^]*1 secret in[^]*lint +failed/);
  assert.equal((await harness(repo, ["ci", "--base", "main", "--new-policy"])).code, 0);
});

Deno.test("a missing base, a shallow clone and a broken policy are errors, not passes", async () => {
  using box = new Sandbox();
  const repo = await branch(box);
  for (const text of ["1", "2"]) await repo.commit({ "a.ts": text });
  await repo.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${repo.root}`, "../shallow");
  await repo.commit({ "harness.yaml": "chekcs: []" });
  for (
    const [place, base, message] of [
      [repo, "nowhere", /Cannot find the commit "nowhere"/],
      [new Repo(box, `${box.home}/shallow`), "origin/main", /fetch-depth: 0/],
      [repo, "main", /chekcs/],
    ]
  ) {
    const { code, stderr } = await harness(place, ["ci", "--base", base]);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

Deno.test("an agent cannot use it to run checks that nobody has trusted", async () => {
  using box = new Sandbox();
  const repo = await branch(box);
  await repo.commit({ "a.ts": "good" });
  const ask = () => harness(repo, ["ci", "--base", "main"], { env: { CODEX_SESSION_ID: "s" } });
  assert.match((await ask()).stderr, /harness trust/);
  await harness(repo, ["trust"]);
  assert.equal((await ask()).code, 0);
});

Deno.test("a branch that is behind the base's policy is told so, and not blamed for dropping a check", async () => {
  using box = new Sandbox();
  const repo = await branch(box);
  await repo.commit({ "a.ts": "good" });
  await repo.git("checkout", "-q", "main");
  await repo.commit({ "harness.yaml": "checks: [{ name: new, run: sh new.sh }]\n", "new.sh": "true" });
  await repo.git("checkout", "-q", "-");
  const { code, stdout } = await harness(repo, ["ci", "--base", "main"]);
  assert.equal(code, 1);
  assert.match(stdout, /"main" has a newer harness\.yaml/);
  assert.doesNotMatch(stdout, /drops/);
});

Deno.test("a base whose policy has an entry that is now an error keeps its checks", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "harness.yaml": `${POLICY}permissions: { deny: ["Read(.env)"] }\n` });
  await repo.commit({ "harness.yaml": "version: 1\n", "a.ts": "BAD" });
  assert.match((await harness(repo, ["ci", "--base", "HEAD~"])).stdout, /lint +failed/);
});
