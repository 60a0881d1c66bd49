// Files that belong to the user: written atomically, through a symlink, with their mode.
import { UsageError } from "../../core/verb.ts";
import { ifExists } from "../../marker/files.ts";
import { dirname, resolve } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { run, scratchDir } from "../../process/run.ts";
import { removeAll } from "./tree.ts";

const MAX_BYTES = 4 * 1024 * 1024;

/** The text with its BOM, or undefined when there is no file. */
export function readUserFile(path: string): string | undefined {
  const info = ifExists(() => Deno.statSync(path));
  if (!info) return undefined;
  if (!info.isFile) throw new UsageError(`Cannot read "${path}": it is not a file`);
  if (info.size > MAX_BYTES) throw new UsageError(`Cannot read "${path}": it is larger than 4 MB`);
  const bytes = Deno.readFileSync(path);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new UsageError(`Cannot read "${path}": it is not UTF-8. Save it as UTF-8 and try again.`);
  }
}

/** `undefined` removes the file. */
export function writeUserFile(path: string, text: string | undefined): void {
  const target = followLinks(path);
  if (text === undefined) return removeAll(target);
  const draft = `${target}.${Deno.pid}.tmp`;
  try {
    Deno.mkdirSync(dirname(target), { recursive: true });
    const mode = ifExists(() => Deno.statSync(target).mode! & 0o777);
    Deno.writeTextFileSync(draft, text, { mode });
    Deno.renameSync(draft, target);
  } catch (error) {
    removeAll(draft);
    throw new Error(`Cannot write "${target}": ${messageOf(error)}`);
  }
}

/** Copies the file to a name that is not taken, so that no earlier backup is lost, and gives that name. */
export function backUp(path: string): string | undefined {
  const text = readUserFile(path);
  if (text === undefined) return undefined;
  for (let n = 1;; n++) {
    const backup = `${path}.harness-backup${n === 1 ? "" : `-${n}`}`;
    const held = readUserFile(backup);
    if (held === undefined) Deno.copyFileSync(path, backup);
    if (held === undefined || held === text) return backup;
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

/** The link's target need not exist yet. */
function followLinks(path: string): string {
  if (!ifExists(() => Deno.lstatSync(path))?.isSymlink) return path;
  return ifExists(() => Deno.realPathSync(path)) ??
    followLinks(resolve(Deno.realPathSync(dirname(path)), Deno.readLinkSync(path)));
}
