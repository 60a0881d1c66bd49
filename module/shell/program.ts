// Records a command whose words are already expanded, and analyses whatever it starts.

import { findLaunches, findStored } from "./launchers/mod.ts";
import {
  absentPaths,
  bind,
  CWD,
  cwdOf,
  deeper,
  type Flow,
  lookUp,
  pathOf,
  startState,
  type State,
  type Step,
} from "./state.ts";
import {
  countCommand,
  FORKS_ITSELF,
  isKnown,
  OverLimit,
  placeholder,
  spend,
  toWord,
  type Trace,
  withSource,
} from "./trace.ts";
import type { Invocation, Redirect, Word } from "./types.ts";
import { programName } from "./word.ts";

export interface Command {
  readonly words: readonly Word[];
  readonly env: ReadonlyMap<string, Word>;
  readonly redirects?: readonly Redirect[];
}

/** A command during the analysis. Unlike an invocation's, its words still hold placeholders. */
export interface Call {
  readonly program: string;
  readonly name: Word;
  readonly args: readonly Word[];
  readonly cwd: string | undefined;
  readonly env: ReadonlyMap<string, Word>;
  readonly step: Step;
  readonly trace: Trace;
  /** The command's entry in the result. */
  readonly invocation: { -readonly [Key in keyof Invocation]: Invocation[Key] };
}

/** The directory, environment and input that a program gives a command which it starts. */
export interface Setting {
  readonly chdir?: Word;
  readonly env?: ReadonlyMap<string, Word>;
  readonly remote?: "host" | "container";
  /** Replaces the input; "" for none. */
  readonly stdin?: string;
  /** Set when the program does work of its own too, and so is no mere wrapper. */
  readonly doesOwnWork?: boolean;
  /** Names a script that comes from a file rather than from the line. */
  readonly stored?: string;
}

/** Something that a program starts. The `args` of a script begin with `$0`. */
export type Launch =
  & Setting
  & (
    | { readonly kind: "command"; readonly words: readonly Word[]; readonly redirects?: readonly Redirect[] }
    | { readonly kind: "script"; readonly source: string; readonly args?: readonly Word[] }
  );

export type Launcher = (call: Call) => readonly Launch[] | Promise<readonly Launch[]>;

/** Programs that are assumed to succeed, unless the line tests their exit code. */
const RARELY_FAILS =
  /^(?:|:|true|echo|printf|pwd|cat|mkdir|mktemp|rm|touch|cp|mv|ln|chmod|tee|git (?:init|clone|config|add|worktree|rev-parse))$/;

