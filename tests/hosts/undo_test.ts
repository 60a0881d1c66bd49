import assert from "assert";
import { harness, overrideCode } from "../support/hooks.ts";
import { install } from "../support/hosts/run.ts";
import { HOSTS, runCommands } from "../support/hosts/session.ts";
import { Sandbox } from "../support/sandbox.ts";
import { filesOf, history, project, tool, undo } from "../support/undo.ts";

for (const host of HOSTS) {
  Deno.test(`${host}: the model hears what a script removed, and with the user's yes it puts that back`, async () => {
    using box = new Sandbox();
    await install(box, host);
    const { repo } = await project(box);
    const start = filesOf(repo.root);
    // In this sandbox of Codex, the agent's shell can write the work tree but not the git dir.
    const options = { sandbox: "workspace-write" } as const;
    // The guard would read a script that the line names.
    const script = `sh $(ls ${box.dir}/bin/${tool(box, "rm .env notes.txt")})`;
    const { results, text } = await runCommands(
      host,
      repo,
      [script, "harness undo --list", "harness undo --yes"],
      options,
    );
    assert.match(text, /removed or emptied uncommitted work in 2 files/);
    assert.match(results[1], /2 removed/);
    assert.match(results[2], /harness\.user-only/);
    const damaged = filesOf(repo.root);
    assert.equal(damaged[".env"], undefined);

    await harness(repo, ["override", overrideCode({ text: results[2] })]);
    assert.match((await runCommands(host, repo, ["harness undo --yes"], options)).results[0], /Put 2 files back/);
    assert.deepEqual(filesOf(repo.root), start);
    assert.equal((await history(repo)).length, 2);
    await undo(repo, "--yes");
    assert.deepEqual(filesOf(repo.root), damaged);
  });
}
