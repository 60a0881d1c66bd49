// Conditionals and loops. Every branch is followed, except one that a stored script is known not to take.

import type { ArithmeticFor, Case, CompoundList, For, If, Select, While } from "unbash";
import { after, ARGUMENTS, bind, type Flow, type Frame, lookUp, merge, mergeFlows, type State } from "../state.ts";
import { records } from "../text.ts";
import { placeholder, toWord, withoutRepeats } from "../trace.ts";
import type { Word } from "../types.ts";
import { matchesWildcard } from "../wildcard.ts";
import { runEmbedded } from "./embedded.ts";
import { expandValue, expandWords } from "./expand.ts";
import { eachReading, runNode } from "./walk.ts";

/** A loop over more numbers than this is followed for the first few and the last. */
const MAX_ITERATIONS = 20;

export async function runIf(node: If, frame: Frame, state: State): Promise<Flow> {
  const flows: Flow[] = [];
  for (const branch of [node, ...node.elif]) {
    const test = await runNode(branch.clause, frame, state);
    if (test.ok || !frame.trace.script) flows.push(await runNode(branch.then, frame, test.ok ?? state));
    if (frame.trace.script && !test.failed && !test.rareFailure) return mergeFlows(frame.trace, flows);
    state = merge(frame.trace, [test.failed, test.rareFailure]) ?? state;
  }
  flows.push(node.else ? await runNode(node.else, frame, state) : { ok: state });
  return mergeFlows(frame.trace, flows);
}

export function runCase(node: Case, frame: Frame, start: State): Promise<Flow> {
  return eachReading(frame, start, async (step) => {
    const subject = await expandValue(node.word, step);
    const isDecided = frame.trace.script && subject.known && !subject.glob;
    const exhaustive = node.items.some((item) => item.pattern.some((pattern) => pattern.text === "*"));
    const flows: Flow[] = exhaustive ? [] : [{ ok: step.state }];
    let fallen: State | undefined;
    for (const item of node.items) {
      const patterns: Word[] = [];
      for (const pattern of item.pattern) patterns.push(await expandValue(pattern, step));
      const matches = isDecided && patterns.some(({ text }) => matchesWildcard(text, subject.text));
      if (isDecided && !matches && !fallen) continue;
      const flow = await runNode(item.body, frame, merge(frame.trace, [step.state, fallen]) ?? step.state);
      fallen = item.terminator?.endsWith("&") ? after(frame.trace, flow) : undefined;
      if (isDecided && !fallen) return flow;
      flows.push(flow);
    }
    return mergeFlows(frame.trace, flows);
  });
}

/** Analyses one iteration of a loop's body. `breaks` collects the states that leave it early. */
async function iterate(body: CompoundList, frame: Frame, state: State, breaks: State[] = []): Promise<State> {
  const flow = await runNode(body, { ...frame, breaks }, state);
  return merge(frame.trace, [flow.ok, flow.failed, ...breaks]) ?? state;
}

/** Analyses a loop of unknown length. Two iterations do, since the second sees what the first assigned. */
async function repeat(frame: Frame, state: State, once: (state: State) => Promise<State>): Promise<State> {
  const start = frame.trace.invocations.length;
  const first = await once(state);
  if (first.bindings === state.bindings) return first;
  const second = await withoutRepeats(frame.trace, start, () => once(first));
  return merge(frame.trace, [first, { ...second, output: first.output }]) ?? first;
}

/**
 * Analyses the iteration for one item. A glob or a listing stands for many items, so a body that moves files is analysed
 * again: that shows whether the next file would get the same name.
 */
async function forItem(item: Word, frame: Frame, state: State, once: (state: State) => Promise<State>): Promise<State> {
  const { invocations } = frame.trace;
  const start = invocations.length;
  const first = await once(state);
  const isRepeated = (item.glob || !item.known) && invocations.slice(start).some(({ program }) => program === "mv");
  return isRepeated ? { ...await once(first), output: first.output } : first;
}

export function runFor(node: For | Select, frame: Frame, start: State): Promise<Flow> {
  return eachReading(frame, start, async (step) => {
    let values = node.wordlist
      ? await expandWords(node.wordlist, step)
      : lookUp(step, ARGUMENTS)?.words ?? [toWord(placeholder(frame.trace, "$@"))];
    if (values.length > MAX_ITERATIONS && values.every((word) => /^\d+$/.test(word.text))) {
      values = [...values.slice(0, MAX_ITERATIONS - 1), ...values.slice(-1)];
    }
    // A `for` without `in` that is followed by a parenthesis is zsh's, and its body still runs.
    if (values.length === 0 && !node.wordlist?.length && !frame.trace.script) {
      values = [toWord(placeholder(frame.trace, `$${node.name.text}`))];
    }
    const ends: State[] = [];
    for (const value of values) {
      bind(step, node.name.text, [value]);
      const breaks: State[] = [];
      const once = (state: State): Promise<State> => iterate(node.body, frame, state, breaks);
      step.state = await forItem(value, frame, step.state, once);
      // A loop that may be left early ends with any of its values.
      if (breaks.length > 0 || node.type === "Select") ends.push(step.state);
    }
    return { ok: merge(frame.trace, [step.state, ...ends]) };
  });
}

function readsLines(node: While): boolean {
  const first = node.clause.commands[0]?.command;
  const command = first?.type === "AndOr" ? first.commands[0] : first;
  return command?.type === "Command" && command.name?.text === "read";
}

export async function runWhile(node: While, frame: Frame, start: State): Promise<Flow> {
  async function once(state: State, stdin: string | undefined): Promise<State> {
    const test = await runNode(node.clause, { ...frame, stdin }, state);
    if (frame.trace.script && !(node.kind === "until" ? test.failed ?? test.rareFailure : test.ok)) return state;
    const entered = (node.kind === "until" ? test.failed : readsLines(node) ? test.ok : after(frame.trace, test)) ??
      state;
    return iterate(node.body, readsLines(node) ? { ...frame, stdin: undefined } : frame, entered);
  }
  let state = start;
  if (frame.stdin && readsLines(node)) {
    for (const line of records(frame.stdin, /[\n\0]/)) {
      state = await forItem(toWord(line), frame, state, (from) => once(from, `${line}\n`));
    }
  } else if (frame.trace.script && start.bindings.get(ARGUMENTS)?.some((each) => each && each.words.length > 2)) {
    // A script may take one of its arguments in each iteration.
    for (let at = 0, last; at < MAX_ITERATIONS && state.bindings.get(ARGUMENTS) !== last; at++) {
      last = state.bindings.get(ARGUMENTS);
      state = await once(state, frame.stdin);
    }
  } else state = await repeat(frame, start, (from) => once(from, frame.stdin));
  return { ok: merge(frame.trace, [state, { ...start, output: state.output }]) };
}

export function runCounting(node: ArithmeticFor, frame: Frame, start: State): Promise<Flow> {
  return eachReading(frame, start, async (step) => {
    for (const part of [node.initialize, node.test, node.update]) if (part) await runEmbedded(part, step);
    return { ok: await repeat(frame, step.state, (state) => iterate(node.body, frame, state)) };
  });
}
