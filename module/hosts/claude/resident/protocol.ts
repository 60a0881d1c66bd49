// What the hooks module and its worker say to each other, as one line of JSON each way.
import type { Job } from "../../../review/job.ts";

/** The hooks whose work the worker can do ahead of them. */
export type ClearableHook = "command" | "edit" | "command-done" | "edit-done";

/** The fields of a hook's payload that the module can know. */
export interface CallPayload {
  readonly session_id: string;
  readonly cwd: string;
  /** Absent when the tracker does not know it. */
  readonly permission_mode?: string;
  readonly agent_id?: string;
  readonly tool_name: string;
  readonly tool_input: unknown;
  readonly tool_use_id: string;
}

export interface StatusQuestion {
  readonly kind: "status";
  readonly session: string;
  readonly planMode: boolean;
  /** The types of the subagents that are running. */
  readonly agents: readonly string[];
}

export type Question =
  /** `extraLength` is roughly how much more the real payload holds, such as the tool's response. */
  | { readonly kind: "call"; readonly hook: ClearableHook; readonly payload: CallPayload; readonly extraLength: number }
  | StatusQuestion;

/** `location` is what hooks/locate.sh has just found. */
export type Request = Question & { readonly location: readonly string[] };

export type Reply =
  | { readonly kind: "cleared" }
  /** The call is left to the command hook. */
  | { readonly kind: "left" }
  /** The location lies outside this worker's grant. */
  | { readonly kind: "moved" }
  | { readonly kind: "status"; readonly text?: string };

/** An agent that a command hook wants the module to run. */
export interface PostedJob extends Job {
  /** The tool call whose hook asks; "" at a stop. */
  readonly call: string;
  /** The subagent whose hook asks; absent for the main agent. */
  readonly askedBy?: string;
}
