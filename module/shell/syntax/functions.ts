// Code that runs in the current shell under another name: functions, aliases, `eval` and `source`.

import {
  ARGUMENTS,
  bind,
  type Binding,
  deeper,
  type Flow,
  mapFlow,
  mergeFlows,
  rebind,
  type State,
  type Step,
} from "../state.ts";
import { quoteWords } from "../text.ts";
import { FORKS_ITSELF, OverLimit, placeholder, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { exportName, recordGroup, type ShellCommand } from "./simple.ts";
import { runNode, runSource } from "./walk.ts";

interface Scope {
  /** The assignments ahead of the command's name. */
  readonly assigned: ReadonlyMap<string, Word>;
  readonly args?: readonly Word[];
  /** More keys whose old values are restored afterwards. The set may grow while the body runs. */
  readonly locals?: ReadonlySet<string>;
}

/** Runs `body` with some bindings in force only while it runs. */
export async function inScope(scope: Scope, step: Step, body: (state: State) => Promise<Flow>): Promise<Flow> {
  const inner = { ...step };
  for (const [name, word] of scope.assigned) {
    bind(inner, name, [word]);
    exportName(inner, name);
  }
  if (scope.args) bind(inner, ARGUMENTS, scope.args);
  const flow = await body(inner.state);
  const keys = [...scope.assigned.keys(), ...scope.locals ?? [], ...scope.args ? [ARGUMENTS] : []];
  return mapFlow(flow, (state) => {
    const end = { ...step, state };
    for (const key of keys) rebind(end, key, step.state.bindings.get(key));
    return end.state;
  });
}

export function runAlias(text: string, command: ShellCommand, step: Step): Promise<Flow> {
  recordGroup(command.redirects, step);
  const [{ text: name }, ...args] = command.words;
  return inScope({ assigned: command.assigned, locals: new Set([`alias ${name}`]) }, step, (state) => {
    const inner = { ...step, state };
    bind(inner, `alias ${name}`, undefined);
    return runSource(`${text} ${quoteWords(args)}`, deeper(step.frame), inner.state);
  });
}

/** A function that calls itself is followed once more, with unknown arguments to stand for all deeper calls. */
export function runFunction(
  body: NonNullable<Binding["body"]>,
  command: ShellCommand,
  step: Step,
): Flow | Promise<Flow> {
  recordGroup(command.redirects, step);
  const { trace, functions, forked } = step.frame;
  const [{ text: name }, ...given] = command.words;
  const running = functions.filter((other) => other === name).length;
  if (running > 0 && forked && given.length === 0) throw new OverLimit(FORKS_ITSELF);
  if (running > 1) return { ok: step.state, failed: step.state };
  const args = running === 0 ? given : given.map((word) => word.known ? toWord(placeholder(trace, word.text)) : word);
  const [locals, returns] = [new Set<string>(), [] as State[]];
  const frame = deeper(step.frame, { functions: [...functions, name], locals, returns, forked: false });
  return inScope({ assigned: command.assigned, args, locals }, step, async (state) => {
    const flow = await runNode(body, frame, state);
    return mergeFlows(trace, [flow, ...returns.map((end) => ({ ok: end, failed: end }))]);
  });
}
