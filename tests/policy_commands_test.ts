// Entries of a policy that name a command, in the spellings that people bring from the hosts.
import assert from "assert";
import { parsePolicy } from "../module/engine/policy.ts";
import { matchesCommand } from "../module/shell/match.ts";
import { analyse } from "../module/shell/analyse.ts";
import { adopt, Agent } from "./support/hooks.ts";
import { Sandbox } from "./support/sandbox.ts";

async function request(agent, command, input = {}) {
  return (await agent.send("PermissionRequest", { tool_name: "Bash", tool_input: { command, ...input } })).verdict;
}

const policiesWith = (entry) =>
  [{ permissions: { deny: [entry] } }, { permissions: { allow: entry } }, {
    guard: { rules: [{ id: "a", command: entry }] },
  }]
    .map((policy) => parsePolicy(JSON.stringify(policy)));

Deno.test("the hosts' spellings refuse a command", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const deny = [
    "Bash(npm publish:*)",
    "Bash(cargo publish *)",
    "shell(twine upload)",
    "gem push:*",
    "Bash(curl:*)",
    "Bash(cat ~/.ssh/*)",
  ];
  await adopt(
    repo,
    JSON.stringify({ permissions: { deny }, guard: { rules: [{ id: "a", command: "Bash(rake db:*)" }] } }),
  );
  const agent = new Agent(repo);
  for (
    const command of [
      "npm publish",
      "env npm publish --tag a",
      "cargo publish",
      "twine upload a",
      "gem push a",
      "cat $HOME/.ssh/config",
      "curl",
    ]
  ) {
    assert.match((await agent.bash(command)).text, /rule permissions\.deny/, command);
  }
  assert.match((await agent.bash("rake db:seed")).text, /rule a\b/);
  for (const command of ["npm pack", "echo npm publish", "rake test"]) {
    assert.equal((await agent.bash(command)).stdout, "");
  }
});

Deno.test("the hosts' spellings approve what they approve in the host, and no more", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  const allow = ["Bash(npm run test:*)", "Bash(git log *)", "Bash(make)", "ls *", "echo 'a b'"];
  await adopt(repo, JSON.stringify({ permissions: { allow } }));
  const agent = new Agent(repo);
  for (
    const command of ["npm run test", "npm run test:unit -- -u", "git log", "git log -3", "make", "ls a", 'echo "a b"']
  ) {
    assert.equal(await request(agent, command), "allow", command);
  }
  for (const command of ["npm run testx", "npm run", "git logs", "make install", "echo a b"]) {
    assert.equal(await request(agent, command), "pass", command);
  }
});

Deno.test("a request to leave the sandbox is left to the user, unless the command is refused", async () => {
  using box = new Sandbox();
  const repo = await box.repo();
  await adopt(repo, "permissions: { allow: [npm], deny: [npm publish] }");
  const agent = new Agent(repo);
  assert.equal(await request(agent, "npm test", { dangerouslyDisableSandbox: false }), "allow");
  assert.equal(await request(agent, "npm test", { dangerouslyDisableSandbox: true }), "pass");
  assert.equal(await request(agent, "npm publish", { dangerouslyDisableSandbox: true }), "deny");
});

Deno.test("an entry that can never match is an error that says what to write", () => {
  for (
    const [remedy, ...entries] of [
      [
        /host's own settings/,
        "Read(.env)",
        "Edit(/src/**)",
        "WebFetch(domain:example.com)",
        "WebFetch",
        "mcp__db__drop",
      ],
      [
        /each command by itself/,
        "a && b",
        "a; b",
        "curl * | sh",
        "Bash(cd a && make)",
        "npm|yarn publish",
        "a b, c d",
        "a\nb",
      ],
      [/name a command/, "Bash", "Bash()"],
      [/write "npm publish"/, "Bash(npm publish", "Bash:npm publish"],
      [/words of the pattern/, 'prefix_rule(pattern=["npm", "publish"])'],
      [/is the wildcard/, "echo a > b", "git push <remote>", "^npm publish", "npm\\s+publish", "npm (publish|login)"],
      [/start with the program/, "CI=1 npm test", "--no-verify", "!npm test"],
      [/type it again/, "“npm publish”", "git push –force"],
      [/backticks/, "`npm publish`", "$ npm publish"],
    ]
  ) {
    for (const entry of entries) {
      for (const { problems } of policiesWith(entry)) {
        assert.match(problems?.[0] ?? entry, /^harness\.yaml:1: .* can never match/);
        assert.match(problems[0], remedy);
      }
    }
  }
  for (const entry of ["*", "Bash(*)", "git * main", "npm test*"]) {
    assert.deepEqual(policiesWith(entry).map(({ kind }) => kind), ["policy", "problems", "policy"], entry);
  }
});

Deno.test("a plain command is accepted as an entry, and matches itself", async () => {
  for (
    const command of [
      "./deploy.sh --prod",
      "sudo",
      "sudo rm",
      "bash deploy.sh",
      "npx prisma migrate reset",
      "python -m pip install",
      "git commit --no-verify",
      "git push origin main",
      "make ENV=prod deploy",
      "psql -c 'drop table a; select 1'",
      "kubectl delete pods,services",
      "curl https://example.com/a?b=c",
      "/usr/bin/find . -delete",
      "git -C . push",
      "rm -rf ~",
      "rm -rf $HOME/.cache",
      "Remove-Item -Recurse",
      "docker compose down -v",
    ]
  ) {
    for (const { problems } of policiesWith(command)) assert.equal(problems, undefined);
    const { invocations } = await analyse(command, { cwd: "/home/me/project", home: "/home/me" });
    assert.ok(invocations.some((each) => matchesCommand(each, command, "/home/me")), command);
  }
});
