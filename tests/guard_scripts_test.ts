// Stored scripts: their limits, what they cost, and how their commits meet the gates. The scripts never run.

import assert from "assert";
import * as fc from "fast-check";
import { analyse } from "../module/shell/analyse.ts";
import { decide, expectRules, guardRepo } from "./support/guard_repo.ts";
import { adopt, Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";
import { CONTEXT } from "./support/shell.ts";

const TOKEN = ["ghp", "Zq8xW2mK7vN4pL9cR3tY6uB1aD5fG0hJsE2i"].join("_");

Deno.test("a refusal names the script, and a project's rule holds inside one", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  repo.write({ "package.json": '{"scripts":{"clean":"rm -rf src","up":"helm upgrade shop"}}' });
  assert.match((await decide(repo, "npm run clean")).reason, /^in "clean" of package.json, `rm -rf src` would/);
  const rules = [{ id: "no-helm", command: "helm upgrade", verdict: "deny" }];
  await expectRules(repo, { "npm run up": "no-helm" }, { policy: { rules } });
});

Deno.test("past a limit the rest of a script passes, and the line itself is still judged", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const busy = "for a in {a..z}; do for b in {a..z}; do for c in {a..z}; do :; done; done; done\n";
  repo.write({
    "large.sh": `${"# padding\n".repeat(14_000)}rm -rf src\n`,
    "late.sh": `${busy}rm -rf src\n`,
    "early.sh": `rm -rf src\n${busy}`,
    "bomb.sh": "f() { f | f & }; f\n",
    "Makefile": "A = $(A)$(A)$(A)\nall:\n\techo $(A)\n",
    ...Object.fromEntries([...Array(9).keys()].map((at) => [`${at}.sh`, at < 8 ? `sh ${at + 1}.sh` : "rm -rf src"])),
  });
  await expectRules(repo, {
    "sh large.sh": "pass",
    "sh late.sh": "pass",
    "sh early.sh": "filesystem.delete-work",
    "sh late.sh; make; rm -rf src": "filesystem.delete-work",
    "sh bomb.sh": "system.fork-bomb",
    "make": "pass",
    "sh 0.sh": "pass",
    "sh 1.sh": "filesystem.delete-work",
  });
});

Deno.test("everyday commands read no file, and npm test and make read one", async () => {
  const files = { "package.json": '{"scripts":{"test":"npm run unit","unit":"jest"}}', "Makefile": "all:\n\tcc a.c\n" };
  for (
    const [command, reads] of Object.entries({
      "git status && ls -la | head; npm install zod; node a.js; /usr/bin/time cargo test": 0,
      "source .venv/bin/activate && . ./.env && node_modules/.bin/jest && ./gradlew test": 0,
      "npm test": 1,
      "make": 1,
    })
  ) {
    const asked = [];
    await analyse(command, { ...CONTEXT, readScript: (path) => (asked.push(path), files[path.split("/").pop()]) });
    assert.equal(asked.length, reads, command);
  }
});

Deno.test("no script changes how the line itself is read", async () => {
  const parts = ("cd /|exit|x=/|\n|\n\t|all:|$(x)|$(|)|(|ifeq (a,b)|else|endif|define x|include Makefile|{|}|*(.)|" +
    "for f (a)|rm -rf $x|[[ $1 ]]|&&|case a in|. ./a.sh|make|'|${0:h}|>!").split("|");
  const command = "x=dist; . ./a.sh; make; npm test; ./a.sh; rm -rf $x";
  const own = ({ invocations, overLimit }) => [overLimit, invocations.map(({ inside: _, ...rest }) => rest)];
  const expected = own(await analyse(command, CONTEXT));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...parts), { maxLength: 15 }), async (words) => {
      assert.deepEqual(own(await analyse(command, { ...CONTEXT, readScript: () => words.join(" ") })), expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a script's commit meets the gates where its content is known, and is never refused for being unknown", async () => {
  using box = new Sandbox();
  const repo = await box.repo({
    "ship.sh": 'git add -A\ngit commit -m "$1"\ngit push\n',
    "release.sh": 'npm version patch\ngit push origin "$BRANCH"\n',
  });
  await repo.addRemote();
  await adopt(repo, "version: 1\npermissions:\n  allow: [sh ship.sh]\n");
  const agent = new Agent(repo);
  assert.equal((await agent.bash("sh release.sh")).verdict, "pass");
  repo.write({ "a.txt": "a\n" });
  assert.equal((await agent.bash("sh ship.sh wip")).verdict, "pass");
  const request = agent.call("Bash", { command: "sh ship.sh wip" });
  assert.equal((await agent.send("PermissionRequest", request)).verdict, "allow");
  repo.write({ "a.txt": `${TOKEN}\n` });
  assert.match((await agent.bash("sh ship.sh wip")).text, /secrets\.commit/);
});
