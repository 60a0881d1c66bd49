// A clearance is the worker's answer to one call, left for hooks/cleared.sh in `<data>/cleared/<host's pid>.<hook>.<n>`.
// Its first line is the hook's output, or "pass". Each other line is a piece of JSON that the hook's payload must hold,
// byte for byte, so a call that was rewritten since, or that another process makes, matches no file.
//
// It is a file because an environment variable would show the call's text to the agent's commands.
import { ifExists, namesIn, writeAtomically } from "../../../marker/files.ts";
import type { CallPayload, ClearableHook } from "./protocol.ts";

/** The hook starts within milliseconds, unless something holds the call up; the facts may then have changed. */
const LIFETIME_MS = 3000;
const ABANDONED_MS = 60_000;
/** More than the host runs calls at once. */
const MAX_FILES = 16;
/** The size from which starting `cat` beats the shell's `read`. */
const LARGE = 1500;

export interface Clearance {
  readonly hook: ClearableHook;
  readonly payload: CallPayload;
  /** What the hook is to print. */
  readonly output: string;
  readonly extraLength: number;
}

export class Clearances implements Disposable {
  readonly #dir: string;
  /** The timer that removes each file, oldest first. */
  readonly #live = new Map<string, ReturnType<typeof setTimeout>>();
  #serial = 0;

  /** Removes what earlier workers left behind. */
  constructor(dataDir: string, readonly hostPid: string) {
    this.#dir = `${dataDir}/cleared`;
    Deno.mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    for (const name of namesIn(this.#dir)) {
      const path = `${this.#dir}/${name}`;
      const age = Date.now() - Number(ifExists(() => Deno.lstatSync(path).mtime));
      if (name.startsWith(`${hostPid}.`) || age > ABANDONED_MS) this.#remove(path);
    }
  }

  issue({ hook, payload, output, extraLength }: Clearance): void {
    const text = `${[output || "pass", ...partsOf(hook, payload)].join("\n")}\n`;
    const size = text.length + extraLength / 2 > LARGE ? ".large" : "";
    const path = `${this.#dir}/${this.hostPid}.${hook}.${++this.#serial}${size}`;
    writeAtomically(path, text);
    this.#live.set(path, setTimeout(() => this.#remove(path), LIFETIME_MS));
    if (this.#live.size > MAX_FILES) this.#remove(this.#live.keys().next().value!);
  }

  [Symbol.dispose](): void {
    for (const path of this.#live.keys()) this.#remove(path);
  }

  #remove(path: string): void {
    clearTimeout(this.#live.get(path));
    this.#live.delete(path);
    ifExists(() => Deno.removeSync(path));
  }
}

function partsOf(hook: ClearableHook, payload: CallPayload): string[] {
  const { session_id, cwd, permission_mode, tool_name, tool_input, tool_use_id } = payload;
  const hook_event_name = hook.endsWith("-done") ? "PostToolUse" : "PreToolUse";
  // Gates do not run in plan mode, so an answer that was reached in it holds only there.
  const plan = permission_mode === "plan" ? [{ permission_mode }] : [];
  return [{ tool_use_id }, { session_id }, { cwd }, { hook_event_name }, { tool_name, tool_input }, ...plan]
    .map((fields) => JSON.stringify(fields).slice(1, -1));
}
