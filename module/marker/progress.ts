// What a hook is busy with, for the status line. A note counts while its process holds the lock on it, so one that was
// interrupted leaves nothing that looks like work.
import { ifExists, namesIn, openLock } from "./files.ts";
import type { Store } from "./store.ts";

let note: { readonly path: string; readonly lock: Deno.FsFile } | undefined;

function folderOf(store: Store): string {
  return store.filePath("progress");
}

/** Replaces this process's note. */
export function noteProgress(store: Store, session: string, text: string): void {
  if (!note) {
    const path = `${folderOf(store)}/${encodeURIComponent(session)}@${Deno.pid}`;
    note = { path, lock: openLock(path) };
    note.lock.lockSync(true);
    addEventListener("unload", () => ifExists(() => Deno.removeSync(path)));
  }
  Deno.writeTextFileSync(note.path, text);
}

/** The notes of the session's hooks that are still running. */
export function workInProgress(store: Store, session: string): string[] {
  return namesIn(folderOf(store)).filter((name) => name.startsWith(`${encodeURIComponent(session)}@`))
    .flatMap((name) =>
      ifExists(() => {
        const path = `${folderOf(store)}/${name}`;
        using file = Deno.openSync(path);
        return file.tryLockSync(false) ? undefined : Deno.readTextFileSync(path);
      }) || []
    );
}
