import assert from "assert";
import { adopt, Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

Deno.test("an edit tool asks before it replaces or deletes an irreplaceable file, and not for a change in one", async () => {
  using box = new Sandbox();
  const repo = await box.repo({
    ".gitignore": ".env*.local\n.env\n*.db\ndist\n",
    ".env.example": "A=\n",
    "api/.env.test": "A=1\n",
  });
  repo.write({ ".env": "A=1\nB=2\n", ".env.local": "A=\n", "dev.db": "\0", "dist/.env": "A=1\n" });
  const [claude, codex] = [new Agent(repo), new Agent(repo, { host: "codex" })];
  const patch = (body) =>
    codex.send("PreToolUse", codex.call("apply_patch", { command: `*** Begin Patch\n${body}\n*** End Patch\n` }));
  const change = { file_path: `${repo.root}/.env`, old_string: "A=1", new_string: "A=3" };
  for (
    const answer of [
      () => claude.edit(".env", "A=1\n"),
      () => claude.edit("dev.db"),
      () => codex.edit(".env", "C=3"),
      () => patch("*** Delete File: .env"),
      () => patch("*** Update File: .env.example\n*** Move to: .env\n@@\n-A=\n+A=2"),
    ]
  ) assert.match((await answer()).text, /filesystem\.irreplaceable/, String(answer));
  for (
    const answer of [
      () => claude.send("PreToolUse", claude.call("Edit", change)),
      () => patch("*** Update File: .env\n@@\n-A=1\n+A=3"),
      () => claude.edit(".env", "A=1\nB=2\nC=3\n"),
      () => claude.edit(".env.local", "A=1\n"),
      () => claude.edit(".env.new.local", "A=1\n"),
      () => claude.edit("api/.env.test", "A=2\n"),
      () => claude.edit("dist/.env"),
    ]
  ) assert.equal((await answer()).verdict, "pass", String(answer));
  await claude.write(".env.own.local", "A=5\n");
  assert.equal((await claude.edit(".env.own.local", "A=6\n")).verdict, "pass");
  await adopt(repo, "version: 1\nguard:\n  off: [filesystem.irreplaceable]\n");
  assert.equal((await claude.edit(".env")).verdict, "pass");
});
