import assert from "assert";
import { detect } from "../module/cli/init/detect.ts";
import { harness } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const npm = (scripts, files = {}) => ({ "package.json": JSON.stringify({ scripts }), ...files });
const lint = (command, more = {}, files = {}) => npm({ lint: command, ...more }, files);
const FIXING_PACKAGE = { "packages/a/package.json": JSON.stringify({ scripts: { lint: "eslint --fix ." } }) };

async function commands(files) {
  using box = new Sandbox();
  const { checks, omissions } = await detect((await box.repo(files)).root);
  return { runs: checks.map(({ run }) => run), omissions: omissions.join("\n") };
}

Deno.test("`init` does not adopt a script that rewrites files, and says why", async () => {
  using box = new Sandbox();
  const repo = await box.repo(lint("prettier --write ."));
  const { stdout } = await harness(repo, ["init", "--yes"]);
  assert.match(stdout, /Left out the script "lint": it rewrites files \(prettier --write \.\)/);
  assert.doesNotMatch(repo.read("harness.yaml"), /npm run lint/);
});

Deno.test("a rewrite is found however the script reaches it", async () => {
  for (
    const files of [
      lint("eslint . --fix"),
      lint("tsc && cross-env A=1 npx eslint '--fix' ."),
      lint("prettier -w ."),
      lint("yarn prettier -lw ."),
      lint("biome check --apply ."),
      lint("dprint fmt"),
      lint("vue-cli-service lint"),
      lint("npm run base -- --fix", { base: "eslint ." }),
      lint("npm run -s a", { a: "yarn b", b: "pnpm run c", c: "eslint --fix ." }),
      lint("eslint .", { prelint: "prettier --write ." }),
      lint("eslint .", { postlint: "npm run format", format: "prettier --write ." }),
      lint("run-p lint:*", { "lint:css": "stylelint --fix ." }),
      lint("concurrently 'npm:lint:*'", { "lint:css": "stylelint --fix ." }),
      lint("turbo run lint", {}, FIXING_PACKAGE),
      lint("npm run lint --workspaces", {}, FIXING_PACKAGE),
      lint("cd packages/a && npm run lint", {}, FIXING_PACKAGE),
      lint("bash tools/lint.sh", {}, { "tools/lint.sh": "set -e\neslint --fix .\n" }),
      npm({ test: "jest -u" }),
    ]
  ) {
    const { runs, omissions } = await commands(files);
    assert.deepEqual(runs, [], JSON.stringify(files));
    assert.match(omissions, /rewrites files/);
  }
});

Deno.test("a script that only looks like a rewrite is adopted", async () => {
  for (
    const files of [
      lint("prettier --check . && eslint --fix-dry-run .", { format: "prettier --write ." }),
      lint("eslint . # no --fix here"),
      lint("eslint --fix=false . && deno fmt --check && jest -w 2"),
      lint("vue-cli-service lint --no-fix"),
      lint("npm run lint -w a", {}, { "a/package.json": JSON.stringify({ scripts: { lint: "eslint ." } }) }),
      lint("concurrently 'npm:lint:*(!fix)'", { "lint:js": "eslint .", "lint:fix": "eslint --fix ." }),
      lint("eslint . || echo 'Try npm run lint -- --fix to mend it'"),
      lint("eslint .", {}, FIXING_PACKAGE),
    ]
  ) assert.deepEqual((await commands(files)).runs, ["npm run lint"], JSON.stringify(files));
  assert.deepEqual((await commands(lint("eslint --fix .", { "lint:ci": "eslint ." }))).runs, ["npm run lint:ci"]);
});

Deno.test("ruff is told not to fix where its settings would have it", async () => {
  const { runs } = await commands({ "pyproject.toml": "[tool.ruff]\nfix = true\n", ".venv/bin/ruff": "" });
  assert.deepEqual(runs, [".venv/bin/ruff check --no-fix ."]);
});

Deno.test("of a script that rewrites files, the rest is adopted, and a fixer in its check form", async () => {
  const deno = (tasks) => ({ "deno.json": JSON.stringify({ tasks }) });
  const bin = (name) => ({ [`node_modules/.bin/${name}`]: "" });
  for (
    const [files, expected] of [
      [deno({ test: "deno fmt && deno test" }), "deno test"],
      [deno({ f: "deno fmt", test: { command: "deno test", dependencies: ["f"] } }), "deno test"],
      [lint("run-p lint:*", { "lint:js": "eslint .", "lint:css": "stylelint --fix ." }), "npm run lint:js"],
      [lint("biome check --write --unsafe .", {}, bin("biome")), "node_modules/.bin/biome check ."],
      [npm({ test: "node setup.js && jest -u" }, bin("jest")), "node setup.js && node_modules/.bin/jest"],
    ]
  ) assert.deepEqual((await commands(files)).runs, [expected]);
});
