// Reading secrets into the model's context. The commands are data: none of them runs.
import assert from "assert";
import { HEX, noise, privateKey } from "./support/fake_secrets.ts";
import { adopt, Agent, harness, overrideCode } from "./support/hooks.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";
import { analyse } from "../module/shell/analyse.ts";
import { checkLine } from "../module/gates/secrets/line.ts";
import { mayHoldSecrets } from "../module/scan/secret_files.ts";
import { GATES } from "../module/gates/mod.ts";

const VALUE = noise(32);
const WORDS = ["maple", "river", "lantern"].join("-");
const ENV = `PORT=3000\nAPP_URL=https://shop.acme.io\nPAYMENTS_API_KEY=${VALUE}\n# was ${
  VALUE.slice(9)
}\nDB_PASSWORD="${WORDS}"\n`;

async function project(box) {
  const repo = await box.repo({
    ".gitignore": ".env\n.env.local\n",
    ".env.example": "PAYMENTS_API_KEY=your-key\n",
    "old/.env.production": ENV,
    "src/keys.json": '{ "key": "Enter" }\n',
    "show.sh": "cat .env\n",
  });
  const files = {
    ".env": ENV,
    ".env.local": "PORT=3000\nDB_PASSWORD=postgres\nAPI_KEY=changeme\n",
    "certs/server.key": privateKey(),
    "certs/server.pem": `-----BEGIN CERTIFICATE-----\n${noise(64)}\n-----END CERTIFICATE-----\n`,
    "certs/signing.p12": "0\0\0",
    "config/master.key": noise(32, 1, HEX),
    "service-account.json": JSON.stringify({ project_id: "shop", private_key: privateKey() }, null, 2),
    "~/.ssh/id_ed25519": privateKey(),
    "~/.ssh/id_ed25519.pub": `ssh-ed25519 ${noise(68)}`,
    "~/.ssh/config": "Host *\n  IdentityFile ~/.ssh/id_ed25519\n",
    "~/.aws/credentials": `[default]\naws_secret_access_key = ${noise(40)}\n`,
    "~/.pgpass": `db:5432:shop:app:${WORDS}\n`,
    "~/.npmrc": "//registry.acme.io/:_authToken=${NPM_TOKEN}\n",
  };
  for (const [name, text] of Object.entries(files)) {
    const path = name.startsWith("~") ? box.env.HOME + name.slice(1) : `${repo.root}/${name}`;
    Deno.mkdirSync(path.replace(/\/[^/]+$/, ""), { recursive: true });
    Deno.writeTextFileSync(path, text);
  }
  return repo;
}

const ASKS = String.raw`cat .env
cat .env 2>/dev/null || echo none
cat .env >&2
cd src && head -n 5 ../.env
tail -1 .env
sed -n 3p .env
sed 's/PORT/port/' .env
grep API_KEY .env
grep -A2 PORT .env
grep -v '^#' .env | sort
grep -rn PAYMENTS_API_KEY .
rg -uu API_KEY
rg PAYMENTS -g '.env*'
cut -d= -f2 .env
awk -F= '/API_KEY/ {print $2}' .env
base64 < .env
cat .env | base64 | tee copy.txt
cat .env*
cat .e*
cat certs/*
cat ~/.ssh/*
for f in .env.local .env; do cat "$f"; done
find . -name '.env*' -exec cat {} \;
echo "$(cat .env)"
echo "$(< .env)"
sudo bash -c 'cat .env'
diff .env .env.example
git show HEAD:old/.env.production
git log -p -- old/.env.production
cat ~/.aws/credentials
cat $HOME/.pgpass
cat config/master.key
base64 certs/signing.p12
openssl rsa -in certs/server.key -text
jq . service-account.json
jq -r .private_key service-account.json
ssh web cat /srv/app/.env`;

const PASSES = String.raw`cat .env.example .env.local missing.env src/keys.json
cat certs/server.pem ~/.ssh/id_ed25519.pub ~/.ssh/config ~/.npmrc
cat ~/.ssh/*.pub
cat .env > backup.txt
cat .env &>/dev/null
{ cat .env; echo A=1; } > merged.txt
cat .env | wc -l
cat .env | docker run -i app
cat .env | grep PORT | head -1
cat .env | cut -d= -f1 | sort
source .env && npm start
export $(grep -v '^#' .env | xargs) && npm start
KEY=$(grep API_KEY .env | cut -d= -f2); echo done
node --env-file=.env app.js
grep -c API_KEY .env
grep -q API_KEY .env && echo set
grep PORT .env
grep -o '^[A-Z_]*=' .env
grep -rn API_KEY src
grep -rn API_KEY . --include='*.ts'
grep -rl API_KEY .
grep '\.env' .gitignore
rg API_KEY
head -2 .env
head -1 certs/server.key
cut -d= -f1 .env
awk -F= '{print $1}' .env
sed 's/=.*/=***/' .env
sed -E 's/(KEY|PASSWORD)=.+/\1=hidden/' .env
sed -i 's/3000/3001/' .env
echo A=1 >> .env
ls -la .env && cp .env .env.bak
git diff .env
git log --oneline -- old/.env.production
git show HEAD:.env.example
openssl rsa -in certs/server.key -pubout
jq -r .project_id service-account.json
ssh -i ~/.ssh/id_ed25519 web uptime`;

