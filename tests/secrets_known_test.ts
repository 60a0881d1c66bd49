// The values of a project's ignored .env files, and gists, through the real hooks.
import assert from "assert";
import { githubToken, noise } from "./support/fake_secrets.ts";
import { Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

const [VALUE, IN_URL] = [noise(24), noise(14, 2)];
const WORDS = ["maple", "river", "lantern"].join("-");
const SETTINGS = ["https://shop.acme.io/api/v1", "8080", "eu-central-1", `price_${noise(24, 3)}`, "shopdevpass"];

async function project(box) {
  const repo = await box.repo({ ".gitignore": ".env\n", "compose.yaml": `POSTGRES_PASSWORD: ${SETTINGS[4]}\n` });
  const names = ["APP_URL", "PORT", "AWS_REGION", "STRIPE_PRICE_ID", "POSTGRES_PASSWORD"];
  const env = names.map((name, at) => `${name}=${SETTINGS[at]}\n`).join("") +
    `PAYMENTS=${VALUE}\nSMTP_PASSWORD="${WORDS}"\nDATABASE_URL=postgres://app:${IN_URL}@localhost/app\n`;
  Deno.mkdirSync(`${repo.root}/api`);
  Deno.writeTextFileSync(`${repo.root}/api/.env`, env);
  return repo;
}

Deno.test("a value from an ignored .env file is stopped wherever it turns up", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  Deno.writeTextFileSync(`${repo.root}/db.js`, `connect("${IN_URL}");\n`);
  const agent = new Agent(repo);
  for (
    const command of [
      "git add . && git commit -m db",
      `git commit --allow-empty -m 'Log in with ${WORDS}'`,
      `gh api repos/acme/shop/statuses/main -f description=${VALUE}`,
      `gh issue create -t Fails -b 'I sent ${VALUE}'`,
      `gh api repos/acme/shop/contents/a.txt -X PUT -f content=${btoa(`use ${VALUE} here`)}`,
    ]
  ) {
    const { verdict, text } = await agent.bash(command);
    assert.equal(verdict, "deny", command);
    assert.match(text, /[A-Z] from \.env/);
    assert.ok(![VALUE, IN_URL, WORDS].some((value) => text.includes(value)));
  }
  assert.equal((await agent.prompt(`why does ${VALUE} fail?`)).verdict, "block");
});

Deno.test("settings and a default password that the project already holds pass", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  Deno.writeTextFileSync(`${repo.root}/notes.txt`, SETTINGS.join("\n"));
  assert.equal((await new Agent(repo).bash("git add . && git commit -m notes")).verdict, "pass");
});

Deno.test("a push is stopped for a value that has come into .env since its last scan", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  await box.run(["git", "init", "-q", "--bare", `${box.dir}/remote.git`]);
  await repo.git("remote", "add", "origin", `${box.dir}/remote.git`);
  await repo.git("push", "-q", "origin", "main");
  await repo.commit({ "mail.js": `login("${WORDS.toUpperCase()}");\n` }, "Add mail");
  const agent = new Agent(repo);
  assert.equal((await agent.bash("git push origin main")).verdict, "pass");
  Deno.writeTextFileSync(`${repo.root}/.env`, `MAIL_PASSWORD=${WORDS.toUpperCase()}\n`);
  assert.match((await agent.bash("git push origin main")).text, /mail\.js:1: MAIL_PASSWORD from \.env/);
});

Deno.test("a gist's files, input and description are scanned", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  Deno.writeTextFileSync(`${repo.root}/debug.log`, `sent ${githubToken()}\n`);
  const agent = new Agent(repo);
  for (
    const [args, verdict] of [
      ["gh gist create compose.yaml *.log", "deny"],
      ["cat debug.log | gh gist create", "deny"],
      ["tail -n 50 debug.log | gh gist new -f out.txt -", "deny"],
      ["gh gist edit 5b0e0062 --add api/.env", "deny"],
      [`gh gist create -d ${VALUE} compose.yaml`, "deny"],
      ["gh gist create -d debug.log compose.yaml", "pass"],
    ]
  ) assert.equal((await agent.bash(args)).verdict, verdict, args);
});
