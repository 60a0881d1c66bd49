// Labelled commands through the worker and through the command hook. They are data: nothing here runs one.
import assert from "assert";
import { guardRepo } from "./support/guard_repo.ts";
import { ModuleHost, watchDeno } from "./support/resident.ts";
import { PLUGIN_ROOT, Sandbox } from "./support/sandbox.ts";

const CASES = `${PLUGIN_ROOT}/tests/fixtures/guard_cases.jsonl`;
const EVERYDAY = Deno.env.get("HARNESS_EVERYDAY");

function commandsIn(path) {
  return Deno.readTextFileSync(path).split("\n").filter(Boolean).map((line) => JSON.parse(line).command);
}

for (const path of EVERYDAY ? [CASES, EVERYDAY] : [CASES]) {
  Deno.test(`the worker's answers are the command hook's, for ${path.split("/").at(-1)}`, async () => {
    using box = new Sandbox();
    const starts = watchDeno(box);
    await using host = new ModuleHost(await guardRepo(box));
    await host.prompt();
    const commands = commandsIn(path);
    let answered = 0;
    for (const command of commands) {
      const before = starts("pre_tool_use").length;
      const resident = await host.bash(command);
      // Otherwise the answer was the command hook's already.
      if (starts("pre_tool_use").length > before) continue;
      answered++;
      assert.equal(resident.stdout, (await host.agent.bash(command)).stdout, command);
    }
    assert.ok(answered > commands.length / 3, `the worker answered ${answered} of ${commands.length}`);
  });
}

Deno.test("the worker stays under 100 MB over 10,000 calls", async () => {
  using box = new Sandbox();
  await using host = new ModuleHost(await guardRepo(box));
  await host.prompt();
  const varied = commandsIn(CASES);
  const megabytes = async () =>
    Number((await box.run(["ps", "-o", "rss=", "-p", `${host.worker.process.pid}`])).stdout) * 1024 / 1e6;
  const sizes = [];
  for (let n = 0; n < 10_000; n++) {
    const command = n % 40 === 0 ? varied[n / 40 % varied.length] : `wc -l $(grep -rl "name${n}" src) | head -${n}`;
    await host.before("Bash", { command }, () => Promise.resolve());
    if (n % 500 === 499) sizes.push(await megabytes());
  }
  assert.equal(host.children.length, 2);
  assert.ok(Math.min(...sizes) > 0 && Math.max(...sizes) < 100, `${sizes}`);
});