Deno.test("a command asks only if a secret of the file would be printed", async () => {
  using box = new Sandbox();
  const { root } = await project(box);
  const context = { project: root, policy: { secrets: { allow_paths: [] } }, store: { read() {}, list: () => [] } };
  const gate = GATES.find(({ name }) => name === "secrets");
  const wrong = [];
  for (const [commands, expected] of [[ASKS, "confirm"], [PASSES, "none"]]) {
    for (const command of commands.split("\n")) {
      const line = await analyse(command, { cwd: root, home: box.env.HOME });
      const kind = gate.concerns({ kind: "command", line }, context) ? (await checkLine(line, context)).kind : "none";
      if (kind !== expected) wrong.push(`${kind}: ${command}`);
    }
  }
  assert.deepEqual(wrong, []);
});

Deno.test("the refusal shows a .env file with its values masked, and the user can override it", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  const agent = new Agent(repo, { host: "codex" });
  const answer = await agent.bash("cat .env*");
  assert.equal(answer.verdict, "deny");
  assert.match(
    answer.text,
    /secrets\.read[^]*PORT=3000\n {2}APP_URL=\[.+\n {2}PAYMENTS_API_KEY=\[.+\n {2}DB_PASSWORD=\[.+\n/,
  );
  assert.ok(!answer.stdout.includes(VALUE.slice(9)) && !answer.stdout.includes(WORDS));
  await harness(repo, ["override", overrideCode(answer)]);
  assert.equal((await agent.bash("head .env")).verdict, "pass");
});

Deno.test("a script that prints secrets asks, and allow_paths exempts a file", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  await adopt(repo, "version: 1\nsecrets:\n  allow_paths: [certs/**]\n");
  const agent = new Agent(repo);
  assert.equal((await agent.bash("sh show.sh")).verdict, "ask");
  assert.equal((await agent.bash("sh show.sh > copy.txt; cat certs/server.key")).verdict, "pass");
});

Deno.test("the Read and Grep tools ask too", async () => {
  using box = new Sandbox();
  const repo = await project(box);
  const agent = new Agent(repo);
  const send = (tool, input) => agent.send("PreToolUse", agent.call(tool, input));
  const read = (path) => send("Read", { file_path: `${repo.root}/${path}` });
  const grep = (input) => send("Grep", { pattern: "API_KEY", output_mode: "content", ...input });
  assert.match((await read(".env")).text, /secrets\.read[^]*PORT=3000/);
  for (
    const [answer, verdict] of [
      [await send("Read", { file_path: "~/.ssh/id_ed25519" }), "ask"],
      [await grep({ path: ".env" }), "ask"],
      [await grep({ glob: "**/.env*" }), "ask"],
      [await grep({ path: ".env", pattern: "PORT" }), "pass"],
      [await grep({ path: ".env", output_mode: "count" }), "pass"],
      [await read(".env.example"), "pass"],
      [await read(".env.local"), "pass"],
    ]
  ) assert.equal(answer.verdict, verdict, answer.text);
});

Deno.test("the quick tests of a name let every file of secrets by, and no ordinary file", async () => {
  using box = new Sandbox();
  const gate = GATES.find(({ name }) => name === "secrets");
  const secret =
    `.env prod.env .envrc .dev.vars id_rsa .ssh/work .aws/credentials .kube/config .docker/config.json a.pem
    a.key a.p8 a.p12 a.pfx a.jks a.keystore a.ppk a.tfstate a.tfvars .netrc .npmrc .pypirc .pgpass .vault-token kubeconfig
    gh/hosts.yml .git-credentials secrets.yml secrets.toml credentials.json .codex/auth.json sa.json serviceAccount.json
    client_secret_1.json token.json shop-1-0a1b2c3d4e5f.json`.split(/\s+/);
  for (const name of [...secret, "src/main.ts", "package.json", "README.md"]) {
    const path = `/srv/shop/${name}`;
    const input = JSON.stringify({ cwd: "/srv/my.env", tool_input: { file_path: path } });
    const { stdout } = await box.run(["sh", "-c", `. "$0/hooks/reads.sh"; cat`, PLUGIN_ROOT], { input });
    const line = await analyse(`cat ${path}`, { cwd: "/", home: "/" });
    const answers = [mayHoldSecrets(path), stdout.trim() === input, gate.concerns({ kind: "command", line })];
    assert.deepEqual(answers, Array(3).fill(secret.includes(name)), name);
  }
});
