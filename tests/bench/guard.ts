// Everyday commands, as data, through the hook's real command line, in a cold Deno.
import assert from "assert";
import * as fc from "fast-check";
import { guardRepo } from "../support/guard_repo.ts";
import { Agent } from "../support/hooks.ts";
import { Sandbox } from "../support/sandbox.ts";
import { bareScript, EVERYDAY } from "./fixtures.ts";
import { peerLine } from "./live.ts";
import { figure, type Row, samples, spread } from "./measure.ts";

const SAMPLE = 150;

export async function bench(): Promise<Row[]> {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const agent = new Agent(repo);
  const commands = await sample();
  const peer = await peerLine("claude");
  const payload = (round: number) =>
    agent.payload("PreToolUse", agent.call("Bash", { command: commands[round % commands.length] }));
  let stopped = 0;
  const ms = await samples({
    bare: bareScript(repo),
    hook: async (round) =>
      stopped += Number((await agent.send("PreToolUse", { tool_name: "Bash" }, payload(round))).verdict !== "pass"),
    peer: async (round) =>
      assert.equal((await box.run(["sh", "-c", peer], { cwd: repo.root, input: payload(round) })).code, 0),
  }, { rounds: SAMPLE, warmUp: 10 });

  const peaks = [];
  for (const command of commands.slice(0, 40)) peaks.push(await peakMegabytes(agent, command));
  return [
    ...spread("the hook before a command / cc-safety-net's", ms.hook, ms.peer),
    ...spread("the same / bare Deno", ms.hook, ms.bare),
    figure("commands that it stopped", stopped, ""),
    figure("peak memory", Math.max(...peaks), "MB", { atMost: 80 }),
  ];
}

/** A seeded sample of the commands in the file that HARNESS_EVERYDAY names, or else the benchmark's own. None is run. */
async function sample(): Promise<readonly string[]> {
  const path = Deno.env.get("HARNESS_EVERYDAY");
  if (!path) return EVERYDAY;
  const all = Deno.readTextFileSync(path).split("\n").filter(Boolean).map((line) => JSON.parse(line).command);
  return (await fc.sample(fc.shuffledSubarray(all, { minLength: SAMPLE, maxLength: SAMPLE }), { seed: 1, numRuns: 1 }))[
    0
  ];
}

/** The kernel keeps the peak of a process's children, which `time` is not always there to read. */
const PEAK = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))`;

async function peakMegabytes(agent: Agent, command: string): Promise<number> {
  const { box, root } = agent.place;
  const argv = ["python3", "-c", PEAK, "sh", "-c", agent.commandLine("PreToolUse", "Bash")!];
  const input = agent.payload("PreToolUse", agent.call("Bash", { command }));
  const { stdout, stderr } = await box.run(argv, { cwd: root, env: agent.env, input });
  assert.match(stdout, /^\d+\n$/, stderr);
  return Number(stdout) / 1e6;
}
