// The real hosts take a change through a failed check, a fix, a commit and a push, in projects with real installs.
import assert from "assert";
import { adopt } from "../support/hooks.ts";
import { bash } from "../support/hosts/messages_api.ts";
import { shell } from "../support/hosts/responses_api.ts";
import { install, runClaude, runCodex } from "../support/hosts/run.ts";
import { Sandbox } from "../support/sandbox.ts";
import { toolchain } from "../support/toolchains.ts";

const PYTHON = await toolchain("python");

const PROJECTS = {
  "a Python project with an editable install": {
    ignore: PYTHON === undefined,
    files: {
      ".gitignore": ".venv/\n*.egg-info/\n.env\n",
      "pyproject.toml": '[project]\nname = "sums"\nversion = "1"\n',
      "src/sums/__init__.py": "def add(a, b): return a + b\n",
      "tests/test_sums.py": 'import sums\ndef test_add(): assert sums.add(1, 2) == 3, "the sum is wrong"\n',
    },
    install: `${PYTHON}/python -m venv --system-site-packages --without-pip .venv
      .venv/bin/python -m pip install -q --no-index --no-build-isolation -e .`,
    check: ".venv/bin/python -B -m pytest -q -p no:cacheprovider",
    path: "src/sums/__init__.py",
    code: (sum) => `def add(a, b): return ${sum}`,
    // The editable install leads to the work tree, so no checkout can stand in.
    whenOnlyFixedOnDisk: /could not run[^]*differs in src\/sums\/__init__\.py/,
  },
  "an npm workspace": {
    ignore: false,
    files: {
      ".gitignore": "node_modules/\n.env\n",
      "package.json": JSON.stringify({ private: true, workspaces: ["packages/*"], scripts: { test: "node --test" } }),
      "packages/sums/package.json": JSON.stringify({ name: "sums", version: "1.0.0" }),
      "packages/sums/index.js": "module.exports = (a, b) => a + b;\n",
      "packages/app/package.json": JSON.stringify({ name: "app", version: "1.0.0", dependencies: { sums: "1.0.0" } }),
      "packages/app/app.test.js": 'require("node:assert").equal(require("sums")(1, 2), 3, "the sum is wrong");\n',
    },
    install: "npm install --offline --no-audit --no-fund",
    check: "npm test",
    path: "packages/sums/index.js",
    code: (sum) => `module.exports = (a, b) => ${sum};`,
    whenOnlyFixedOnDisk: /the sum is wrong[^]*differs in: packages\/sums\/index\.js/,
  },
};

/** Each ignored file's bytes, or where it links to. */
async function ignoredFiles(repo) {
  const paths = (await repo.git("ls-files", "--others", "--ignored", "--exclude-standard")).split("\n");
  return new Map(paths.map((path) => {
    const file = `${repo.root}/${path}`;
    return [path, Deno.lstatSync(file).isSymlink ? Deno.readLinkSync(file) : Deno.readFileSync(file)];
  }));
}

for (const [host, run, command] of [["claude", runClaude, bash], ["codex", runCodex, shell]]) {
  for (const [name, project] of Object.entries(PROJECTS)) {
    const title = `${host}: in ${name}, a change fails, is fixed and is pushed, and ignored files stay as they were`;
    Deno.test(title, { ignore: project.ignore }, async () => {
      using box = new Sandbox();
      box.env.npm_config_update_notifier = "false";
      await install(box, host);
      const repo = await box.repo(project.files);
      const installed = await box.run(["sh", "-ec", project.install], { cwd: repo.root });
      assert.equal(installed.code, 0, installed.stderr);
      repo.write({ ".env": "MODE=development\n" });
      await adopt(repo, JSON.stringify({ checks: [{ name: "test", run: project.check, on: ["commit", "push"] }] }));
      const remote = await repo.addRemote();
      const before = await ignoredFiles(repo);
      assert.ok(before.size > 2);

      const { results } = await run(repo, {
        main: [
          command(`echo '${project.code("a - b")}' > ${project.path} && git add -u`),
          command("git commit -m Broken"),
          command(`echo '${project.code("b + a")}' > ${project.path}`),
          command("git commit -m Unstaged"),
          command("harness check"),
          command("git commit -am Fixed"),
          command("git push"),
          "Done",
        ],
      });
      assert.match(results[1], /the check "test" failed[^]*the sum is wrong/);
      assert.match(results[3], project.whenOnlyFixedOnDisk);
      assert.match(results[4], /test +passed/);
      assert.equal(await repo.git("-C", remote, "log", "--format=%s"), "Fixed\nAdd a policy\nStart");
      assert.deepEqual(await ignoredFiles(repo), before);
    });
  }
}
