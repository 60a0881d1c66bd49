import { forEachChild, type SyntaxNode } from "unbash";
import { bind, type Step } from "../state.ts";
import { expandValue } from "./expand.ts";
import { substitute } from "./walk.ts";

/** Runs the substitutions in a test or in arithmetic, and forgets the variables that arithmetic assigns. */
export async function runEmbedded(root: SyntaxNode, step: Step): Promise<void> {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === "Word") await expandValue(node, step);
    else if ("script" in node) await substitute(node, step);
    else {
      const target = node.type === "ArithmeticBinary" && /(?:^|[^=!<>]|<<|>>)=$/.test(node.operator)
        ? node.left
        : node.type === "ArithmeticUnary" && /\+\+|--/.test(node.operator) && node.operand;
      if (target && target.type === "ArithmeticWord") bind(step, target.value, undefined);
      const children: SyntaxNode[] = [];
      forEachChild(node, (child) => children.push(child));
      for (const child of children.reverse()) pending.push(child);
    }
  }
}
