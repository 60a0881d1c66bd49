// Follows the syntax tree: lists, pipelines, subshells and substitutions.

import type {
  AndOr,
  CommandExpansionPart,
  CompoundList,
  Pipeline,
  PipelineNode,
  ProcessSubstitutionPart,
  Statement,
} from "unbash";
import {
  after,
  ARGUMENTS,
  type Binding,
  CWD,
  deeper,
  type Flow,
  type Frame,
  merge,
  mergeFlows,
  rebind,
  type State,
  type Step,
} from "../state.ts";
import { countCommand, OverLimit, placeholder, solePlaceholder, spend, withoutRepeats } from "../trace.ts";
import type { GitCall, Word } from "../types.ts";
import { parseStatements } from "./parse.ts";
import { expandRedirects, withRedirects } from "./redirects.ts";
import { recordGroup, runSimple } from "./simple.ts";

/** The most combinations of variable values for which one command is analysed. */
const MAX_READINGS = 1024;
/** How many earlier calls of git in a chain of `&&` a command remembers. */
const MAX_NEEDS = 10;

/** Runs `read` once for each combination of the alternatives that it asks about. */
export async function eachReading(frame: Frame, state: State, read: (step: Step) => Promise<Flow>): Promise<Flow> {
  const { trace } = frame;
  const start = trace.invocations.length;
  const readings = [new Map<unknown, number>()];
  const flows: Flow[] = [];
  for (const chosen of readings) {
    const choose = <T>(key: unknown, alternatives: readonly T[]): T => {
      if (alternatives.length > 1 && !chosen.has(key)) {
        if (readings.length + alternatives.length > MAX_READINGS) {
          throw new OverLimit(`more than ${MAX_READINGS} readings of one command`);
        }
        for (let at = 1; at < alternatives.length; at++) readings.push(new Map(chosen).set(key, at));
        chosen.set(key, 0);
      }
      return alternatives[Math.min(chosen.get(key) ?? 0, alternatives.length - 1)];
    };
    const step = { frame, state, choose };
    flows.push(await (flows.length === 0 ? read(step) : withoutRepeats(trace, start, () => read(step))));
  }
  return mergeFlows(trace, flows);
}

/** Analyses statements in order. On the line itself that includes those after an `exit`, which someone means to run. */
async function runList(statements: readonly Statement[], frame: Frame, state: State): Promise<Flow> {
  let flow: Flow = { ok: state };
  for (const { command, background } of statements) {
    if (frame.trace.script && !flow.ok && !flow.failed) break;
    const start = state = after(frame.trace, flow) ?? state;
    if (background) {
      const end = await inSubshell(deeper(frame, { forked: true }), start, (inner) => runNode(command, inner, start));
      flow = { ok: { ...start, output: end.output } };
    } else flow = await runNode(command, frame, start);
  }
  return flow;
}

export async function runSource(source: string, frame: Frame, state: State): Promise<Flow> {
  return runList(await parseStatements(frame.trace, source), frame, state);
}

/** Runs `body` as a shell of its own, traps included, and returns the state in which that ends. */
async function inSubshell(outer: Frame, state: State, body: (frame: Frame) => Promise<Flow>): Promise<State> {
  const frame: Frame = { ...outer, exits: [], traps: new Set(), breaks: undefined, returns: undefined };
  const last = after(frame.trace, await body(frame));
  const end = merge(frame.trace, [last, ...frame.exits]) ?? state;
  for (const action of frame.traps) await runSource(action, deeper(frame, { via: [...frame.via, "trap"] }), end);
  return last ? { ...end, output: last.output } : end;
}

export function runShell(source: string, frame: Frame, state: State): Promise<State> {
  return inSubshell(frame, state, (inner) => runSource(source, inner, state));
}

/** Runs a script in a new shell, which inherits only the directory, the environment and exported functions. */
export function runChildShell(
  { source, args = [], env }: { source: string; args?: readonly Word[]; env: ReadonlyMap<string, Word> },
  { frame, state }: Step,
): Promise<State> {
  const kept = [...state.bindings].filter(([key]) => key === CWD || key.endsWith("()") && state.exported.has(key));
  const bindings = new Map<string, readonly (Binding | undefined)[]>(kept);
  for (const [name, word] of env) bindings.set(name, [{ words: [word] }]);
  if (args.length > 0) { for (const name of ["0", "BASH_SOURCE"]) bindings.set(name, [{ words: args.slice(0, 1) }]); }
  bindings.set(ARGUMENTS, [{ words: args.slice(1) }]);
  const exported = new Set([...env.keys(), ...kept.map(([key]) => key).filter((key) => key !== CWD)]);
  return runShell(source, { ...frame, locals: undefined }, { bindings, exported, output: state.output });
}

