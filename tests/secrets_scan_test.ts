import assert from "assert";
import * as fc from "fast-check";
import { FORMATS } from "../module/scan/formats.ts";
import { maskSecrets } from "../module/scan/mask.ts";
import { scanText } from "../module/scan/scan.ts";
import { anthropicKey, awsKey, githubToken, HEX, noise, privateKey, stripeKey } from "./support/fake_secrets.ts";
import { PLUGIN_ROOT } from "./support/sandbox.ts";

const kinds = (text: string, path?: string) => scanText(text, { path }).map(({ kind }) => kind);
const RANDOM = "random value under a secret name";
const uuid = [8, 4, 4, 4, 12].map((length, at) => noise(length, at, HEX)).join("-");
const jwt = (claims: object) =>
  [{ alg: "HS256", typ: "JWT" }, claims].map((part) => btoa(JSON.stringify(part)).replaceAll("=", "")).join(".") +
  `.${noise(43)}`;

/** A text that a format's pattern matches. It knows the few constructs that formats.ts uses. */
function sampleOf(pattern: string, seed: number): string {
  const ascii = Array.from({ length: 94 }, (_, at) => String.fromCharCode(33 + at));
  const atom = /\(\?:((?:[^()])*)\)(\?|\{[\d,]+\})?|(\[(?:\\.|[^\]])+\]|\\.|.)(\?|\{[\d,]+\})?/g;
  return pattern.replace(atom, (_, group, groupTimes, single, times, at) => {
    const length = (groupTimes ?? times) === "?" ? 0 : parseInt((groupTimes ?? times ?? "{1").slice(1));
    if (group) return Array.from({ length }, (_, n) => sampleOf(group.split("|")[0], seed + at + n + 1)).join("");
    const matcher = new RegExp(`^${single}$`);
    const allowed = ascii.filter((each) => matcher.test(each));
    const plain = allowed.filter((each) => /[a-z0-9]/i.test(each));
    return noise(length, seed + at, (plain.length > 0 ? plain : allowed).join(""));
  });
}

Deno.test("each of more than 100 formats is found under every keyword", () => {
  assert.ok(new Set(FORMATS.map(([kind]) => kind)).size > 100);
  for (const [kind, keywords, after, before = ""] of FORMATS) {
    for (const keyword of keywords.split(" ")) {
      const value = sampleOf(before, 5) + keyword + sampleOf(after, 9);
      assert.equal(maskSecrets(`use("${value}");`), `use("[redacted ${kind}]");`);
    }
  }
});

Deno.test("secrets are found as people write them", () => {
  for (
    const [text, kind] of [
      [`ANTHROPIC_API_KEY=${anthropicKey()}`, "Anthropic API key"],
      [`{"log":"sent\\n${githubToken()}"}`, "GitHub personal access token"],
      [`https://x-access-token:${githubToken()}@github.com/o/r`, "GitHub personal access token"],
      [`\${TOKEN:-${githubToken()}}`, "GitHub personal access token"],
      [`\x1b[31m${awsKey()}\x1b[0m`, "AWS access key"],
      [`鍵は${stripeKey()}です`, "Stripe secret key"],
      [`aws_secret_access_key = ${noise(19)}/${noise(20, 2)}`, "AWS secret key"],
      [privateKey(), "private key"],
      [privateKey().replaceAll("\n", "\r\n"), "private key"],
      [JSON.stringify({ private_key: privateKey() }), "private key"],
      [privateKey().split("\n").map((line) => `  "${line}\\n" +`).join("\n"), "private key"],
      [`postgres://app:${noise(9)}@db.acme.io/app`, "password in a URL"],
      [`redis://:${noise(24)}@cache:6379`, "password in a URL"],
      [`curl -H "Authorization: Bearer ${noise(40)}"`, "authorization header"],
      [jwt({ role: "service_role" }), "JSON Web Token"],
      [`const apiKey: string = "${noise(32, 1, HEX)}";`, RANDOM],
      [`  client_secret: ${noise(28)}`, RANDOM],
      [`{"password": "${noise(6)}#${noise(7, 3)}"}`, RANDOM],
      [`const sessionSecret =\n  '${noise(64)}';`, RANDOM],
      [`<Token>${noise(30)}</Token>`, RANDOM],
      [`define('AUTH_KEY', '${noise(40)}');`, RANDOM],
      [`SECRET_KEY = '${noise(20)}(&${noise(20, 4)})!'`, RANDOM],
      [`HEROKU_API_KEY=${uuid}`, RANDOM],
      [`- name: DB_PASSWORD\r\n  value: ${noise(24)}`, RANDOM],
      [`<add key="ApiKey" value="${noise(32)}" />`, RANDOM],
      [`<key>API_KEY</key>\n\t<string>${noise(32)}</string>`, RANDOM],
      [`#define API_KEY "${noise(32)}"`, RANDOM],
      [`char api_key[] = "${noise(32)}";`, RANDOM],
      [`NSString *apiKey = @"${noise(32)}";`, RANDOM],
      [`api_key: Optional[str] = """${noise(32)}"""`, RANDOM],
      [`process.env.API_KEY || "${noise(32)}"`, RANDOM],
      [`process.env.JWT_SECRET ??\n  "${noise(32)}"`, RANDOM],
      [`\${API_KEY:-${noise(32)}}`, RANDOM],
      [`machine acme.io login me password ${noise(24)}`, RANDOM],
      [`CREATE USER app WITH PASSWORD '${noise(24)}';`, RANDOM],
      [`deploy --api-key ${noise(32)}`, RANDOM],
      [`//registry.acme.io/:_authToken=${noise(40)}`, RANDOM],
    ]
  ) assert.deepEqual(kinds(text), [kind], text);
});

