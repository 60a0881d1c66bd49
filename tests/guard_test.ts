import assert from "assert";
import * as fc from "fast-check";
import { CATALOGUE, SWITCHABLE } from "../module/gates/guard/catalogue.ts";
import { guardEdit } from "../module/gates/guard/edit.ts";
import { familiesFor } from "../module/gates/guard/families.ts";
import { matchesCommand } from "../module/shell/match.ts";
import { matchesWildcard } from "../module/shell/wildcard.ts";
import { analyse } from "../module/shell/analyse.ts";
import { shellQuote } from "../module/core/text.ts";
import { decide, expectRules, guardContext, guardRepo, ruleFor } from "./support/guard_repo.ts";
import { Sandbox } from "./support/sandbox.ts";

async function invocationsOf(command: string) {
  return (await analyse(command, { cwd: "/work", home: "/home/someone" })).invocations;
}

Deno.test("faults reported against other guards do not recur", async () => {
  using box = new Sandbox();
  await expectRules(await guardRepo(box), {
    "git commit -F - <<'EOF'\nrestore old rows\nEOF": "pass",
    "git commit -F - <<'EOF'\ndon't git reset --hard\nEOF": "pass",
    "git apply <<'EOF'\n-rm -rf /\nEOF": "pass",
    "cd /tmp && rm -rf upstream-copy": "pass",
    'git commit -m "never pass --no-verify"': "pass",
    "git commit -m ok && head -n 5 f": "pass",
    "git commit -nm wip": "git-hooks.skip",
    'rm -r "$HOME/Desktop/old photos"': "filesystem.delete-outside",
    'rm -rf "${APPDATA}"': "filesystem.delete-unresolved",
    [`${"echo some harmless line of text\n".repeat(9600)}git reset --hard`]: "git.reset-hard",
  });
});

Deno.test("a line past a limit is questioned, with the limit named", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const decision = await decide(repo, `${"( ".repeat(1000)}ls${" )".repeat(1000)}`);
  assert.ok(decision.kind === "confirm" && decision.rule === "harness.limit");
  assert.match(decision.reason, /\d+ levels of nesting/);
  assert.equal(await ruleFor(repo, "rm dist/{1..700}/x"), "harness.limit");
  assert.equal(await ruleFor(repo, `rm ${"a ".repeat(6000)}`), "harness.limit");
});

Deno.test("catastrophes are denied, and the rest is questioned", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  for (
    const command of ["rm -rf /", "rm -rf ~", "rm -rf .git", "git stash clear; mkfs.ext4 /dev/sda", ":(){ :|:& };:"]
  ) {
    assert.equal((await decide(repo, command)).kind, "deny", command);
  }
  for (const command of ["rm -rf ~/old", "git clean -f", "terraform destroy"]) {
    assert.equal((await decide(repo, command)).kind, "confirm", command);
  }
});

Deno.test("a refusal is short, and holds no password", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const password = ["hun", "ter2"].join("");
  for (
    const command of [
      `mysql -p${password} -e 'DROP TABLE a'`,
      `psql postgres://me:${password}@db/shop -c 'DROP TABLE a'`,
      `redis-cli -a ${password} flushall`,
      `rm -rf /srv/${"x".repeat(5000)} /srv/{1..50}; ${"git clean -f; ".repeat(100)}`,
    ]
  ) {
    const text = JSON.stringify(await decide(repo, command));
    assert.match(text, /"confirm"/);
    assert.ok(!text.includes(password) && text.length < 2000, text);
  }
});

Deno.test("rules and families can be switched off, but not self-protection", async () => {
  using box = new Sandbox();
  await expectRules(await guardRepo(box), {
    "terraform destroy": "pass",
    "git clean -f": "pass",
    "git reset --hard": "git.reset-hard",
    "sudo rm -rf dist": "pass",
    "sudo rm -rf src": "filesystem.delete-work",
    "git push -f origin main": "git-push.force",
    "harness trust": "harness.user-only",
  }, {
    policy: {
      off: ["cloud", "git.clean", "filesystem.sudo-rm", "git-push.force-protected", "harness", "harness.user-only"],
    },
  });
  assert.ok(SWITCHABLE.includes("cloud") && !SWITCHABLE.some((name) => name.startsWith("harness")));
});

Deno.test("a project's own rule speaks with its reason", async () => {
  using box = new Sandbox();
  const rules = [{
    id: "no-publish",
    command: "npm publish",
    verdict: "deny",
    reason: "Releases go through CI.",
  }] as const;
  const decision = await decide(await guardRepo(box), "cd src && sh -c 'npm publish'", { policy: { rules } });
  assert.ok(decision.kind === "deny" && decision.rule === "no-publish");
  assert.equal(decision.reason, "this project does not allow `npm publish`: Releases go through CI");
});

