import type { Store } from "../../marker/store.ts";
import { type Options, parseOptions } from "../../shell/options.ts";
import type { GitCall, Invocation, Line } from "../../shell/types.ts";
import type { Repository } from "../repository.ts";
import type { Checkout } from "./checkout.ts";
import type { WrittenFiles } from "./files.ts";

/** What the simulation of a line needs from its caller. */
export interface PlanContext {
  readonly repository: Repository | undefined;
  readonly store: Store;
  /** When all work must have ended, as from `Date.now()`. */
  readonly deadline: number;
  /** Set when a hook in another repository handed the line over. */
  readonly handedOver?: boolean;
  findRepository(dir: string): Promise<Repository | undefined>;
}

/** One git command of a line, with the state that it meets and changes. */
export interface Simulation {
  readonly line: Line;
  readonly invocation: Invocation;
  readonly call: GitCall;
  /** The folder in which the command runs. */
  readonly dir: string;
  readonly checkout: Checkout;
  readonly files: WrittenFiles;
  readonly context: PlanContext;
}

export function optionsOf({ call }: Simulation, spec: string): Options {
  return parseOptions(call.args, spec, { negation: true });
}

/** Records that a command changes the index and the files in a way that is not simulated. */
export function markContentUnknown({ checkout, files }: Simulation): void {
  checkout.indexUnknown = true;
  files.anywhere = true;
}
