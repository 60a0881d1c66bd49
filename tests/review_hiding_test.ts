// Neither a change nor a local setting can keep code from the reviewer.
import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { project, PUSH, reviewFor } from "./support/review.ts";
import { Repo, Sandbox, writeFiles } from "./support/sandbox.ts";
import { exitGates, project as workflowProject, Worker } from "./support/workflow.ts";

const ALL = "* linguist-generated\n";
const CODE = "hidden();\n";

const WAYS: Record<string, (repo: Repo) => unknown> = {
  "a .gitattributes in the change": (repo) => repo.commit({ ".gitattributes": ALL }),
  "a folder's .gitattributes in the change": (repo) => repo.commit({ "src/.gitattributes": ALL }),
  "a staged .gitattributes": async (repo) => {
    repo.write({ ".gitattributes": ALL });
    await repo.git("add", ".gitattributes");
  },
  "info/attributes": (repo) => repo.write({ ".git/info/attributes": "* linguist-generated -diff\n" }),
  "the user's attributes file": (repo) => writeFiles(repo.box.home, { ".config/git/attributes": ALL }),
  "core.attributesFile": async (repo) => {
    writeFiles(repo.box.home, { "marks": ALL });
    await repo.git("config", "--global", "core.attributesFile", `${repo.box.home}/marks`);
  },
  "a diff driver": async (repo) => {
    repo.write({ ".git/info/attributes": "* diff=quiet\n" });
    for (const key of ["diff.quiet.textconv", "diff.quiet.command", "diff.external"]) {
      await repo.git("config", key, "true");
    }
    await repo.git("config", "core.bigFileThreshold", "1");
  },
};

/** The remote marks something, so that its attributes are really read. */
async function publishMarks(repo: Repo, marks = "gen/** linguist-generated\n") {
  await repo.commit({ ".gitattributes": marks });
  await repo.git("push", "-qu", "origin", "HEAD");
}

for (const [way, hide] of Object.entries(WAYS)) {
  Deno.test(`${way} hides nothing from the push review`, async () => {
    using box = new Sandbox();
    const repo = await project(box);
    await publishMarks(repo);
    await repo.commit({ "src/a.ts": CODE, "gen/b.ts": "UNSENT\n" });
    await hide(repo);
    assert.match(await reviewFor(new Agent(repo)), /^\+hidden\(\);$/m);
  });

  Deno.test(`${way} hides nothing from a workflow's gate`, async () => {
    using box = new Sandbox();
    const repo = await workflowProject(box, exitGates("{ skill: qa, agent: qa-reviewer }"));
    await repo.addRemote();
    await publishMarks(repo);
    await hide(repo);
    const agent = await Worker.on(repo);
    await agent.write("src/a.ts", CODE);
    await agent.write("gen/b.ts", "UNSENT\n");
    const { prompt } = await agent.prep("qa");
    assert.match(prompt, /"gen\/b.ts" \(generated\)[^]*^\+hidden\(\);$/m);
  });
}

Deno.test("a file's own content cannot make it generated or binary", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  await repo.commit({ "deploy.yml": "a: 1\n" });
  await repo.git("push", "-qu", "origin", "HEAD");
  const files = {
    "new.ts": `// @generated\n${CODE}`,
    "nuls.js": `// ${"\0".repeat(50)}\n${CODE}`,
    "script": `#!/bin/sh\n# \0\n${CODE}`,
    "deploy.yml": `# \0\n${CODE}`,
    "wide.ps1": [...CODE].join("\0"),
  };
  await repo.commit(files);
  Deno.writeFileSync(`${repo.root}/video.ts`, Uint8Array.from({ length: 9000 }, (_, at) => at * 7));
  await repo.commit({});
  const prompt = await reviewFor(new Agent(repo));
  assert.equal(prompt.match(/^\+hidden\(\);$/gm)?.length, Object.keys(files).length);
  assert.match(prompt, /"video.ts" \(binary\)/);
});

Deno.test("a mark that was reviewed but not pushed counts for nothing", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  const agent = new Agent(repo);
  await repo.commit({ "src/old.ts": "// @generated\n", ".gitattributes": ALL });
  await reviewFor(agent);
  await repo.commit({ "src/old.ts": `// @generated\n${CODE}` });
  assert.match(await reviewFor(agent), /^\+hidden/m);
});

Deno.test("the remote's marks hold, with macros and folders, but never for .gitattributes itself", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  const agent = new Agent(repo);
  await repo.commit({ "own dir/.gitattributes": "*.ts -linguist-generated\n" });
  await publishMarks(repo, "[attr]made linguist-generated=true\n* made\n");
  await repo.commit({ "deep/er/a.ts": "UNSENT\n" });
  assert.equal((await agent.bash(PUSH)).stdout, "");
  await repo.commit({ "own dir/a.ts": CODE, "deep/.gitattributes": ALL });
  assert.match((await agent.bash(PUSH)).text, /nobody has reviewed, in deep\/.gitattributes, own dir\/a.ts /);
});

Deno.test("`git replace` does not change what is reviewed", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  await repo.commit({ "src/a.ts": CODE, "src/b.ts": "harmless();\n" });
  await repo.git("replace", "HEAD:src/a.ts", "HEAD:src/b.ts");
  // Git would read an unchanged file from the work tree.
  Deno.removeSync(`${repo.root}/src/a.ts`);
  assert.match(await reviewFor(new Agent(repo)), /^\+hidden/m);
});

Deno.test("the remote's marks are read in a linked work tree of a SHA-256 repository", async () => {
  using box = new Sandbox();
  box.env.GIT_DEFAULT_HASH = "sha256";
  const repo = await project(box);
  delete box.env.GIT_DEFAULT_HASH;
  await publishMarks(repo);
  await repo.git("config", "--global", "safe.bareRepository", "explicit");
  await repo.git("worktree", "add", "-qb", "side", "../tree");
  const tree = new Repo(box, `${box.home}/tree`);
  await tree.commit({ "src/a.ts": CODE, "gen/b.ts": "UNSENT\n" });
  assert.match(await reviewFor(new Agent(tree)), /"gen\/b.ts" \(generated\)[^]*^\+hidden/m);
});
