// The tool calls whose changes to files are to be recorded when they end. Each has a file that hooks/watched.sh reads:
//
//   line 1   the index that lists the work tree's files; empty when only Deno can tell what the call did
//   line 2   the work tree's root
//   line 3   the gate's note, as JSON
//   the rest files that the index lacks, and that must still be there
//
// The shell empties the file of a call that changed nothing.
import { tryParse } from "../core/json.ts";
import { ifExists, namesIn, writeAtomically } from "./files.ts";
import type { Store } from "./store.ts";

/** A call that the user declined never ends, so only the newest calls are kept, and only this long. */
const MOST_CALLS = 32;
const STALE_MS = 6 * 60 * 60 * 1000;
const MOST_OTHER_FILES = 100;

/** What the shell compares to see that a call changed nothing. */
export interface QuickCheck {
  readonly index: string;
  readonly root: string;
  readonly otherFiles: readonly string[];
}

export function watchCall(store: Store, call: string, note: unknown, check?: QuickCheck): void {
  const { index = "", root = "", otherFiles = [] } = check ?? {};
  const fits = otherFiles.length <= MOST_OTHER_FILES && !`${index}${root}${otherFiles}`.includes("\n");
  const lines = fits ? [index, root, JSON.stringify(note), ...otherFiles] : ["", "", JSON.stringify(note)];
  writeAtomically(pathOf(store, call), `${lines.join("\n")}\n`);
}

/** The note of a call that has not ended. */
export function watchedCall<Note>(store: Store, call: string): Note | undefined {
  try {
    return tryParse(Deno.readTextFileSync(pathOf(store, call)).split("\n")[2] ?? "") as Note | undefined;
  } catch {
    // A store that cannot be read was reported when the call began.
    return undefined;
  }
}

export function unwatchCall(store: Store, call: string): void {
  ifExists(() => Deno.removeSync(pathOf(store, call)));
}

/** Removes the files of calls that have ended, or never will. */
export function dropEndedCalls(store: Store): void {
  const dir = `${store.dir}/undo/calls`;
  const files = namesIn(dir).flatMap((name) => {
    const info = ifExists(() => Deno.lstatSync(`${dir}/${name}`));
    return info ? { name, age: info.size === 0 ? Infinity : Date.now() - Number(info.mtime) } : [];
  });
  for (const [rank, { name, age }] of files.sort((a, b) => a.age - b.age).entries()) {
    if (age > STALE_MS || rank >= MOST_CALLS) ifExists(() => Deno.removeSync(`${dir}/${name}`));
  }
}

function pathOf(store: Store, call: string): string {
  return `${store.dir}/undo/calls/${encodeURIComponent(call)}.call`;
}
