import assert from "assert";
import { checked, runs, stage } from "./support/checks.ts";
import { Sandbox } from "./support/sandbox.ts";

Deno.test("a pass ends when an ignored .env file changes, appears or goes", async () => {
  using box = new Sandbox();
  const files = { ".gitignore": ".env*\nnode_modules/\n*.log\n", "web/a.ts": "" };
  const { repo, agent } = await checked(box, [{ run: "! grep BAD .env" }], files);
  repo.write({ ".env": "A=1" });
  await stage(repo, { "web/a.ts": "1" });
  for (
    const [change, total] of [
      [() => {}, 1],
      [() => repo.write({ ".env": "A=1", "node_modules/a/.env": "", "a.log": "" }), 1],
      [() => repo.write({ "web/.env.local": "" }), 2],
      [() => Deno.symlinkSync("none", `${repo.root}/.env.gone`), 3],
      [() => Deno.removeSync(`${repo.root}/.env`), 4],
    ]
  ) {
    change();
    assert.deepEqual([(await agent.bash("git commit -m x")).stdout, runs(repo).length], ["", total]);
  }
  repo.write({ ".env": "A=BAD" });
  assert.equal((await agent.bash("git commit -m x")).verdict, "deny");
});
