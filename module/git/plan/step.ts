import type { Context } from "../../gate.ts";
import { type Options, parseOptions } from "../../shell/options.ts";
import type { GitCall, Invocation, Line } from "../../shell/types.ts";
import type { Checkout } from "./checkout.ts";
import type { FileChanges } from "./files.ts";

/** One git command of a line, with the state that it meets and changes. */
export interface Step {
  readonly line: Line;
  readonly invocation: Invocation;
  readonly call: GitCall;
  /** Where it runs. */
  readonly dir: string;
  readonly checkout: Checkout;
  readonly files: FileChanges;
  readonly context: Context;
}

export function optionsOf({ call }: Step, spec: string): Options {
  return parseOptions(call.args, spec, { negation: true });
}

/** For a command that changes the index and the files in a way that is not played. */
export function loseContent({ checkout, files }: Step): void {
  checkout.indexLost = true;
  files.anywhere = true;
}
