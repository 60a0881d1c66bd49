const MODES = ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"] as const;

export type PermissionMode = typeof MODES[number] | "unknown";

/** The fields of a hook's payload that say whose mode it is, and which. */
export interface ModeReport {
  readonly session_id: string;
  readonly agent_id?: string;
  readonly permission_mode?: string;
}

/** Past this many threads, the one that was seen longest ago becomes unknown again. */
const MAX_THREADS = 1000;

/**
 * The permission mode of each session and subagent, as last reported. No event reports Shift+Tab, so an answer can be
 * stale: it may choose between a question and a denial, and must never be what lets a call through.
 *
 * ```ts
 * import assert from "assert";
 *
 * const modes = new ModeTracker();
 * modes.note({ session_id: "one", permission_mode: "plan" });
 * assert.equal(modes.modeOf("one"), "plan");
 * assert.equal(modes.modeOf("one", "a subagent"), "unknown");
 * ```
 */
export class ModeTracker {
  readonly #modes = new Map<string, PermissionMode>();

  /** An event without a mode changes nothing. A mode that this release does not know is "unknown". */
  note({ session_id, agent_id, permission_mode }: ModeReport): void {
    if (permission_mode === undefined) return;
    this.forget(session_id, agent_id);
    this.#modes.set(keyOf(session_id, agent_id), MODES.find((mode) => mode === permission_mode) ?? "unknown");
    if (this.#modes.size > MAX_THREADS) this.#modes.delete(this.#modes.keys().next().value!);
  }

  /** A subagent's definition can set a mode of its own, so it never inherits the session's here. */
  modeOf(session: string, agent?: string): PermissionMode {
    return this.#modes.get(keyOf(session, agent)) ?? "unknown";
  }

  forget(session: string, agent?: string): void {
    this.#modes.delete(keyOf(session, agent));
  }
}

function keyOf(session: string, agent: string = ""): string {
  return JSON.stringify([session, agent]);
}
