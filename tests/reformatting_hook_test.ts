import assert from "assert";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { CLEAN, reviewFor, source } from "./support/review.ts";
import { Sandbox } from "./support/sandbox.ts";
import { expectVerdict, runSilently } from "./support/verdicts.ts";
import { exitGates, tokenIn } from "./support/workflow.ts";

const FORMAT = `#!/bin/sh\ngrep -q formatted src/a.ts && exit\necho "// formatted" >> src/a.ts\n`;
/** As lint-staged does, and as pre-commit does. */
const HOOKS = { stages: `${FORMAT}git add src/a.ts\n`, fails: `${FORMAT}exit 1\n` };
const SHIP = "git add -A && git commit -m x && git push -u origin HEAD";
const CANNOT_RUN = "checks: [{ name: lint, run: no-such-linter, on: [commit, push] }]\n";

async function project(box, policy, hook) {
  const repo = await box.repo({ "src/a.ts": "old\n" });
  await adopt(repo, policy);
  await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  Deno.writeTextFileSync(`${repo.root}/.git/hooks/pre-commit`, hook, { mode: 0o755 });
  await harness(repo, ["init", "--git-hooks"]);
  const agent = new Agent(repo);
  await agent.prompt("go");
  await agent.write("src/a.ts", source("a"), { yes: true });
  return { repo, agent };
}

/** Each policy, with what gets the content past it. */
const CASES = {
  "a yes to a question": [CANNOT_RUN],
  "a yes to a protected file": ["guard: { protected_paths: src/ }\n"],
  "a review": ["review: {}\n", (agent) => reviewFor(agent, CLEAN, SHIP)],
  "a workflow's passed gate": [
    exitGates("{ skill: test }"),
    async (agent) => runSilently(agent, `harness gate pass test ${tokenIn(await agent.bash(SHIP))}`),
  ],
};

for (const [what, [policy, prepare]] of Object.entries(CASES)) {
  Deno.test(`${what} holds for what the project's hook makes of the commit`, async () => {
    for (const [kind, hook] of Object.entries(HOOKS)) {
      using box = new Sandbox();
      const { repo, agent } = await project(box, policy, hook);
      await prepare?.(agent);
      const { before, result } = await agent.run(SHIP, { yes: policy === CANNOT_RUN });
      assert.equal(result?.code, kind === "fails" ? 1 : 0, before.text + result?.stderr);
      if (kind === "fails") await runSilently(agent, "git commit -am x && git push -u origin HEAD");
      assert.match(await repo.git("show", "origin/topic:src/a.ts"), /formatted/);
    }
  });
}

Deno.test("what the agent changes, after the hook or on the same line, is not the hook's", async () => {
  for (const [first, second] of [[SHIP, "echo more >> src/a.ts"], [`${SHIP}; echo more >> src/a.ts`, "true"]]) {
    using box = new Sandbox();
    const { agent } = await project(box, CANNOT_RUN, HOOKS.fails);
    await agent.run(first, { yes: true });
    await agent.run(second);
    await expectVerdict(agent, "ask", [SHIP]);
  }
});
