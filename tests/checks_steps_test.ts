// Checks that are made of several commands.
import assert from "assert";
import { withMarks, withoutMarks } from "../module/gates/checks/steps.ts";
import { withExits } from "../module/process/script.ts";
import { checked, stage } from "./support/checks.ts";
import { Sandbox } from "./support/sandbox.ts";

Deno.test("a failure on the left of && fails the check, on any line", async () => {
  using box = new Sandbox();
  const { repo, agent } = await checked(box, [{ run: "\ncd web && true\necho done" }]);
  await stage(repo, { "a.ts": "1" });
  const { verdict, text } = await agent.bash("git commit -m x");
  assert.equal(verdict, "deny");
  assert.doesNotMatch(text, /harness-step/);
});

Deno.test("&& after a question is a condition, and marks change no result", async () => {
  using box = new Sandbox();
  const fail = [
    "false && true",
    "true &&\n  false &&\n  true",
    "false || false && true",
    "[ -d . ] && false && true",
    "[ -d . ] && ! true",
    "test -f none && test -d .",
    "! echo a | grep -q a && echo clean",
    "for a in 1; do false && true; done",
    "(false && true; true)",
    "{ false && true; true; } >/dev/null",
    "case a in a) false && true;; esac",
    "grep b <<END && true\na\nEND",
    "A=設 false && true # why",
    "f() { false; true; }\nf",
  ];
  const pass = [
    "[ -f none ] && false",
    "true && test -f none && false",
    "[ ! -d . ] && false",
    "command -v none >/dev/null && none",
    "! command -v sh >/dev/null && false",
    "echo a | grep -q b && false",
    "echo a | grep b && exit 1",
    "echo a | grep b && { echo found; exit 1; }",
    "false && found=1",
    "false && false || true",
    "if false && true; then false; fi",
    'set +e\nfalse && true\ncode=$?\nset -e\n[ "$code" = 1 ]',
    "true &\nwait $!",
  ];
  for (const line of [...fail, ...pass]) {
    for (const shell of ["sh", "bash"]) {
      const { code, stdout } = await box.run([shell, "-ec", withMarks(withExits(`${line}\nprintf end`))]);
      assert.deepEqual(
        [code, withoutMarks(stdout)],
        pass.includes(line) ? [0, "end"] : [1, withoutMarks(stdout)],
        line,
      );
    }
  }
});

const FILES = {
  "lint.sh": "! grep -H UGLY *.ts",
  "types.sh": "true",
  "test.sh": "! grep -H BAD *.ts",
  "old.ts": "UGLY\n",
  "a.ts": "",
};

async function red(box, check, files = {}) {
  const project = await checked(box, [check], { ...FILES, ...files });
  await project.repo.addRemote();
  await project.agent.prompt("go");
  await project.agent.write("a.ts", "1");
  return project;
}

Deno.test("an old failure does not hide the commands after it, before or after the user's yes", async () => {
  for (const run of ["sh lint.sh && sh test.sh", "\nsh types.sh\nsh lint.sh\nsh test.sh\necho done"]) {
    using box = new Sandbox();
    const { agent } = await red(box, { run, on: ["commit", "stop"] });
    assert.equal((await agent.run("git commit -am x", { yes: true })).before.verdict, "ask");
    await agent.write("a.ts", "2");
    assert.equal((await agent.bash("git commit -am y")).stdout, "");
    assert.equal((await agent.stop()).verdict, "pass");
    await agent.prompt("more");
    await agent.write("a.ts", "BAD");
    const { verdict, text } = await agent.bash("git commit -am y");
    assert.deepEqual([verdict, /a\.ts:BAD/.test(text)], ["deny", true]);
    assert.equal((await agent.stop()).verdict, "block");
  }
});

Deno.test("old failures in two commands are one question", async () => {
  using box = new Sandbox();
  const { agent } = await red(box, { run: "sh lint.sh && sh test.sh" }, { "older.ts": "BAD\n" });
  assert.equal((await agent.run("git commit -am x", { yes: true })).before.verdict, "ask");
  await agent.write("a.ts", "2");
  assert.equal((await agent.bash("git commit -am y")).stdout, "");
});

Deno.test("a command that may guard the later ones is not passed over, and the yes is for that content", async () => {
  using box = new Sandbox();
  const files = { "assert-test-db.sh": "echo not a local database; false" };
  const { repo, agent } = await red(box, { run: 'sh assert-test-db.sh && touch "$HOME/reset"' }, files);
  assert.match((await agent.run("git commit -am x", { yes: true })).before.text, /`touch .*` never ran/);
  assert.equal((await agent.bash("git push")).stdout, "");
  await agent.write("a.ts", "2");
  assert.equal((await agent.bash("git commit -am y")).verdict, "ask");
  assert.throws(() => Deno.statSync(`${repo.box.home}/reset`));
});

Deno.test("the question says when a runner may have stopped at its first failure", async () => {
  for (const [run, says] of [["sh lint.sh --bail", true], ["sh lint.sh", false]]) {
    using box = new Sandbox();
    const { agent } = await red(box, { run });
    const { verdict, text } = await agent.bash("git commit -am x");
    assert.deepEqual([verdict, text.includes("would hide a new one")], ["ask", says]);
  }
});
