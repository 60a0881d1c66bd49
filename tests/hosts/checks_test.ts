import assert from "assert";
import { checked, runs } from "../support/checks.ts";
import { adopt } from "../support/hooks.ts";
import { bash, tool } from "../support/hosts/messages_api.ts";
import { applyPatch, shell } from "../support/hosts/responses_api.ts";
import { install, runClaude, runCodex } from "../support/hosts/run.ts";
import { Sandbox } from "../support/sandbox.ts";

const HOSTS = {
  claude: {
    run: runClaude,
    command: bash,
    write: (repo, path, line) => tool("Write", { file_path: `${repo.root}/${path}`, content: `${line}\n` }),
  },
  codex: {
    run: runCodex,
    command: shell,
    write: (_repo, path, line) => applyPatch(`*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\n`),
  },
};

for (const [host, { run, command, write }] of Object.entries(HOSTS)) {
  Deno.test(`${host}: a failing test blocks the commit, the fix lets it through, and the push runs nothing again`, async () => {
    using box = new Sandbox();
    await install(box, host);
    const { repo } = await checked(box, [{ run: "node --test", on: ["commit", "push", "stop"] }], {
      "sum.js": "module.exports = (a, b) => a + b;\n",
      "sum.test.js": 'require("node:assert").equal(require("./sum.js")(1, 2), 3, "the sum is wrong");\n',
    });
    const remote = await repo.addRemote();
    const { results } = await run(repo, {
      main: [
        command("echo 'module.exports = (a, b) => a - b;' > sum.js"),
        command("git commit -am Broken"),
        command("echo 'module.exports = (a, b) => b + a;' > sum.js"),
        command("git commit -am Mended"),
        command("git push"),
        "Done",
      ],
    });
    assert.match(results[1], /the check "test" failed[^]*the sum is wrong/);
    assert.equal(await repo.git("-C", remote, "log", "--format=%s"), "Mended\nAdd a policy\nStart");
    assert.deepEqual(runs(repo), ["work tree", "work tree"]);
  });

  Deno.test(`${host}: an edit is formatted, and a failing check sends the agent back from its stop`, async () => {
    using box = new Sandbox();
    await install(box, host);
    const repo = await box.repo();
    await adopt(
      repo,
      JSON.stringify({
        format: [{ files: "*.ts", run: "deno fmt {files}" }],
        checks: [{ name: "lint", run: "deno lint", on: "stop" }],
      }),
    );
    const { text } = await run(repo, {
      main: [write(repo, "a.ts", "export var a=1"), "Done", command("sed -i.orig s/var/const/ a.ts"), "Mended"],
    });
    assert.match(text, /the formatter changed a\.ts[^]*the check \\?"lint\\?" failed[^]*no-var/);
    assert.equal(repo.read("a.ts"), "export const a = 1;\n");
  });
}