Deno.test("a pattern matches the parsed command, however it is spelt", async () => {
  const cases: [string, string[], string[]][] = [
    ["npm publish", ["npm --registry x publish", "/usr/bin/npm 'publish' --tag a"], [
      "npm run publish",
      "npm -s run publish",
      "echo npm publish",
    ]],
    ["npm install -g", ["npm -g install a", "npm i a --global", "npm install --location=global a"], [
      "npm install",
      "npm ls -g",
    ]],
    ["npm install lodash", ["npm add react lodash"], ["npm install react"]],
    ["git push --force", ["git -C x push origin -uf"], ["git push --force-with-lease", "git add --force push"]],
    ["git commit --amend", ["git commit -m x --amend"], ["git commit -m --amend"]],
    ["rm -rf", ["rm -r -f a", "rm -fR a"], ["rm -r a"]],
    ["kubectl -n prod apply", ["kubectl apply -f a --namespace=prod", "kubectl -n prod apply"], [
      "kubectl -n dev apply",
    ]],
    ["gh pr merge", ["gh -R a/b pr merge 1"], ["gh pr create --title merge"]],
    ["make deploy-*", ["make -j 4 deploy-prod"], ["make test"]],
    ["./scripts/release.sh", ["./scripts/release.sh 1.0"], ["cat ./scripts/release.sh"]],
  ];
  for (const [pattern, matching, other] of cases) {
    for (const command of [...matching, ...other]) {
      const matches = (await invocationsOf(command)).some((invocation) => matchesCommand(invocation, pattern));
      assert.equal(matches, matching.includes(command), `${pattern} on ${command}`);
    }
  }
});

Deno.test("editing what holds the gates in place is questioned", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const context = guardContext(repo, { pluginRoot: "/opt/plugin", dataDir: "/opt/data", hostDirs: ["/opt/claude"] });
  const expected = {
    [`${repo.root}/harness.yaml`]: "harness.policy",
    [`${repo.root}/Harness.YAML`]: "harness.policy",
    [`${repo.root}/.git/harness/policy.json`]: "harness.markers",
    [`${repo.root}/.git/hooks/pre-push`]: "harness.git-hooks",
    [`${repo.root}/.claude/settings.local.json`]: "harness.settings",
    [`${box.home}/.codex/config.toml`]: "harness.settings",
    "/etc/claude-code/managed-settings.json": "harness.settings",
    "/opt/claude/settings.json": "harness.settings",
    "/opt/plugin/module/guard/guard.ts": "harness.plugin",
    "/opt/data/log": "harness.plugin",
    [`${repo.root}/src/hooks/use_thing.ts`]: "pass",
    [`${repo.root}/examples/harness.yaml`]: "pass",
    [`${repo.root}/.claude/commands/ship.md`]: "pass",
    [`${repo.root}/.vscode/settings.json`]: "pass",
    "/opt/plugin-notes.md": "pass",
  };
  for (const [path, rule] of Object.entries(expected)) {
    const decision = guardEdit([path], context);
    assert.equal(decision.kind === "confirm" ? decision.rule : "pass", rule, path);
  }
});

Deno.test("harmless commands need no family of rules", async () => {
  const line =
    "git status; git diff; git add -A; git log -3; git branch; ls | head; npm test 2>&1 >/dev/null; find . -name a; python3 a.py";
  assert.deepEqual((await invocationsOf(line)).flatMap(familiesFor), []);
});

Deno.test("every pattern in the tables is reached through the index", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  for (const rule of CATALOGUE) {
    for (const pattern of "commands" in rule ? rule.commands as string[] : []) {
      const [programs, ...words] = pattern.split(" ");
      const args = words.filter((word) => word !== "..." && !word.startsWith("!")).map((word) =>
        word.replace(/\|[^=]*/, "")
      );
      for (const program of programs.split("|")) {
        const command = [program.replace("*", ""), ...args.map((arg) => arg.replace(/[*?]/g, "x"))].map(shellQuote)
          .join(" ");
        assert.notEqual(await ruleFor(repo, command), "pass", command);
      }
    }
  }
});

Deno.test("any arguments to a guarded program get a decision, and none as quoted text", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const program = fc.constantFrom(
    "rm",
    "find",
    "mv",
    "chmod",
    "rsync",
    "tar",
    "dd",
    "psql",
    "docker",
    "gh api",
    "deno task",
    "git",
    "git checkout",
    "git push",
    "git branch",
  );
  const argument = fc.constantFrom(
    "-rf",
    "--",
    "-",
    "''",
    "/",
    ".",
    "*",
    "'['",
    "$X",
    "'('",
    "')'",
    "!",
    "-delete",
    "-name",
    "--delete",
    "-D",
    "-f",
    "reset",
    "--hard",
    ":",
    "+",
    "of=",
    "constructor",
  );
  await fc.assert(
    fc.asyncProperty(program, fc.array(argument, { maxLength: 6 }), async (name, args) => {
      const command = [name, ...args].join(" ");
      const rule = await ruleFor(repo, command);
      assert.ok(rule === "pass" || CATALOGUE.some(({ id }) => id === rule));
      assert.equal(await ruleFor(repo, `echo ${shellQuote(command)}`), "pass");
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("wildcards match as the equivalent regular expression does", async () => {
  const pattern = fc.array(fc.constantFrom("a", "b", "*", "?", "[ab]", "[!a]"), { maxLength: 6 });
  await fc.assert(
    fc.property(pattern, fc.stringMatching(/^[abc]{0,6}$/), (parts, text) => {
      const source = parts.join("").replaceAll("*", ".*").replaceAll("?", ".").replaceAll("!", "^");
      assert.equal(matchesWildcard(parts.join(""), text), new RegExp(`^${source}$`).test(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

Deno.test("every rule has an id of its own", () => {
  assert.equal(new Set(CATALOGUE.map(({ id }) => id)).size, CATALOGUE.length);
});
