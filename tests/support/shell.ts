// How the tests of module/shell state what a line would run.

import assert from "assert";
import { analyse } from "../../module/shell/analyse.ts";
import type { Invocation, ShellContext, Word } from "../../module/shell/types.ts";

export const CONTEXT: ShellContext = {
  cwd: "/code/app",
  home: "/home/me",
  repositoryRoot: (dir) => Promise.resolve(dir.startsWith("/code/app") ? "/code/app" : undefined),
};

/** An unknown word stands in ‹›, and one with white space in brackets. */
export function showWord({ text, known }: Word): string {
  return !known ? `‹${text}›` : /\s|^$/.test(text) ? `[${text}]` : text;
}

export function show({ program, args }: Invocation): string {
  return [program, ...args.map(showWord)].join(" ");
}

/** The invocations of one program on a line that is within every limit. */
export async function callsOf(
  program: string,
  command: string,
  context: Partial<ShellContext> = {},
): Promise<Invocation[]> {
  const line = await analyse(command, { ...CONTEXT, ...context });
  assert.equal(line.overLimit, undefined, command);
  return line.invocations.filter((invocation) => invocation.program === program);
}

/** Asserts how each command calls `program`. Several calls stand apart by "; ". */
export async function expectCalls(
  program: string,
  expected: Record<string, string>,
  view: (invocation: Invocation) => unknown = show,
): Promise<void> {
  const actual: Record<string, string> = {};
  for (const command of Object.keys(expected)) {
    actual[command] = (await callsOf(program, command)).map((call) => String(view(call))).join("; ");
  }
  assert.deepEqual(actual, expected);
}

/** Asserts that each command comes to the same calls of `program`. */
export function expectEach(program: string, calls: string, commands: readonly string[]): Promise<void> {
  return expectCalls(program, Object.fromEntries(commands.map((command) => [command, calls])));
}
