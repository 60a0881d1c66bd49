import { dirname } from "../core/paths.ts";

/** The result of `action`, or undefined when it meets a file that does not exist. */
export function ifExists<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}

export function namesIn(dir: string): string[] {
  return ifExists(() => Array.from(Deno.readDirSync(dir), (entry) => entry.name)) ?? [];
}

/** A reader, or a crash, sees the old text or the new and nothing between. */
export function writeAtomically(path: string, text: string): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  const draft = `${dirname(path)}/.${Deno.pid}.tmp`;
  try {
    Deno.writeTextFileSync(draft, text);
    Deno.renameSync(draft, path);
  } catch (error) {
    ifExists(() => Deno.removeSync(draft));
    throw error;
  }
}

/** A file to lock. The kernel frees the lock when the process ends, however it ends. */
export function openLock(path: string): Deno.FsFile {
  Deno.mkdirSync(dirname(path), { recursive: true });
  return Deno.openSync(path, { create: true, write: true, truncate: true });
}
