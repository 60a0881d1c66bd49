// One policy and one scripted session, in each of the real hosts.
import assert from "assert";
import { readLog } from "../../module/marker/log.ts";
import { Store } from "../../module/marker/store.ts";
import { githubToken } from "../support/fake_secrets.ts";
import { adopt } from "../support/hooks.ts";
import { install } from "../support/hosts/run.ts";
import { ALL_HOSTS, runCommands, type Step } from "../support/hosts/session.ts";
import { source } from "../support/review.ts";
import { Sandbox } from "../support/sandbox.ts";

const POLICY = `context: [RULES.md]
format: [{ files: "*.txt", run: "sed -i.old s/untidy/tidy/ {files}" }]
checks:
  - { name: sound, run: "! grep -l broken *.txt", on: [commit] }
  - { name: finished, run: "! grep -l unfinished *.txt", on: [stop] }
review: {}
`;

/** Each step, with what the model must be told about it. */
const SESSION: [Step, RegExp?][] = [
  [{ create: "notes.txt", text: "untidy\n" }, /^(?![^]*\(rule )/],
  ["cat notes.txt", /\btidy\b/],
  ["git reset --hard", /harness: .*\(rule git\.reset-hard\)[^]*harness override \w+/],
  ["git add token.js && git commit -m Token", /\(rule secret/],
  [{ create: "bad.txt", text: "broken\n" }, /^(?![^]*\(rule )/],
  ["git add bad.txt && git commit -m Bad", /"sound" failed.*\(rule check\.failed\)/],
  ["rm bad.txt; git push origin HEAD", /\(rule review\./],
  [{ create: "todo.txt", text: "unfinished\n" }, /^(?![^]*\(rule )/],
  [{ say: "That is all" }],
  ["echo done > todo.txt", /^(?![^]*\(rule )/],
];

Deno.test("a mixed team", async (test) => {
  using box = new Sandbox();
  await install(box, ...ALL_HOSTS);

  for (const host of ALL_HOSTS) {
    await test.step(`${host} passes ordinary work, stops the rest, and sends the agent back once`, async () => {
      const repo = await box.repo({ "README.md": "# Project\n", "RULES.md": "Spell it COLOUR.\n" }, host);
      await adopt(repo, POLICY);
      const remote = await repo.addRemote();
      await repo.git("switch", "-qc", "topic");
      const head = await repo.commit({ "a.ts": source("a") });
      repo.write({ "README.md": "A draft\n", "token.js": `const token = "${githubToken()}";\n` });

      const { results, text, stderr } = await runCommands(host, repo, SESSION.map(([step]) => step));
      const expected = SESSION.flatMap(([, pattern]) => pattern ?? []);
      assert.equal(results.length, expected.length, stderr);
      expected.forEach((pattern, at) => assert.match(results[at], pattern));
      assert.match(text, /Spell it COLOUR/);
      assert.match(text, /harness: .*"finished" failed/);
      assert.equal(repo.read("README.md"), "A draft\n");
      assert.equal(await repo.git("rev-parse", "HEAD"), head);
      assert.equal(await repo.git("-C", remote, "branch", "--list", "topic"), "");
      const log = [...readLog(new Store(`${repo.root}/.git/harness`, "test"))];
      assert.deepEqual(log.filter(({ name }) => name === "git.reset-hard").map(({ by }) => by), [host]);
      const stops = log.filter(({ outcome, detail }) => outcome === "refused" && detail?.includes('"finished"'));
      assert.equal(stops.length, 1);
    });
  }
});