Deno.test("placeholders, examples, hashes, ids and references pass", () => {
  for (
    const text of [
      "why is token = req.headers undefined?",
      "AKIAIOSFODNN7EXAMPLE aws_secret_access_key=wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
      `GITHUB_TOKEN=ghp_${"x".repeat(36)} or ghp_${"0".repeat(36)}`,
      'key: "sk-ant-api03-your-key-goes-here-your-key-goes-here"',
      "const apiKey = process.env.STRIPE_API_KEY_V2;",
      "https://acme.io:8443?email=bob@acme.io",
      "token: ${{ secrets.GITHUB_TOKEN }}",
      "password = getPasswordFromVault2(user)",
      'secret: "projects/acme-prod-42/secrets/db"',
      'const token = "UnexpectedEndOfInput404";',
      `password_hash = "${noise(64, 1, HEX)}"; commit = "${noise(40, 2, HEX)}"; cacheKey = "${noise(32)}"`,
      `password: "$2b$12$${noise(53)}"`,
      `token: "${uuid}", secretId: "${uuid}"`,
      `nextPageToken: "${noise(40)}"`,
      `STRIPE_PUBLISHABLE_KEY=pk_live_${noise(30)}`,
      "postgres://postgres:postgres@localhost/app mysql://user:password@db.acme.io https://u:${PASS}@acme.io",
      "-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----",
      `data:image/png;base64,${noise(200)}/${awsKey()}/${noise(200, 2)}`,
      `SUPABASE_KEY=${jwt({ role: "anon" })} token=${jwt({ exp: 1500000000 })}`,
    ]
  ) assert.deepEqual(kinds(text), [], text);
});

Deno.test("a .env file needs only a secret's name, unless it is a template", () => {
  const text = "\uFEFFPORT=3000\r\n# note\r\n\r\nexport DB_PASSWORD='hunter2'\r\nAPI_KEY=\r\nTOKEN=changeme\r\n";
  for (const path of [".env", "api/.env.production", "prod.env"]) {
    assert.deepEqual(scanText(text, { path }).map(({ line }) => line), [4]);
  }
  for (const path of [".env.example", ".env.sample", "notes.txt"]) assert.deepEqual(kinds(text, path), []);
  assert.deepEqual(kinds(`KEY=${githubToken()}`, ".env.example"), ["GitHub personal access token"]);
});

Deno.test("switches, limits, paths and commands in a .env file are no secrets", () => {
  for (
    const text of [
      "REQUIRE_TOKEN=yes",
      "MAX_TOKEN=4096",
      "GOOGLE_APPLICATION_CREDENTIALS=service-account.json",
      "JWT_SECRET_KEY=%kernel.project_dir%/config/jwt/private.pem",
      "export SSH_KEY=$HOME/.ssh/id_rsa",
      "export TOKEN=`pass show acme`",
    ]
  ) assert.deepEqual(kinds(text, ".env"), [], text);
  assert.equal(kinds("DB_PASSWORD=804613", ".env").length, 1);
});

Deno.test("a lock file's hashes pass, but a token in one does not", () => {
  assert.deepEqual(kinds(`"auth-token": "${noise(40, 1, HEX)}"`, "package-lock.json"), []);
  assert.equal(kinds(`resolved "https://${githubToken()}@github.com/o/r"`, "yarn.lock").length, 1);
});

Deno.test("masking leaves no line of a private key", () => {
  const [header, ...rest] = privateKey().trim().split("\n");
  assert.equal(maskSecrets(privateKey()), `${header}\n[redacted private key]\n${rest.at(-1)}\n`);
});

Deno.test("a token is found on its line, and masked, whatever surrounds it", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string()), fc.string(), fc.nat(), (before, after, seed) => {
      const text = `${[...before, ""].join("\n")}${githubToken(seed)} ${after}`;
      assert.ok(scanText(text).some(({ line }) => line === before.length + 1));
      assert.ok(!maskSecrets(text).includes(githubToken(seed)));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a secret after 300 KB of near misses is still found", () => {
  const header = privateKey().split("\n")[0];
  for (const unit of ["eyJ--", "token=", "://a:b", " ", "key ", "A", 'secret="', `${header}\n`, "Bearer ", "sl."]) {
    const text = `${header}${unit.repeat(300_000 / unit.length)}\n\n! ${githubToken()}`;
    assert.equal(kinds(text, ".env").at(-1), "GitHub personal access token");
  }
});