const SILENT = /^(?::|true|false|test|\[|mkdir|touch|rm|chmod|sleep)$/;

/** The program that a command word names, or "" when only running the line would tell. */
function programOf(name: Word): string {
  const program = programName(name.text);
  return !isKnown(program) || name.glob && /[*?[]/.test(program) ? "" : program;
}

/** After `cd packages/*` the directory is unknown, but the paths below it can still be told, as patterns. */
function underGlobbedCwd(args: Word[], step: Step): Word[] {
  const directory = lookUp(step, CWD)?.words[0];
  if (!directory?.glob) return args;
  return args.map((word) =>
    word.known && /^[^-/]/.test(word.text) ? toWord(`${directory.text}/${word.text}`, true) : word
  );
}

/** Adds a command to the result. */
export function record(command: Command, step: Step): Call {
  const { trace, via, remote, stdin, needs, unseen } = step.frame;
  countCommand(trace);
  const name = command.words[0] ?? toWord("");
  const [program, cwd] = [programOf(name), cwdOf(step)];
  const args = program === "rm" ? underGlobbedCwd(command.words.slice(1), step) : command.words.slice(1);
  const absent = absentPaths(step.state);
  const invocation: Invocation = {
    program,
    ...(command.words.length > 0 && { name: withSource(trace, name) }),
    args: args.map((word) => withSource(trace, word)),
    cwd,
    env: new Map([...command.env].map(([key, word]) => [key, withSource(trace, word)])),
    redirects: (command.redirects ?? []).map(({ mode, target }) => ({ mode, target: withSource(trace, target) })),
    ...(stdin && { stdin: withSource(trace, toWord(stdin)) }),
    ...(unseen && { unseen }),
    via,
    ...(remote && { remote }),
    ...(program === "git" && needs?.length && { needs }),
    ...(absent.length > 0 && { absent }),
    ...(trace.script && { script: trace.script.name }),
  };
  trace.invocations.push(invocation);
  return { program, name, args, cwd, env: command.env, step, trace, invocation };
}

async function launchesOf(call: Call): Promise<readonly Launch[]> {
  if (/^git(?:$|-)/.test(call.program)) return (await import("./git.ts")).readGit(call);
  if (call.program === "gh") return (await import("./gh.ts")).ghLaunches(call);
  return findLaunches(call);
}

/** Analyses one launch, and returns the caller's state after it. A child process changes only the output. */
export async function runLaunch(launch: Launch, call: Call): Promise<State> {
  const { step: parent, program } = call;
  const frame = deeper(parent.frame, {
    via: program ? [...parent.frame.via, program] : parent.frame.via,
    remote: parent.frame.remote ?? launch.remote,
    stdin: launch.stdin ?? parent.frame.stdin,
  });
  const env = launch.env ?? (launch.remote ? new Map() : call.env);
  const from = launch.remote ? undefined : call.cwd;
  const cwd = launch.chdir ? pathOf(from, launch.chdir) : from;
  const step: Step = { frame, state: parent.state, choose: (key, all) => parent.choose(key, all) };
  if (launch.remote) step.state = { ...startState(undefined), output: parent.state.output };
  bind(step, CWD, cwd === undefined ? undefined : [toWord(cwd)]);
  const end = launch.kind === "command"
    ? (await runProgram({ words: launch.words, env, redirects: launch.redirects }, step)).ok
    : await (await import("./syntax/walk.ts")).runChildShell({ ...launch, env }, step);
  return end && end.output !== parent.state.output ? { ...parent.state, output: end.output } : parent.state;
}

/** Analyses the stored scripts that `find` gives. Past a limit, what is left of them counts as unknown. */
export async function runStoredScripts(call: Call, find: () => Promise<readonly Launch[]>): Promise<void> {
  try {
    for (const launch of await find()) await (await import("./scripts/stored.ts")).runStored(launch, call);
  } catch (error) {
    const isLimit = error instanceof RangeError || error instanceof OverLimit && error.message !== FORKS_ITSELF;
    if (!isLimit) throw error;
  }
}

export function unknownOutput({ program, invocation, trace }: Call): string {
  return `${placeholder(trace, `$(${program} …)`, invocation)}\n`;
}

/** Adds what the call prints to the output of its step, and follows text that it copies to a file. */
async function print(call: Call): Promise<void> {
  const { program, step, invocation } = call;
  const { captured, stdin, trace } = step.frame;
  const hasInput = Boolean(stdin) || trace.files.size > 0;
  if (!invocation.name || SILENT.test(program) || !captured && !(hasInput && /^(?:tee|cp|mv)$/.test(program))) return;
  const text = await (await import("./output.ts")).outputOf(call) ?? unknownOutput(call);
  if (!captured || text === "") return;
  spend(trace, text.length * step.state.output.length);
  step.state = { ...step.state, output: step.state.output.map((old) => old === undefined ? old : old + text) };
}

/** Runs a command that is no function and does not change the shell. */
export async function runProgram(command: Command, step: Step): Promise<Flow> {
  const before = step.state;
  const call = record(command, step);
  const all = command.words.length > 0 ? await launchesOf(call) : [];
  const launches = all.filter((launch) => !launch.stored);
  if (launches.length === 0) await runStoredScripts(call, async () => all.length > 0 ? all : await findStored(call));
  const wrapper = launches.length > 0 && !launches.some((launch) => launch.doesOwnWork);
  if (wrapper) call.invocation.wrapper = true;
  for (const launch of launches) {
    const state = await runLaunch(launch, call);
    if (wrapper) step.state = state;
  }
  if (!wrapper) await print(call);
  if (call.program === "test" || call.program === "[") {
    return (await import("./syntax/conditions.ts")).runTest(call.args.filter(({ text }) => text !== "]"), step);
  }
  const { git } = call.invocation;
  const reliable = call.name.known && RARELY_FAILS.test(git ? `git ${git.command}` : call.program);
  return { ok: step.state, failed: reliable ? undefined : step.state, rareFailure: before };
}
