// Reads and writes files that belong to the user. A write is atomic, follows a symlink and keeps the file's mode.
import { UsageError } from "../../core/verb.ts";
import { ifExists } from "../../marker/files.ts";
import { dirname, resolve } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { run, scratchDir } from "../../process/run.ts";
import { statOf } from "./places.ts";
import { removeAll } from "./tree.ts";

const MAX_BYTES = 4 * 1024 * 1024;

/** The text with its BOM, or undefined when there is no file. */
export function readUserFile(path: string): string | undefined {
  const info = ifExists(() => Deno.statSync(path));
  // A host's sandbox mounts /dev/null where a settings file does not exist, so that the agent cannot create it.
  if (!info || info.isCharDevice) return undefined;
  if (!info.isFile) throw new UsageError(`Cannot read "${path}": it is not a file`);
  if (info.size > MAX_BYTES) throw new UsageError(`Cannot read "${path}": it is larger than 4 MB`);
  const bytes = Deno.readFileSync(path);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new UsageError(`Cannot read "${path}": it is not UTF-8. Save it as UTF-8 and try again.`);
  }
}

/** `undefined` removes the file. `newMode` is for a file that does not exist yet. */
export function writeUserFile(path: string, text: string | undefined, newMode?: number): void {
  const target = followLinks(path);
  if (text === undefined) return removeAll(target);
  const draft = `${target}.${Deno.pid}.tmp`;
  try {
    Deno.mkdirSync(dirname(target), { recursive: true });
    const mode = ifExists(() => Deno.statSync(target).mode! & 0o777) ?? newMode;
    Deno.writeTextFileSync(draft, text, { mode });
    Deno.renameSync(draft, target);
  } catch (error) {
    if (statOf(draft)) removeAll(draft);
    throw new Error(`Cannot write "${target}": ${messageOf(error)}`);
  }
}

/** A name for a backup of the file that loses no earlier backup. It may already hold the same text. */
export function backupPath(path: string): string {
  const text = readUserFile(path);
  for (let n = 1;; n++) {
    const backup = `${path}.harness-backup${n === 1 ? "" : `-${n}`}`;
    if ((readUserFile(backup) ?? text) === text) return backup;
  }
}

/** Runs a host's own command, and undoes its rewriting of `path`, which drops a BOM, line ends or layout. */
export async function keepingText<T>(path: string, action: () => Promise<T>): Promise<T> {
  const text = readUserFile(path);
  try {
    return await action();
  } finally {
    if (readUserFile(path) !== text) writeUserFile(path, text);
  }
}

/** The lines that differ, without context: other lines of a settings file may hold keys. */
export async function changedLines(before: string = "", after: string = ""): Promise<string[]> {
  using scratch = scratchDir();
  Deno.writeTextFileSync(`${scratch.path}/a`, before);
  Deno.writeTextFileSync(`${scratch.path}/b`, after);
  const diff = ["git", "diff", "--no-index", "--no-color", "--no-ext-diff", "--text", "-U0", "a", "b"];
  const { stdout } = await run(diff, { cwd: scratch.path });
  return stdout.slice(stdout.indexOf("\n@@")).split(/\r?\n/).filter((line) => /^[+-]/.test(line));
}

/** Where a write to `path` lands. A link's target need not exist yet. */
export function followLinks(path: string): string {
  if (!ifExists(() => Deno.lstatSync(path))?.isSymlink) return path;
  return ifExists(() => Deno.realPathSync(path)) ??
    followLinks(resolve(Deno.realPathSync(dirname(path)), Deno.readLinkSync(path)));
}