Deno.test("this repository holds no secret", () => {
  const listing = new Deno.Command("git", { args: ["ls-files", "-z"], cwd: PLUGIN_ROOT }).outputSync();
  const paths = new TextDecoder().decode(listing.stdout).split("\0").filter(Boolean);
  assert.ok(paths.length > 0);
  const found = paths.flatMap((path) =>
    scanText(Deno.readTextFileSync(`${PLUGIN_ROOT}/${path}`), { path }).map(({ line }) => `${path}:${line}`)
  );
  assert.deepEqual(found, []);
});

Deno.test("secrets are found in curl's user, a Terraform default, a vendor's constant and a kubeconfig", () => {
  const value = ["Zq8xW2mK7vN4pL9c", "R3tY6uB1aD5fG0hJ"].join("");
  const kubeconfig = btoa(`${"-".repeat(5)}BEGIN EC ${value.repeat(4)}`);
  for (
    const [text, count] of [
      [`curl -u deploy:${value} https://api.example.com`, 1],
      [`variable "db_password" {\n  type    = string\n  default = "${value}"\n}`, 1],
      [`MAILER_KEY = "${value}"`, 1],
      [`    client-key-data: ${kubeconfig}`, 1],
      ['curl -u "deploy:$PASSWORD" https://api.example.com && docker run -u 1000:1000 app', 0],
      [`CACHE_KEY = "${value}"`, 0],
      [`{ "src/auth": "${"9f86d081884c7d65".concat("9a2feaa0c55ad015a3bf4f1b")}" }`, 0],
    ]
  ) assert.equal(scanText(text).length, count, text);
});

Deno.test("more names and containers are found, and encrypted, publishable and sample values pass", () => {
  const [hex, mixed, google] = [noise(32, 1, HEX), noise(32), `AIza${noise(35)}`];
  const manifest = (value) => `kind: Secret\ndata:\n  password: ${btoa(value)}\n`;
  for (
    const [text, count, path] of [
      [`mapquest_key: ${mixed}`, 1],
      [`"clientSecretStaging": "${mixed}"`, 1],
      [`REDIS_PASSWORD_REPLICA_2=${noise(14)}`, 1],
      [`AZURE_STORAGE_KEY = "${noise(86)}=="`, 1],
      [`https://acme.io/hook?token=${uuid}`, 1],
      [`The password for staging is \`${noise(18)}\``, 1],
      [`VITE_FIREBASE_API_KEY=${google}`, 0],
      [`authToken = "${uuid}"`, 1],
      [`get("https://api.acme.io/weather?q=x&appid=${hex}")`, 1],
      [`| API key | \`${hex}\` |`, 1],
      [`**Client secret**: ${mixed}`, 1],
      [manifest("maple-river"), 1],
      [`  config.json: ${btoa(`{"token":"${githubToken()}"}`)}`, 1],
      [`Authorization: Basic ${btoa(`${mixed}:api_token`)}`, 1],
      [`Authorization: Basic ${btoa(`deploy:${noise(12)}`)}`, 1],
      [`partitionKey: "${hex}", GPG_KEY=${hex}, secret_id: "${mixed}", tokenAddress: "${mixed}"`, 0],
      [`https://acme.blob.core.windows.net/a?se=2020-01-01&sig=${mixed}`, 0],
      [manifest("changeme"), 0],
      [`  password: AgB${noise(400)}\n  encrypted_token: ${mixed}\n  secret: U2FsdGVkX1${mixed}`, 0],
      [`"api_key": [{ "current_key": "${google}" }]`, 0],
      [`https://user:pass%2fword@acme.io redis://h:qwerty123asdf@acme.io Basic ${btoa("username:password")}`, 0],
      ["DB_PASSWORD=shopper\n", 0, ".env.test"],
      ["TOKEN_LIFETIME=3600s\nBROKER_AUTH=plain\nPASSWORD_RESET_PAGE=reset\n", 0, ".env"],
    ]
  ) assert.equal(scanText(text, { path }).length, count, text);
});

Deno.test("a private key in DER is found, and a public one passes", async () => {
  const rsa = { name: "RSA-PSS", modulusLength: 1024, publicExponent: new Uint8Array([1, 0, 1]), hash: "SHA-256" };
  for (const algorithm of [rsa, { name: "ECDSA", namedCurve: "P-256" }, { name: "Ed25519" }]) {
    const pair = await crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
    const found = async (format, key) => kinds(new TextDecoder().decode(await crypto.subtle.exportKey(format, key)));
    assert.deepEqual(await found("pkcs8", pair.privateKey), ["binary private key"]);
    assert.deepEqual(await found("spki", pair.publicKey), []);
  }
});
