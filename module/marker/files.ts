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

/** Undefined when nothing is at `path`, also because one of its folders is a file. */
export function lstat(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
    throw error;
  }
}

export function namesIn(dir: string): string[] {
  return ifExists(() => Array.from(Deno.readDirSync(dir), (entry) => entry.name)) ?? [];
}

/** Makes a folder, and any above it that are missing, for this user alone. */
export function makePrivateDir(path: string): void {
  Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A reader, or a crash, sees the old text or the new and nothing between. */
export function writeAtomically(path: string, text: string): void {
  makePrivateDir(dirname(path));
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
  makePrivateDir(dirname(path));
  return Deno.openSync(path, { create: true, write: true, truncate: true });
}
