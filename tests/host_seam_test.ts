import assert from "assert";
import { hostNamed, HOSTS } from "../module/hosts/mod.ts";
import { readTree } from "../module/hosts/shared/tree.ts";
import { adopt, Agent } from "./support/hooks.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

/** Each line of code outside the host's own folder, as "path: line". */
function linesOutside(host) {
  const isOwn = (path) => path.startsWith(`hosts/${host.name}/`) || path === "register.ts";
  return [...readTree(`${PLUGIN_ROOT}/module`)].filter(([path]) => /(?<!_test)\.ts$/.test(path) && !isOwn(path))
    .flatMap(([path, { bytes }]) =>
      new TextDecoder().decode(bytes).split("\n").filter((line) => !/^\s*(?:\/\/|\/?\*)/.test(line))
        .map((line) => `${path}: ${line.trim()}`)
    );
}

for (const host of HOSTS) {
  Deno.test(`only its own folder compares the name of ${host.title}, or reads its variables`, () => {
    const name = `"${host.name}"`;
    const compares = new RegExp(`[!=]== ${name}|${name} [!=]==|case ${name}|[hH]ost\\w*(?::|\\(| =) ?${name}`);
    const reads = new RegExp(`"(?:${Object.values(host.variables).join("|")})"`);
    // The policy's `reviewer` key names a program.
    const offending = linesOutside(host).filter((line) =>
      reads.test(line) || (compares.test(line) && !/\breviewer\b/.test(line))
    );
    assert.deepEqual(offending, []);
  });
}

for (const host of ["claude", "codex"].map(hostNamed)) {
  Deno.test(`the command lines that 0.1.0 gave ${host.title} still work`, async () => {
    using box = new Sandbox();
    const repo = await box.repo();
    await repo.addRemote();
    await adopt(repo, "checks: [{name: sound, run: '! grep -q broken README.md', on: [commit, push, stop]}]\n");
    const file = `${PLUGIN_ROOT}/tests/fixtures/hooks-0.1.0/${host.name === "claude" ? "hooks" : host.name}.json`;
    const { hooks } = JSON.parse(Deno.readTextFileSync(file));
    const agent = new Agent(repo, { host: host.name });
    agent.commandLine = (event, tool = "") =>
      hooks[event].find(({ matcher }) => new RegExp(matcher ?? "").test(tool)).hooks[0].command;

    const quiet = [await agent.start(), await agent.prompt("go"), await agent.bash("git push")];
    const { before, after } = await agent.write("README.md", "broken\n");
    assert.deepEqual([...quiet, before, after].map(({ stdout }) => stdout).join(""), "");
    assert.match((await agent.bash("git push --force origin main")).text, /rule git-push\./);
    assert.match((await agent.bash("git commit -am x")).text, /rule check\./);
    assert.equal((await agent.stop()).verdict, "block");
  });
}
