import { ifExists } from "./files.ts";
import type { Store } from "./store.ts";

const LOG_VERSION = 1;
/** Past this size the log replaces the one older file, so that the two never pass twice this. */
export const LOG_BYTES = 16 * 1024 * 1024;

export interface LogEntry {
  /** The gate, or for a refusal the rule's family: "check", "review", "workflow", "git", "secrets"… */
  readonly gate: string;
  readonly outcome:
    /** What the agent was told. The engine logs these itself. */
    | "refused"
    | "asked"
    | "overridden"
    /** How a check, a review or a workflow gate ended; `reused` when a marker saved the run. */
    | "passed"
    | "rejected"
    | "could-not-run"
    | "reused"
    | "skipped"
    /** What the user decided. */
    | "granted"
    | "accepted"
    | "dismissed"
    | "trusted"
    /** Anything else worth a line, such as the start of a workflow. */
    | "noted";
  /** The rule's id, or the name of the check or gate. */
  readonly name?: string;
  readonly detail?: string;
  /** How long it ran. */
  readonly ms?: number;
  /** How many findings a review had. */
  readonly findings?: number;
  /** How many tokens an agent used, where its host says. */
  readonly tokens?: number;
  readonly session?: string;
}

export interface LogRecord extends LogEntry {
  readonly version: number;
  readonly at: string;
  readonly by: string;
}

/** Never throws: a log that cannot be written is one of the store's `problems`. */
export function appendLog(store: Store, entry: LogEntry): void {
  const record: LogRecord = { version: LOG_VERSION, at: new Date().toISOString(), by: store.by, ...entry };
  const [older, current] = logPaths(store);
  store.attempt("write the log", () =>
    store.locked(() => {
      if ((ifExists(() => Deno.statSync(current).size) ?? 0) > LOG_BYTES) Deno.renameSync(current, older);
      Deno.writeTextFileSync(current, `${endsMidLine(current) ? "\n" : ""}${JSON.stringify(record)}\n`, {
        append: true,
      });
    }));
}

/** The records, newest first. Lines that a full disk cut short are one of the store's `problems`. */
export function* readLog(store: Store): Generator<LogRecord> {
  for (const path of logPaths(store).reverse()) {
    const text = ifExists(() => Deno.readTextFileSync(path)) ?? "";
    for (let end = text.length; end > 0;) {
      const start = text.lastIndexOf("\n", end - 1);
      const line = text.slice(start + 1, end);
      end = start;
      const record = line.trim() === "" ? undefined : parseRecord(line);
      if (record) yield record;
      else if (record === null) store.problems.add(`Skipped a damaged line of "${path}"`);
    }
  }
}

function parseRecord(line: string): LogRecord | null {
  try {
    const record: LogRecord = JSON.parse(line);
    return typeof record.at === "string" && typeof record.gate === "string" ? record : null;
  } catch {
    return null;
  }
}

function logPaths(store: Store): [older: string, current: string] {
  return [`${store.dir}/log.1.jsonl`, `${store.dir}/log.jsonl`];
}

function endsMidLine(path: string): boolean {
  using file = ifExists(() => Deno.openSync(path));
  if (!file || file.statSync().size === 0) return false;
  const last = new Uint8Array(1);
  file.seekSync(-1, Deno.SeekMode.End);
  file.readSync(last);
  return last[0] !== "\n".charCodeAt(0);
}
