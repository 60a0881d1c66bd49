import { runProgram } from "./program.ts";
import { type Frame, startState, type Step } from "./state.ts";
import { MAX_DEPTH, MAX_LENGTH, OverLimit, toWord, type Trace } from "./trace.ts";
import type { Line, ShellContext } from "./types.ts";

/** Words that hold no shell syntax, the first of which assigns nothing. */
const PLAIN_LINE = /^[\w./-]+(?: [\w@%+:,./= -]*)?$/;
/** The grammar's own words, and the builtins that run code. */
const NEEDS_PARSER =
  /^(?:if|then|elif|else|fi|for|select|in|while|until|do|done|case|esac|function|coproc|time|eval|trap|source|\.|command|builtin)(?: |$)/;

async function runLine(command: string, frame: Frame): Promise<void> {
  const { cwd, dialect } = frame.trace.context;
  const step: Step = { frame, state: startState(cwd), choose: (_, alternatives) => alternatives[0] };
  if (dialect === "powershell") {
    const { runPowerShellLine } = await import("./windows/launchers.ts");
    await runPowerShellLine(command, step);
  } else if (PLAIN_LINE.test(command) && !NEEDS_PARSER.test(command)) {
    // With nothing to expand or follow, none of the code for that need load.
    await runProgram({ words: command.trim().split(/ +/).map((text) => toWord(text)), env: new Map() }, step);
  } else {
    const { runShell } = await import("./syntax/walk.ts");
    await runShell(command, frame, step.state);
  }
}

/** Works out what a command line would run. It runs nothing, and reads nothing but what `context` offers. */
export async function analyse(command: string, context: ShellContext): Promise<Line> {
  if (command.length > MAX_LENGTH) return { invocations: [], overLimit: `more than ${MAX_LENGTH} characters` };
  const trace: Trace = {
    context,
    command,
    invocations: [],
    holes: [],
    files: new Map(),
    gitAliases: new Map(),
    commands: 0,
    expansion: 0,
  };
  const { invocations } = trace;
  try {
    const frame: Frame = { trace, depth: 0, via: [], functions: [], exits: [], traps: new Set() };
    // The marks that stand for unknown text cannot come from outside.
    const source = command.replace(/[\uFDD0-\uFDD3]/g, "\uFFFD").replace(/^\uFEFF|(?<!\\)\r(?=\n|$)/g, "");
    await runLine(source, frame);
    return { invocations };
  } catch (error) {
    if (error instanceof OverLimit) return { invocations, overLimit: error.message };
    // The engine's own bounds on the stack, a string or an array.
    if (error instanceof RangeError) return { invocations, overLimit: `more than ${MAX_DEPTH} levels of nesting` };
    throw error;
  }
}
