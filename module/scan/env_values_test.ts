import assert from "assert";
import { Sandbox } from "../../tests/support/sandbox.ts";
import { parseEnv } from "./env_values.ts";
import { cleanOutput, maskOutput } from "./output.ts";

const masked = (env, output) => cleanOutput(output, parseEnv(env));

Deno.test("a value is masked however its .env file spells it", () => {
  for (
    const [env, value] of [
      ["THING=swordfish", "swordfish"],
      ["A=1\r\nTHING=plum-otter-91\r\n", "plum-otter-91"],
      ["export THING = 'plum otter' # note", "plum otter"],
      ["THING=plumotter # note", "plumotter"],
      ["THING=plum#otter", "plum#otter"],
      ['THING="plum\\"otter"', 'plum"otter'],
      ['THING="first line\nsecond line"\nB=2', "second line"],
      ['THING="first line\\nsecond line"', "second line"],
      ["# THING=plumotter", "plumotter"],
      ["THING: plumotter", "plumotter"],
      ["DB_PASSWORD=secret123", "secret123"],
      ["CODE=482913", "482913"],
      ["CODE=x9z7", "x9z7"],
      ["CARD_PIN=4821", "4821"],
      ["ACCOUNT=48213377190", "48213377190"],
      ["URL=postgres://app:plum%21@localhost/db", "plum!"],
      ["THING=plum otter/9", "plum%20otter%2F9"],
      ["THING=pflaumenmüsli", "pflaumenmüsli"],
    ]
  ) assert.match(masked(env, `got ${value}.`), /^got \[redacted \w+ from \.env\]\.$/, env);
});

Deno.test("settings do not garble the output", () => {
  const env = "A=true\nPORT=3000\nNODE_ENV=development\nHOST=localhost\nURL=http://localhost:3000\nDB=webshop\n" +
    "DB_PASSWORD=test\nMAX_TOKENS=4096\nEMPTY=\nOUT_DIR=build/out\nAUTH=false";
  const output = "test true false 3000 4096 development http://localhost:3000 /srv/webshop/a.ts webshop.ts build/out";
  assert.equal(masked(env, output), output);
});

Deno.test("values come from every uncommitted .env file, but not from templates or dependencies", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ ".gitignore": ".env*\nprivate/\nnode_modules/\n" });
  repo.write({
    ".env": "\uFEFFA=value-one\n",
    "apps/web/.env.local": "B=value-two\n",
    "private/prod.env": "C=value-three\n",
    ".env.binary": "\0\0",
    ".env.example": "D=value-four\n",
    "node_modules/x/.env": "E=value-five\n",
  });
  assert.equal(
    await maskOutput(repo.root, "value-one value-\x1b[1mtwo value-three value-four value-five"),
    "[redacted A from .env] [redacted B from .env] [redacted C from .env] value-four value-five",
  );
});
