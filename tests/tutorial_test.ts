// Follows docs/tutorial.md. A `sh` block is typed in a terminal, a `sh agent` block is one turn of the agent, and a `text`
// block is what the step before it must have shown, with … for any words.
import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { CLEAN, launch } from "./support/review.ts";
import { PLUGIN_ROOT, Repo, Sandbox } from "./support/sandbox.ts";

const PAGE = Deno.readTextFileSync(`${PLUGIN_ROOT}/docs/tutorial.md`);

/** Runs each command through the hooks, with a reviewer that finds nothing. Gives what the agent hears at its stop. */
async function turn(agent: Agent, commands: string[]) {
  await agent.prompt("Run these commands");
  for (const command of commands) {
    let { before, result } = await agent.run(command);
    if (before.text.includes("review.required")) {
      const reviewer = await launch(agent);
      await reviewer.stop(CLEAN);
      await reviewer.returned();
      ({ before, result } = await agent.run(command));
    }
    assert.equal(result?.code, 0, `${command}\n${before.text}${result?.stderr}`);
  }
  return (await agent.stop()).text;
}

Deno.test("the tutorial leads from init to a reviewed push", async () => {
  using box = new Sandbox();
  const repo = new Repo(box, `${box.home}/demo`);
  const env = { PATH: `${PLUGIN_ROOT}/bin:${box.env.PATH}` };
  box.env.npm_config_update_notifier = "false";
  let cwd = box.home;
  let shown = "";
  for (const [, kind, block] of PAGE.matchAll(/^```(.+)\n([^]*?)\n```/gm)) {
    if (kind === "text") {
      const pattern = block.split(/ … |\n/).map(RegExp.escape).join(".*");
      assert.match(shown, new RegExp(pattern, "s"));
    } else if (kind === "sh agent") {
      shown = await turn(new Agent(repo), block.split("\n"));
    } else {
      const { code, stdout, stderr } = await box.run(["sh", "-ec", block], { cwd, env });
      assert.equal(code, 0, stdout + stderr);
      [cwd, shown] = [repo.root, stdout];
    }
  }
  assert.equal(await repo.git("-C", "../demo.git", "log", "--format=%s", "main"), "Halve by multiplying\nStart");
});
