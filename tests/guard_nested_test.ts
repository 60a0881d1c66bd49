import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { Repo, Sandbox } from "./support/sandbox.ts";

Deno.test("deleting an ignored folder asks about a repository deep inside it", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ".gitignore": "vendor/\nnode_modules/\ntmp/\n", "web/a.js": "" });
  const library = await box.repo({ "a.js": "1" }, "library");
  const agent = new Agent(repo);
  const clone = async (path) => {
    await repo.git("clone", "-q", library.root, path);
    return new Repo(box, `${repo.root}/${path}`);
  };
  const lib = await clone("web/vendor/x/lib");
  lib.write({ ".fetch": "" });
  for (const path of ["node_modules/x/lib", "tmp/x/lib"]) await (await clone(path)).commit({ "a.js": "2" });
  for (const command of ["rm -rf web/vendor", "rm -rf node_modules tmp"]) {
    assert.equal((await agent.bash(command)).stdout, "", command);
  }
  lib.write({ "a.js": "2" });
  assert.match((await agent.bash("rm -rf web/vendor")).text, /x\/lib, which has uncommitted changes/);
  await lib.commit({});
  for (
    const command of [
      "rm -rf web/vendor",
      "rm -rf web",
      "cd web && rm -rf vendor/*",
      "rm -rf web/vendor/x",
      "find web/vendor -delete",
      "find web/vendor -name .git -exec rm -rf {} +",
      "git clean -ffdx web/vendor",
    ]
  ) assert.match((await agent.bash(command)).text, /x\/lib, whose commits are not all pushed/, command);
  for (const command of ["rm -rf web/vendor/y", "find web -name '*.pyc' -delete", "git clean -fdx web/vendor"]) {
    assert.equal((await agent.bash(command)).stdout, "", command);
  }
});
