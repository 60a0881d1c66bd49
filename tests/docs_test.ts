// Every example in the manual is run or validated.
import assert from "assert";
import manifest from "../deno.json" with { type: "json" };
import { parseCall } from "../module/core/arguments.ts";
import { VERBS } from "../module/cli/verbs.ts";
import { parsePolicy } from "../module/engine/policy.ts";
import { dirname, resolve } from "../module/core/paths.ts";
import { analyse } from "../module/shell/analyse.ts";
import { adopt, Agent, harness } from "./support/hooks.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

const PAGES = new Map(
  ["README.md", ...Array.from(Deno.readDirSync(`${PLUGIN_ROOT}/docs`), ({ name }) => `docs/${name}`)]
    .filter((name) => name.endsWith(".md")).map((name) => [name, Deno.readTextFileSync(`${PLUGIN_ROOT}/${name}`)]),
);

function blocks(text, language) {
  return Array.from(
    text.matchAll(new RegExp(`^\`\`\`${language}(?: .*)?\\n([^]*?)^\`\`\``, "gm")),
    (match) => match[1],
  );
}

/** Holds each `harness` and `deno task` of a shell text to the real verbs, options and tasks. */
async function assertReal(script) {
  for (const { program, args } of (await analyse(script, { cwd: "/", home: "/" })).invocations) {
    const [name, ...words] = args.map(({ text }) => text);
    if (program === "deno" && name === "task") assert.ok(manifest.tasks[words[0]], script);
    if (program !== "harness") continue;
    assert.ok(VERBS[name], script);
    parseCall(name, (await VERBS[name].load()).verb, words, "/");
  }
}

for (const [name, text] of PAGES) {
  Deno.test(`${name} has valid policies, real commands and live links`, async () => {
    for (const policy of blocks(text, "yaml")) assert.deepEqual(parsePolicy(policy).problems, undefined);
    for (const script of blocks(text, "sh")) await assertReal(script);
    for (const [, verb] of text.matchAll(/`harness ([a-z-]+)/g)) assert.ok(VERBS[verb] || verb.startsWith("-"), verb);
    for (const [, path, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? Deno.readTextFileSync(resolve(dirname(`${PLUGIN_ROOT}/${name}`), path)) : text;
      const anchors = Array.from(
        target.matchAll(/^#+ (.+)/gm),
        ([, title]) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"),
      );
      assert.ok(!anchor || anchors.includes(anchor), `${path}#${anchor}`);
    }
  });
}

Deno.test("every example in the help is a real command", async () => {
  for (const { load } of Object.values(VERBS)) await assertReal((await load()).verb.examples.join("\n"));
});

Deno.test("the README links every page", () => {
  for (const page of [...PAGES.keys()].slice(1)) assert.ok(PAGES.get("README.md").includes(`(${page})`), page);
});

Deno.test("the reference names every rule that a refusal can name", async () => {
  using box = new Sandbox();
  const pattern = '(rule:|id:|RULE =|REQUIRED =) "[a-z-]+[.][a-z-]+"';
  const { stdout } = await box.run(["grep", "-rhoE", "--exclude=*_test.ts", pattern, "module"], { cwd: PLUGIN_ROOT });
  const ids = Array.from(stdout.matchAll(/"(.+)"/g), ([, id]) => id);
  assert.ok(ids.includes("check.failed"));
  assert.deepEqual(ids.filter((id) => !PAGES.get("docs/reference.md").includes(`\`${id}\``)), []);
});

Deno.test("each example policy can be trusted, and brings its checks and a review to a change", async () => {
  const policies = blocks(PAGES.get("docs/examples.md"), "yaml");
  const changes = [
    { file: "packages/ui/button.ts", checks: ["lint", "web", "ui"] },
    { file: "app/money.py", checks: ["lint", "test"] },
    { file: "cmd/main.go", checks: ["vet", "test"] },
  ];
  assert.equal(policies.length, changes.length);
  for (const [at, { file, checks }] of changes.entries()) {
    using box = new Sandbox();
    const repo = await box.repo();
    await adopt(repo, policies[at]);
    await repo.git("switch", "-qc", "topic");
    await repo.addRemote();
    await repo.commit({ [file]: "one\n" });
    const { stdout } = await harness(repo, ["status"]);
    for (const check of checks) assert.match(stdout, new RegExp(`due +check ${check}\\b`));
    assert.match(stdout, /review .*nobody has reviewed/);
  }
});

Deno.test("the README's refusal and the policy page's errors are real", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "src/app.ts": "1" });
  repo.write({ "src/app.ts": "2" });
  const { text } = await new Agent(repo, { host: "codex" }).bash("git reset --hard");
  assert.equal(text.replace(/\w+$/, "7f3a91c2\n"), blocks(PAGES.get("README.md"), "text")[0]);
  const { problems } = parsePolicy("gaurd: {}\n\nchecks:\n  - name: test\n");
  assert.equal(`${problems.join("\n")}\n`, blocks(PAGES.get("docs/policy.md"), "text")[0]);
});

Deno.test("the examples in the public API's comments run", async () => {
  using box = new Sandbox();
  const argv = ["deno", "test", "-A", "--no-check", "--doc", "mod.ts", "module/marker/store.ts"];
  const { stdout, stderr } = await box.run(argv, { cwd: PLUGIN_ROOT });
  assert.match(stdout, /ok \| 2 passed/, stderr);
});
