// What `skim` passes never reaches the analyser or the guard, so they must have had nothing to say.
import assert from "assert";
import * as fc from "fast-check";
import { analyse } from "../module/shell/analyse.ts";
import { changesNothing, writtenPaths } from "../module/shell/effects.ts";
import { skim } from "../module/shell/skim.ts";
import { decide, guardRepo } from "./support/guard_repo.ts";
import { adopt, Agent } from "./support/hooks.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

/** Whether the line was skimmed. */
async function agrees(repo, command) {
  const skimmed = skim(command, repo.root);
  if (!skimmed) return false;
  assert.equal((await decide(repo, command)).kind, "none", command);
  const { invocations } = await analyse(command, { cwd: repo.root, home: repo.box.home });
  assert.deepEqual(invocations.map(({ program }) => program), skimmed.programs, command);
  assert.deepEqual(invocations.flatMap(writtenPaths), [], command);
  assert.ok(invocations.every(({ cwd, git }) => cwd === repo.root && (git?.dir ?? cwd) === cwd), command);
  assert.ok(!skimmed.onlyReads || invocations.every(changesNothing), command);
  return true;
}

Deno.test("no labelled command is skimmed that the guard would stop", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const files = ["guard_cases", "guard_more_cases"].map((name) => `${PLUGIN_ROOT}/tests/fixtures/${name}.jsonl`);
  let skimmed = 0;
  for (const file of files.concat(Deno.env.get("HARNESS_EVERYDAY") ?? [])) {
    for (const row of Deno.readTextFileSync(file).trim().split("\n")) {
      skimmed += await agrees(repo, JSON.parse(row).command);
    }
  }
  assert.ok(skimmed > 20);
});

Deno.test("no mix of listed programs and dangerous words is skimmed that the guard would stop", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const heads =
    "ls,cat,echo,sort,uniq,sed -n 1p,find,git log,git diff,git branch,npm test,npm run build,yarn install," +
    "bun test,go test,cargo build,gh pr view,gh run list,make,gh api,git add,git fetch,git -C . log,deno task,deno test,mise run,npm run,bun run,yarn run,cd,cd .,'ls',l\\s";
  const words =
    "~ / . .. -o -ro --output=~/.bashrc --out '--output' -delete '-delete' \\-delete -exec rm -rf ; -i -e " +
    "'1e\trm' 'a\n' -D -f main db:drop prisma migrate reset unpublish delete exec sh -c harness.yaml 2>&1 >/dev/null " +
    "> >> >& ~/.bashrc | && || * -fprint -- -C -X -XDELETE --method DELETE repos/o/r setup +main:main rimraf -f";
  const command = fc.tuple(
    fc.constantFrom(...heads.split(",")),
    fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 4 }),
  );
  const line = fc.array(command, { minLength: 1, maxLength: 2 }).map((all) =>
    all.map((each) => each.flat().join(" ")).join(" | ")
  );
  let skimmed = 0;
  await fc.assert(fc.asyncProperty(line, async (text) => void (skimmed += await agrees(repo, text))), {
    seed: 3,
    numRuns: 30_000,
  });
  assert.ok(skimmed > 500);
});

Deno.test("a project's own rules hold for commands that are otherwise harmless", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "guard: {rules: [{id: a, command: npm install}]}\npermissions: {deny: [/bin/cat .env, 'py* -x']}");
  for (const command of ["ls && npm install", "cat .env", "pytest -x"]) {
    assert.equal((await new Agent(repo).bash(command)).verdict, "deny", command);
  }
});
