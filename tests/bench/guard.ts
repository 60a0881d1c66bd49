// A harmless Bash call through the hook's real command line, in a cold Deno.
import assert from "assert";
import { Agent } from "../support/hooks.ts";
import { Sandbox } from "../support/sandbox.ts";
import { bareScript, EVERYDAY, everyday } from "./fixtures.ts";
import { figure, medians, ratio, type Row } from "./measure.ts";

export async function bench(): Promise<Row[]> {
  using box = new Sandbox();
  const repo = await box.repo();
  const agent = new Agent(repo);
  const passes = (command: (round: number) => string) => async (round: number) =>
    assert.equal((await agent.bash(command(round))).stdout, "");
  const ms = await medians({
    bare: bareScript(repo),
    hook: passes(everyday),
    analysed: passes(() => "mkdir -p build && echo done > build/stamp"),
    parsed: passes(() => 'for file in *.md; do wc -l "$file"; done'),
  }, { rounds: EVERYDAY.length * 5, warmUp: EVERYDAY.length });

  const peaks = [];
  for (const command of EVERYDAY) peaks.push(await peakMegabytes(agent, command));
  return [
    ratio("a harmless command / bare Deno", ms.hook, ms.bare, { atMost: 1.5 }),
    ratio("one that needs the analyser and a rule / bare Deno", ms.analysed, ms.bare),
    ratio("one that needs the shell parser too / bare Deno", ms.parsed, ms.bare),
    figure("peak memory", Math.max(...peaks), "MB", { atMost: 80 }),
  ];
}

/** The kernel keeps the peak of a process's children, which `time` is not always there to read. */
const PEAK = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))`;

async function peakMegabytes(agent: Agent, command: string): Promise<number> {
  const { box, root } = agent.place;
  const argv = ["python3", "-c", PEAK, "sh", "-c", agent.commandLine("PreToolUse", "Bash")!];
  const input = agent.payload("PreToolUse", agent.call("Bash", { command }));
  const { stdout, stderr } = await box.run(argv, { cwd: root, env: agent.env, input });
  assert.match(stdout, /^\d+\n$/, stderr);
  return Number(stdout) / 1e6;
}
