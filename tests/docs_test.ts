// Every example in the manual is run or validated.
import assert from "assert";
import manifest from "../deno.json" with { type: "json" };
import schema from "../docs/harness.schema.json" with { type: "json" };
import { parseCall } from "../module/core/arguments.ts";
import { VERBS } from "../module/cli/verbs.ts";
import { parsePolicy } from "../module/engine/policy.ts";
import { dirname, resolve } from "../module/core/paths.ts";
import { analyse } from "../module/shell/analyse.ts";
import { Agent } from "./support/hooks.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

const PAGES = new Map(
  ["README.md", ...Array.from(Deno.readDirSync(`${PLUGIN_ROOT}/docs`), ({ name }) => `docs/${name}`)]
    .filter((name) => name.endsWith(".md")).map((name) => [name, Deno.readTextFileSync(`${PLUGIN_ROOT}/${name}`)]),
);

function blocks(text, language) {
  return Array.from(text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm")), (match) => match[1]);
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

Deno.test("the manual names every verb and every key, and the README every page", () => {
  const manual = [...PAGES.values()].join("\n");
  for (const verb of Object.keys(VERBS).filter((verb) => VERBS[verb].summary)) {
    assert.ok(PAGES.get("docs/commands.md").includes(`\`${verb}\``), verb);
  }
  JSON.stringify(schema, (key, value) => {
    for (const each of key === "properties" ? Object.keys(value) : []) {
      assert.match(manual, new RegExp(`[\`. ]${each}[\`:.]`), each);
    }
    return value;
  });
  for (const page of [...PAGES.keys()].slice(1)) assert.ok(PAGES.get("README.md").includes(`(${page})`), page);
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
