import assert from "assert";
import { Sandbox } from "./support/sandbox.ts";
import { project, undo } from "./support/undo.ts";

Deno.test("undo covers what lies past the limits for reading scripts", async () => {
  const loss = "rm notes.txt\n";
  const many = (count, text) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`${at}.sh`, text(at)]));
  for (
    const [command, scripts] of [
      ["sh 0.sh", { "0.sh": `# ${"x".repeat(130 * 1024)}\n${loss}` }],
      [". ./0.sh", { "0.sh": "true\n".repeat(5100) + loss }],
      [". ./0.sh", many(12, (at) => at < 11 ? `sh ${at + 1}.sh\n` : loss)],
      [Object.keys(many(33, String)).map((name) => `sh ${name}`).join("; "), many(33, (at) => at < 32 ? "true" : loss)],
    ]
  ) {
    using box = new Sandbox();
    const { repo, agent } = await project(box);
    repo.write(scripts);
    const { before, result } = await agent.run(command);
    assert.deepEqual([before.stdout, result.code], ["", 0]);
    assert.throws(() => repo.read("notes.txt"));
    await undo(repo, "--yes");
    assert.equal(repo.read("notes.txt"), "notes\n");
  }
});
