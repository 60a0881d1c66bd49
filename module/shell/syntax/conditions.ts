// Works out what a test such as `[ -f .env ]` or `[[ $1 = clean ]]` tells about the commands that depend on it.

import type { TestExpression } from "unbash";
import { ABSENT, absentPaths, bind, cwdOf, type Flow, merge, pathOf, type Step } from "../state.ts";
import { toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { matchesWildcard } from "../wildcard.ts";
import { expandValue } from "./expand.ts";

const COMPARISONS: ReadonlyMap<string, (left: string, right: string) => boolean> = new Map([
  ["=", (left, right) => matchesWildcard(right, left)],
  ["==", (left, right) => matchesWildcard(right, left)],
  ["!=", (left, right) => !matchesWildcard(right, left)],
  ["-eq", (left, right) => Number(left) === Number(right)],
  ["-ne", (left, right) => Number(left) !== Number(right)],
  ["-lt", (left, right) => Number(left) < Number(right)],
  ["-le", (left, right) => Number(left) <= Number(right)],
  ["-gt", (left, right) => Number(left) > Number(right)],
  ["-ge", (left, right) => Number(left) >= Number(right)],
]);

function negate({ ok, failed }: Flow): Flow {
  return { ok: failed, failed: ok };
}

function result(words: readonly Word[]): boolean | undefined {
  if (words.some(({ known, glob }) => !known || glob)) return undefined;
  const [first = "", second = "", third] = words.map(({ text }) => text);
  if (words.length < 2) return first !== "";
  if (words.length === 2) return first === "-n" ? second !== "" : first === "-z" ? second === "" : undefined;
  return words.length === 3 ? COMPARISONS.get(second)?.(first, third) : undefined;
}

/**
 * How `test` ends with these arguments. A stored script holds many jobs, of which its arguments pick one, so there a
 * test of known words is decided. On the line itself, every branch is followed.
 */
export function runTest(words: readonly Word[], step: Step): Flow {
  if (words[0]?.text === "!") return negate(runTest(words.slice(1), step));
  const { state, frame } = step;
  const path = words.length === 2 && /^-[efsrd]$/.test(words[0].text) ? pathOf(cwdOf(step), words[1]) : undefined;
  if (path !== undefined) {
    const without = { ...step };
    bind(without, ABSENT, [...new Set([...absentPaths(state), path])].slice(-10).map((each) => toWord(each)));
    return { ok: state, failed: without.state };
  }
  const holds = frame.trace.script && result(words);
  return { ok: holds === false ? undefined : state, failed: holds === true ? undefined : state };
}

/** How `[[ … ]]` ends. Its substitutions have already been run, so a word that holds one is left undecided. */
export async function runTestExpression(node: TestExpression, step: Step): Promise<Flow> {
  if (node.type === "TestGroup") return await runTestExpression(node.expression, step);
  if (node.type === "TestNot") {
    const flow = await runTestExpression(node.operand, step);
    return node.negations.length % 2 === 1 ? negate(flow) : flow;
  }
  if (node.type === "TestLogical") {
    // `a || b` is `!(!a && !b)`.
    const asAnd = node.operator === "&&" ? (flow: Flow) => flow : negate;
    let flow: Flow = { ok: step.state };
    for (const operand of node.operands) {
      const next: Flow = flow.ok ? asAnd(await runTestExpression(operand, { ...step, state: flow.ok })) : {};
      flow = { ok: next.ok, failed: merge(step.frame.trace, [flow.failed, next.failed]) };
    }
    return asAnd(flow);
  }
  const operands = node.type === "TestUnary" ? [node.operand] : [node.left, node.right];
  if (operands.some(({ text }) => /\$\(|`/.test(text))) return { ok: step.state, failed: step.state };
  const words: Word[] = [];
  for (const operand of operands) words.push(await expandValue(operand, step));
  return runTest(words.toSpliced(-1, 0, toWord(node.operator)), step);
}