/** Runs a substitution, and returns the text that takes its place. */
export async function substitute(
  part: Pick<CommandExpansionPart | ProcessSubstitutionPart, "script" | "text">,
  step: Step,
): Promise<string> {
  const { trace } = step.frame;
  const { script, text: source } = part;
  spend(trace, source.length * 8);
  const statements = script && !script.errors?.length
    ? script.commands
    : await parseStatements(trace, source.replace(/^(?:[$<>]\(|\$\{\|?|`)|[)}`]$/g, ""));
  const state = { ...step.state, output: [""] };
  const frame = deeper(step.frame, { captured: true, unseen: true });
  const { output } = await inSubshell(frame, state, (inner) => runList(statements, inner, state));
  const printed = step.choose(part, output) ?? placeholder(trace, source);
  if (/^[<>]/.test(source)) {
    const path = `/dev/fd/${63 + trace.files.size}`;
    trace.files.set(path, [printed]);
    return path;
  }
  let end = printed.length;
  while (printed[end - 1] === "\n") end--;
  const only = solePlaceholder(trace, printed.slice(0, end));
  return only ? placeholder(trace, source, only.listedBy) : printed.slice(0, end);
}

async function runAndOr(node: AndOr, frame: Frame, state: State): Promise<Flow> {
  const { trace } = frame;
  let start = trace.invocations.length;
  let flow = await runNode(node.commands[0], frame, state);
  let needs: readonly GitCall[] | undefined = frame.needs ?? [];
  for (const [at, command] of node.commands.slice(1).entries()) {
    const { ok, failed, rareFailure } = flow;
    const isAnd = node.operators[at] === "&&";
    const last = node.commands[at].type === "Command" && trace.invocations.length === start + 1
      ? trace.invocations[start].git
      : undefined;
    needs = isAnd && needs ? [...needs.slice(-MAX_NEEDS), ...last ? [last] : []] : undefined;
    start = trace.invocations.length;
    if (trace.script && !(isAnd ? ok : failed ?? rareFailure)) continue;
    flow = isAnd
      ? mergeFlows(trace, [{ failed, rareFailure }, await runNode(command, { ...frame, needs }, ok ?? failed ?? state)])
      : mergeFlows(trace, [{ ok }, await runNode(command, frame, merge(trace, [failed, rareFailure]) ?? ok ?? state)]);
  }
  return flow;
}

async function runPipeline(node: Pipeline, frame: Frame, state: State): Promise<Flow> {
  const { trace } = frame;
  if (node.commands.length === 1) {
    const flow = await runNode(node.commands[0], frame, state);
    const negated = node.prefixes.filter((prefix) => prefix.type === "Negation").length % 2 === 1;
    return negated ? { ok: merge(trace, [flow.failed, flow.rareFailure]), failed: flow.ok } : flow;
  }
  let end: State = { ...state, output: [frame.stdin] };
  for (const [at, command] of node.commands.entries()) {
    const last = at === node.commands.length - 1;
    const [inputs, start] = [end.output, last ? state : { ...state, output: [""] }];
    const flow = await eachReading(frame, start, async (step) => {
      const stage = {
        ...frame,
        stdin: step.choose(command, inputs),
        ...!last && { captured: true, unseen: true },
        forked: true,
      };
      return { ok: await inSubshell(stage, start, (inner) => runNode(command, inner, start)) };
    });
    end = flow.ok ?? start;
  }
  // Zsh runs the last command of a pipeline in the shell itself; bash does not.
  const either = merge(trace, [{ ...state, output: end.output }, end]);
  return { ok: either, failed: either };
}

export async function runNode(node: PipelineNode | AndOr | CompoundList, frame: Frame, state: State): Promise<Flow> {
  if (node.type !== "Command" || !node.name) countCommand(frame.trace);
  switch (node.type) {
    case "Command":
      return eachReading(frame, state, (step) => runSimple(node, step));
    case "CompoundList":
      return runList(node.commands, deeper(frame), state);
    case "AndOr":
      return runAndOr(node, frame, state);
    case "Pipeline":
      return runPipeline(node, frame, state);
    case "BraceGroup":
      return runNode(node.body, frame, state);
    case "Subshell":
    case "Coproc": {
      const { output } = await inSubshell(frame, state, (inner) => runNode(node.body, inner, state));
      const end = { ...state, output };
      return { ok: end, failed: end };
    }
    case "Redirected":
      return eachReading(frame, state, async (step) => {
        const redirects = await expandRedirects(node.redirects, step);
        recordGroup(redirects.files, step);
        return withRedirects(redirects, step, (inner) => runNode(node.command, inner.frame, inner.state));
      });
    case "Function":
    case "TestCommand":
    case "ArithmeticCommand":
      return eachReading(frame, state, async (step) => {
        if (node.type !== "Function") await (await import("./embedded.ts")).runEmbedded(node, step);
        else rebind(step, `${node.name.value}()`, [{ words: [], body: node.body }]);
        if (node.type === "TestCommand") {
          return (await import("./conditions.ts")).runTestExpression(node.expression, step);
        }
        return { ok: step.state, failed: step.state };
      });
  }
  const { runCase, runCounting, runFor, runIf, runWhile } = await import("./compound.ts");
  if (node.type === "If") return runIf(node, frame, state);
  if (node.type === "Case") return runCase(node, frame, state);
  if (node.type === "While") return runWhile(node, frame, state);
  return node.type === "ArithmeticFor" ? runCounting(node, frame, state) : runFor(node, frame, state);
}
