// What must reach neither the model nor the store. The commands are data for a hook, and never run.

import assert from "assert";
import { Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const WORD = ["plum", "otter"].join("");

async function assertNotStored(repo) {
  const { code, stdout } = await repo.box.run(["grep", "-rl", WORD, `${repo.root}/.git/harness`]);
  assert.equal(code, 1, stdout);
}

Deno.test("the password of a refused command is neither quoted nor stored", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const agent = new Agent(repo, { host: "codex" });
  for (
    const command of [
      `mysql -uroot -p${WORD} -e 'DROP DATABASE shop'`,
      `mysql -p'a ${WORD}' -e 'DROP DATABASE shop'`,
      `mysql --password "a;${WORD}" -e 'DROP DATABASE shop'`,
      `sshpass -p ${WORD} ssh db 'rm -rf /srv/shop'`,
      `PGPASSWORD=${WORD} psql -c 'DROP TABLE users'`,
      `psql 'host=db password=${WORD}' -c 'DROP TABLE users'`,
      `psql postgres://a:${WORD}${"-and-so-on".repeat(9)}@localhost/shop -c 'DROP TABLE users'`,
      `echo ${WORD} | sudo -S rm -rf /srv/shop`,
      `P=${WORD}; redis-cli -a "$P" flushall`,
    ]
  ) {
    const { verdict, stdout } = await agent.bash(command);
    assert.equal(verdict, "deny", command);
    assert.ok(!stdout.includes(WORD), stdout);
    await assertNotStored(repo);
  }
});

Deno.test("an inline script that maps over an empty list passes", async () => {
  using box = new Sandbox();
  const agent = new Agent(await box.repo());
  assert.equal((await agent.bash('node -e "(a.items||[]).map(x=>x.name)"')).stdout, "");
});
