// What must reach neither the model nor the store. The commands are data for a hook, and never run.

import assert from "assert";
import { adopt, Agent } from "./support/hooks.ts";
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

Deno.test("a value of the ignored .env that a failing check prints is neither shown nor stored", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ".gitignore": ".env\n" });
  await adopt(repo, "version: 1\nchecks:\n  - { name: test, on: [commit], run: 'cat .env; exit 1' }\n");
  repo.write({ ".env": `GREETING=${WORD}\r\nPORT=3000\r\n`, "a.txt": "a\n" });
  const { verdict, text } = await new Agent(repo).bash("git add . && git commit -m a");
  assert.equal(verdict, "deny");
  assert.match(text, /GREETING=\[redacted GREETING from \.env\]\s+PORT=3000/);
  await assertNotStored(repo);
});

Deno.test("an inline script that maps over an empty list passes", async () => {
  using box = new Sandbox();
  const agent = new Agent(await box.repo());
  assert.equal((await agent.bash('node -e "(a.items||[]).map(x=>x.name)"')).stdout, "");
});
