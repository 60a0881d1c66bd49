// The shell's variables and directory at one point of a line. Where branches meet, a name keeps the value from each of
// them, and a command that reads it is analysed once for each: a harmless value never hides a dangerous one.

import type { CommandNode, CompoundList } from "unbash";
import { resolve } from "../core/paths.ts";
import { MAX_ALTERNATIVES, MAX_DEPTH, spend, tooDeep, toWord, type Trace } from "./trace.ts";
import type { GitCall, Word } from "./types.ts";

/** The elements of a variable (one for a scalar, none when unset), or the body of a function. */
export interface Binding {
  readonly words: readonly Word[];
  readonly body?: CommandNode | CompoundList;
}

/** Keys of `State.bindings` that are no variables. A function is kept as `name()` and an alias as `alias name`. */
export const CWD = "<cwd>";
export const DIRECTORIES = "<dirs>";
export const ABSENT = "<absent>";
export const ARGUMENTS = "@";

export interface State {
  /** A missing key or an undefined alternative stands for whatever the shell started with. */
  readonly bindings: ReadonlyMap<string, readonly (Binding | undefined)[]>;
  readonly exported: ReadonlySet<string>;
  /** What has been printed so far, where something reads it. Undefined stands for any text. */
  readonly output: readonly (string | undefined)[];
}

/** The states in which a command can end. One that is missing cannot happen. */
export interface Flow {
  readonly ok?: State;
  readonly failed?: State;
  /** A failure too rare to follow unless the line itself tests for it, such as that of `cd` or `mkdir`. */
  readonly rareFailure?: State;
}

/** What encloses a command: its wrappers, functions, loops and pipes. `State` holds what came before it. */
export interface Frame {
  readonly trace: Trace;
  readonly depth: number;
  readonly via: readonly string[];
  readonly remote?: "host" | "container";
  readonly stdin?: string;
  /** Whether a pipe, a substitution or a file takes the output. */
  readonly captured?: boolean;
  /** Whether the output is kept from whoever runs the line. Unlike `captured`, /dev/null counts and stderr does not. */
  readonly unseen?: boolean;
  /** Whether it runs beside the function that holds it, in a pipeline or the background. */
  readonly forked?: boolean;
  /** The calls of git that `&&` puts before it. */
  readonly needs?: readonly GitCall[];
  /** The functions that are running, and the names that the innermost has made local. */
  readonly functions: readonly string[];
  readonly locals?: Set<string>;
  /** These collect the states that leave by `break` or `continue`, by `return` and by `exit`. */
  readonly breaks?: State[];
  readonly returns?: State[];
  readonly exits: State[];
  readonly traps: Set<string>;
}

/** One pass over one command, with one value chosen for each of its variables. Expansions update `state` as they go. */
export interface Step {
  readonly frame: Frame;
  state: State;
  /** Picks one alternative, the same each time for `key`, and has the command read again for the others. */
  choose<T>(key: unknown, alternatives: readonly T[]): T;
}

export function deeper(frame: Frame, changes: Partial<Frame> = {}): Frame {
  if (frame.depth >= MAX_DEPTH) throw tooDeep();
  return { ...frame, ...changes, depth: frame.depth + 1 };
}

export function startState(cwd: string | undefined): State {
  return { bindings: new Map(cwd ? [[CWD, [{ words: [toWord(cwd)] }]]] : []), exported: new Set(), output: [""] };
}

export function lookUp(step: Step, key: string): Binding | undefined {
  const alternatives = step.state.bindings.get(key);
  return alternatives && step.choose(key, alternatives);
}

export function rebind(step: Step, key: string, alternatives: readonly (Binding | undefined)[] = [undefined]): void {
  spend(step.frame.trace, step.state.bindings.size * 2);
  step.state = { ...step.state, bindings: new Map(step.state.bindings).set(key, alternatives) };
}

export function bind(step: Step, key: string, words: readonly Word[] | undefined): void {
  rebind(step, key, [words && { words }]);
}

export function cwdOf(step: Step): string | undefined {
  const directory = lookUp(step, CWD)?.words[0];
  return directory?.glob ? undefined : directory?.text;
}

/** The paths that a test has found missing on every way to this state. */
export function absentPaths({ bindings }: State): string[] {
  const [first = [], ...others] = (bindings.get(ABSENT) ?? []).map((each) => each?.words.map(({ text }) => text) ?? []);
  return first.filter((path) => others.every((paths) => paths.includes(path)));
}

/** The absolute path that a word names, when it names exactly one. */
export function pathOf(cwd: string | undefined, word: Word): string | undefined {
  if (!word.known || word.glob) return undefined;
  return cwd !== undefined || word.text.startsWith("/") ? resolve(cwd ?? "/", word.text) : undefined;
}

function union<T>(all: readonly (T | undefined)[], same: (a: T, b: T) => boolean): (T | undefined)[] {
  const kept: (T | undefined)[] = [];
  for (const item of all) {
    if (!kept.some((other) => other && item ? same(other, item) : other === item)) kept.push(item);
  }
  if (kept.length <= MAX_ALTERNATIVES) return kept;
  return [...kept.filter((item) => item !== undefined).slice(0, MAX_ALTERNATIVES - 1), undefined];
}

function sameBinding(a: Binding, b: Binding): boolean {
  return a.body === b.body && a.words.length === b.words.length &&
    a.words.every((word, at) => word.text === b.words[at].text && word.glob === b.words[at].glob);
}

function mergeTwo(trace: Trace, a: State, b: State): State {
  const output = a.output === b.output ? a.output : union([...a.output, ...b.output], Object.is);
  const exported = a.exported === b.exported ? a.exported : a.exported.union(b.exported);
  if (a.bindings === b.bindings) return { bindings: a.bindings, exported, output };
  spend(trace, (a.bindings.size + b.bindings.size) * 4);
  const bindings = new Map([...a.bindings, ...b.bindings]);
  for (const key of bindings.keys()) {
    const [left, right] = [a.bindings.get(key) ?? [undefined], b.bindings.get(key) ?? [undefined]];
    if (left !== right) bindings.set(key, union([...left, ...right], sameBinding));
  }
  return { bindings, exported, output };
}

/** Merges the states of several branches into one that allows for each. */
export function merge(trace: Trace, states: readonly (State | undefined)[]): State | undefined {
  return states.reduce((a, b) => a && b && a !== b ? mergeTwo(trace, a, b) : a ?? b, undefined);
}

export function mergeFlows(trace: Trace, flows: readonly Flow[]): Flow {
  if (flows.length === 1) return flows[0];
  return {
    ok: merge(trace, flows.map((flow) => flow.ok)),
    failed: merge(trace, flows.map((flow) => flow.failed)),
    rareFailure: merge(trace, flows.map((flow) => flow.rareFailure)),
  };
}

/** The state in which the next command of a list starts. */
export function after(trace: Trace, flow: Flow): State | undefined {
  return merge(trace, [flow.ok, flow.failed]);
}

export function mapFlow(flow: Flow, change: (state: State) => State): Flow {
  const ok = flow.ok && change(flow.ok);
  const failed = flow.failed === flow.ok ? ok : flow.failed && change(flow.failed);
  return { ok, failed, rareFailure: flow.rareFailure && change(flow.rareFailure) };
}
