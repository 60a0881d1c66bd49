// What `git subtree push` publishes.
import assert from "assert";
import { checked, runs } from "./support/checks.ts";
import { Sandbox } from "./support/sandbox.ts";

const LEAK = `const token = "${"gh" + "p_"}${"x7Kq2mVb9RtL4wZs8NcY" + "1dHf6JpA3eUg5oTi"}";\n`;

async function project(box, files) {
  const { repo, agent } = await checked(box, [{}], { "lib/a.js": "1\n", ...files });
  await repo.addRemote();
  await repo.git("init", "-q", "--bare", `${box.home}/public.git`);
  await repo.git("remote", "add", "public", `${box.home}/public.git`);
  return { repo, agent };
}

Deno.test("a secret in the folder's history does not leave for a remote that lacks it", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box, { "app/key.js": LEAK });
  assert.equal((await agent.bash("git subtree push -P lib public main")).stdout, "");
  await repo.git("checkout", "-qb", "topic");
  await repo.git("mv", "app/key.js", "lib/key.js");
  await repo.commit({});
  await repo.commit({ "lib/key.js": "gone\n" });
  await repo.git("push", "-q", "origin", "topic");
  for (const rest of ["-P lib public main", `--prefix=lib/ ${box.home}/public.git +main`]) {
    assert.match((await agent.bash(`git subtree push ${rest}`)).text, /lib\/key\.js:1/, rest);
  }
  assert.equal((await agent.bash("git subtree push -P lib origin pages")).stdout, "");
  await repo.git("checkout", "-q", "main");
  assert.match((await agent.bash("git subtree push -P lib public topic:main")).text, /lib\/key\.js:1/);

  await repo.git("subtree", "push", "-q", "-P", "lib", "public", "topic:main");
  assert.equal((await agent.bash("git subtree push -P lib public topic:main")).stdout, "");
  assert.deepEqual(runs(repo), []);
});

Deno.test("the history that `git subtree add` and `pull` took in is judged too", async () => {
  using box = new Sandbox();
  const { repo, agent } = await project(box);
  const library = await box.repo({ "b.js": "1\n" }, "library");
  await repo.git("remote", "add", "library", library.root);
  await repo.git("subtree", "add", "-q", "-P", "ext", "library", "main");
  await repo.commit({ "ext/own.js": "1\n" });
  await library.commit({ "key.js": LEAK });
  await repo.git("subtree", "pull", "-q", "-P", "ext", "library", "main", "-m", "Pull");
  await repo.git("push", "-q", "origin", "main");
  assert.equal((await agent.bash("git subtree push -P ext library topic")).stdout, "");
  assert.match((await agent.bash("git subtree push -P ext public main")).text, /key\.js:1/);
});
