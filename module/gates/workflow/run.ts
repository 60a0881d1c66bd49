// One pass through a workflow, as plain data.
import type { Baseline } from "../../git/attribution.ts";
import type { FileChange } from "../../git/changes.ts";

/** Fingerprints of all that a gate's result depends on. */
export interface StepInputs {
  /** The gate's own definition. */
  readonly gate: string;
  /** The agent's changes that concern it. */
  readonly files: string;
  /** The report that it reads. */
  readonly read: string;
  /** All that a reviewer was shown, which is more than reopens the gate: a test outside its `when` may be the fix. */
  readonly shown?: string;
}

export interface Artifact {
  /** The engine's copy, among the store's files. */
  readonly file: string;
  readonly fingerprint: string;
}

export interface Result {
  /** `claimed` waits for the engine's check, and `unmet` has failed it. `rejected` is a report that says no. */
  readonly kind: "claimed" | "passed" | "unmet" | "rejected" | "skipped";
  readonly saw: StepInputs;
  readonly artifact?: Artifact;
  /** The absolute path of the file that the main agent handed in. */
  readonly source?: string;
  /** Why it failed or was skipped; for a pass, advice. */
  readonly note?: string;
}

export interface StepRecord {
  /** Both counts start again when the gate passes. */
  readonly blocks: number;
  readonly rejections: number;
  /** Whether the circuit breaker is open. */
  readonly tripped?: boolean;
  readonly result?: Result;
  /** Set while a gate that reads this one wants its report written again. */
  readonly revision?: { readonly from: string; readonly feedback: string };
  /** Each `shown` that it has rejected since the user last reset it. */
  readonly refused?: readonly string[];
  /** The members that have reported, while others have not. */
  readonly round?: { readonly saw: StepInputs; readonly reports: readonly (readonly [member: string, file: string])[] };
}

export interface Run {
  readonly id: string;
  readonly workflow: string;
  /** The work tree, for the clone's others to name. */
  readonly root?: string;
  /** Whether `harness flow` named it, which is more than being the default. */
  readonly chosen: boolean;
  readonly ticket?: string;
  readonly seen: Baseline;
  /** What the agent has changed since the run began, committed or not, in order of path. */
  readonly changes: readonly FileChange[];
  /** The files of the agent's commits, which may have left the work tree with their branch. */
  readonly committed?: readonly string[];
  readonly gates: Readonly<Record<string, StepRecord>>;
  /** Set from the agent's first write to the end of its turn. After an interruption, the next prompt finds it set. */
  readonly working: boolean;
  /** How often the agent has been sent back in this turn. */
  readonly turnBlocks: number;
  /** Lets this turn end with a gate open. It is what the user is then told. */
  readonly release?: string;
}

export function newRun(id: string, workflow: string, seen: Baseline): Run {
  return { id, workflow, chosen: false, seen, changes: [], gates: {}, working: false, turnBlocks: 0 };
}

export function recordOf(run: Run, skill: string): StepRecord {
  return Object.hasOwn(run.gates, skill) ? run.gates[skill] : { blocks: 0, rejections: 0 };
}

/** Ties a claim to one gate of one run. Being derived, it is the same for every hook that asks. */
export function tokenOf(run: Run, skill: string): string {
  return fingerprint(`${skill} ${run.id}`).slice(0, 8);
}

/** Two rounds of FNV-1a. It tells texts apart, not forgeries; SHA-256 is only to be had asynchronously. */
export function fingerprint(text: string): string {
  let [forwards, backwards] = [0x811c9dc5, 0x811c9dc5];
  for (let at = 0; at < text.length; at++) {
    forwards = Math.imul(forwards ^ text.charCodeAt(at), 0x01000193);
    backwards = Math.imul(backwards ^ text.charCodeAt(text.length - 1 - at), 0x01000193);
  }
  return [forwards, backwards].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}
