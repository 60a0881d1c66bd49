import { type Frame, startState } from "./state.ts";
import { runShell } from "./syntax/walk.ts";
import { MAX_LENGTH, OverLimit, tooDeep, type Trace } from "./trace.ts";
import type { Line, ShellContext } from "./types.ts";

/** Works out what a command line would run. It runs nothing, and reads nothing but what `context` offers. */
export async function analyse(command: string, context: ShellContext): Promise<Line> {
  if (command.length > MAX_LENGTH) return { invocations: [], overLimit: `more than ${MAX_LENGTH} characters` };
  const trace: Trace = {
    context,
    command,
    invocations: [],
    placeholders: [],
    files: new Map(),
    gitAliases: new Map(),
    ghAliases: new Map(),
    commands: 0,
    expansion: 0,
    scripts: { commands: 0, expansion: 0, texts: new Map() },
  };
  const { invocations } = trace;
  try {
    const frame: Frame = { trace, depth: 0, via: [], functions: [], exits: [], traps: new Set() };
    // The command must not be able to forge a placeholder. A BOM and the CR of CRLF are dropped.
    const source = command.replace(/[\uFDD0-\uFDD3]/g, "\uFFFD").replace(/^\uFEFF|(?<!\\)\r(?=\n|$)/g, "");
    const run = context.dialect === "powershell"
      ? (await import("./windows/launchers.ts")).runPowerShellLine
      : runShell;
    await run(source, frame, startState(context.cwd));
    return { invocations };
  } catch (error) {
    if (error instanceof OverLimit) return { invocations, overLimit: error.message };
    // JavaScript ran out of stack, or a string or an array grew too long.
    if (error instanceof RangeError) return { invocations, overLimit: tooDeep().message };
    throw error;
  }
}
