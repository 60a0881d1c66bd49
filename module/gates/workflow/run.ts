// A run is one use of a workflow in a work tree, from its start to the push. This is its stored form.
import type { Baseline } from "../../git/attribution.ts";
import type { FileChange } from "../../git/changes.ts";

/** All that a gate's result depends on. The result holds while these stay the same. */
export interface StepInputs {
  /** The gate's own definition, as JSON. */
  readonly gate: string;
  /** A hash of the agent's changes that the gate covers, or "" for none. */
  readonly files: string;
  /** A hash of the report that the gate reads, or "" for none. */
  readonly read: string;
  /** A hash of the whole diff that a reviewer got. A fix for its rejection may lie outside the gate's `when`. */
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
  /** Set once the user has said yes to this report. */
  readonly approved?: boolean;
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
}

export interface Change extends FileChange {
  /** The lines added and removed. They are counted only where a gate has `min_lines`. */
  readonly lines?: number;
}

export interface Run {
  readonly id: string;
  readonly workflow: string;
  /** The work tree, for the clone's others to name. */
  readonly root?: string;
  /** Whether `harness flow` named it, which is more than being the default. */
  readonly chosen: boolean;
  /** Set while a run that came from another one has not been named itself, so that no gate is due without a change. */
  readonly dormant?: boolean;
  readonly ticket?: string;
  /** The id of the run that fetched the ticket, if another did. Without `ticket`, it was an earlier task's. */
  readonly ticketFrom?: string;
  readonly seen: Baseline;
  /** What the agent has changed since the run began, committed or not, in order of path. */
  readonly changes: readonly Change[];
  /** The changes of earlier tasks, which have passed their gates but have not been pushed. */
  readonly earlier?: readonly FileChange[];
  /** Set once a turn has ended with every gate passed. After the user's next prompt, a change begins a new task. */
  readonly finished?: "stopped" | "prompted";
  /** The sessions that have worked on it. It is the last one's now. */
  readonly sessions?: readonly string[];
  /** Set when it is this session's own run, beside the work tree's. */
  readonly side?: string;
  /**
   * The sessions whose turn has changed a file or dealt with a gate, and whether a stop has seen that. Any other session
   * may end its turn freely. "" stands for the next session that stops.
   */
  readonly activity?: Readonly<Record<string, "worked" | "stopped">>;
  /** Set from when Harness has had a plan made until the agent has been given it. */
  readonly planUntold?: boolean;
  /** The files of the agent's commits, which may have left the work tree with their branch. */
  readonly committed?: readonly string[];
  readonly gates: Readonly<Record<string, StepRecord>>;
  /** Set from the agent's first write to the end of its turn. After an interruption, the next prompt finds it set. */
  readonly working: boolean;
  /** How often the agent has been sent back in this turn. */
  readonly turnBlocks: number;
  /** Lets this turn end with a gate open. It is what the user is then told. */
  readonly release?: string;
  /** Absent from a run that 0.1.0 stored, until `migrate` has converted it. */
  readonly hash?: "sha256";
  /** The tokens of such a run, which the agent may already hold. */
  readonly tokens?: Readonly<Record<string, string>>;
}

export function newRun(id: string, workflow: string, seen: Baseline): Run {
  return { id, workflow, chosen: false, seen, changes: [], gates: {}, working: false, turnBlocks: 0, hash: "sha256" };
}

/** The run after `session` has changed a file or dealt with a gate. */
export function withWork(run: Run, session: string): Run {
  const sessions = run.sessions ?? (session === "" ? undefined : [session]);
  return { ...run, sessions, activity: { ...run.activity, [session]: "worked" } };
}

/** A run of the same workflow that has nothing to do yet. */
export function runAfter({ workflow, chosen, seen, root }: Run, id: string): Run {
  return { ...newRun(id, workflow, seen), chosen, root, dormant: true };
}

export function recordOf(run: Run, skill: string): StepRecord {
  return Object.hasOwn(run.gates, skill) ? run.gates[skill] : { blocks: 0, rejections: 0 };
}

/** Ties a claim to one gate of one run. Being derived, it is the same for every hook that asks. */
export function tokenOf(run: Run, skill: string): string {
  return run.tokens && Object.hasOwn(run.tokens, skill)
    ? run.tokens[skill]
    : fingerprint(`${skill} ${run.id}`).slice(0, 8);
}

/**
 * The same hash as `digest(text)`, for code that holds the store's lock and so cannot wait. Its first call loads
 * `node:crypto`, which takes longer than all the rest of judging an edit, so an edit that passes must not need it.
 */
export function fingerprint(text: string): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(JSON.stringify([text])).digest("hex");
}
