import { appendLog, type LogEntry } from "../marker/log.ts";
import type { Store } from "../marker/store.ts";
import { maskSecrets } from "../scan/mask.ts";

const DETAIL_LENGTH = 300;
/** Secrets are masked before the cut, which could otherwise leave half of one unrecognised. */
const MASKED_LENGTH = 20_000;

/** The start of `text`, without secrets. */
export function maskedStart(text: string): string {
  return maskSecrets(text.slice(0, MASKED_LENGTH)).slice(0, DETAIL_LENGTH);
}

/** Adds a line to the log, with secrets masked. */
export function writeLog(store: Store, entry: LogEntry): void {
  appendLog(store, { ...entry, detail: entry.detail && maskedStart(entry.detail) });
}
