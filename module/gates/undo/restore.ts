// Puts files back. Only the `harness` command runs this, since hooks may not open the work tree.
import { dirname } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { ABSENT, blobOf, type FileChange, type Version } from "../../git/changes.ts";
import { namesIn } from "../../marker/files.ts";
import { coveredBy, foldersAbove } from "./choose.ts";
import { type Entry, isLoss } from "./history.ts";
import { blobsIn } from "./save.ts";
import { touchedFiles, UNSAVED } from "./snapshot.ts";
import type { Vault } from "./vault.ts";

/** Bounds the memory that restoring takes. */
const BLOBS_AT_ONCE = 32;

/** What an undo does about one of an entry's changes. */
export interface Step extends FileChange {
  /** The file's version now. */
  readonly current: Version;
  /** Why the file stays as it is. */
  readonly left?: string;
}

/** The steps for the changes that are not undone yet. `byPath` says that the user named these files. */
export async function planUndo(vault: Vault, { kind, changes }: Entry, byPath: boolean): Promise<Step[]> {
  const blobs = await blobsIn(vault, vault.index, changes.map(({ path }) => path));
  const touched = new Set((await touchedFiles(vault)).map(({ path }) => path));
  const { root } = vault.repository;

  function currentVersion(path: string): Version {
    const info = firstNonFolder(root, path) === undefined ? lstat(`${root}/${path}`) : undefined;
    if (!info || info.isDirectory) return ABSENT;
    if (!blobs.has(path) || touched.has(path)) return UNSAVED;
    return `${info.isSymlink ? "120000" : info.mode!.toString(8)} ${blobs.get(path)}`;
  }

  function whyLeft(change: FileChange, current: Version): string | undefined {
    if (change.before === UNSAVED) return "it was not saved";
    if (byPath) return undefined;
    if (current !== change.after) return "it has changed again since";
    if (current === UNSAVED) return "it cannot be saved as it is now";
    return kind === "call" || isLoss(change) ? undefined : "this may be later work";
  }

  return changes.flatMap((change) => {
    const current = currentVersion(change.path);
    return current === change.before && current !== UNSAVED
      ? []
      : { ...change, current, left: whyLeft(change, current) };
  });
}

/** Carries out the steps that are not left, and gives all the steps, with the cause for each that failed. */
export async function restore(vault: Vault, steps: readonly Step[]): Promise<Step[]> {
  const { root } = vault.repository;
  const failures = new Map<Step, string>();
  function attempt(step: Step, action: () => void): void {
    try {
      action();
    } catch (error) {
      failures.set(step, messageOf(error));
    }
  }

  const due = steps.filter(({ left }) => left === undefined);
  const writes = due.filter(({ before }) => before !== ABSENT);
  const removals = due.filter(({ before }) => before === ABSENT);
  // A file that the call created goes last, since it may be the moved original, unless it stands in the way.
  const neededFolders = new Set(writes.flatMap(({ path }) => foldersAbove(path)));
  const isBelowWrite = coveredBy(writes.map(({ path }) => `${path}/`));
  const isInTheWay = ({ path }: Step): boolean => neededFolders.has(`${path}/`) || isBelowWrite(path);
  for (const step of removals.filter(isInTheWay)) attempt(step, () => removeFile(root, step.path));
  for (let at = 0; at < writes.length; at += BLOBS_AT_ONCE) {
    const some = writes.slice(at, at + BLOBS_AT_ONCE);
    const blobs = await vault.blobs(some.map(({ before }) => blobOf(before)!));
    for (const step of some) attempt(step, () => writeFile(root, step, blobs.get(blobOf(step.before)!)));
  }
  const unrestored = new Set([...failures.keys()].map(({ before }) => blobOf(before)));
  for (const step of removals.filter((each) => !isInTheWay(each))) {
    if (unrestored.has(blobOf(step.current) ?? "")) failures.set(step, "it is the only copy of a file that failed");
    else attempt(step, () => removeFile(root, step.path));
  }
  return steps.map((step) => failures.has(step) ? { ...step, left: failures.get(step) } : step);
}

/** A reader, or a crash, sees the old file or the new one. A symlink at the path is replaced and never followed. */
function writeFile(root: string, { path, before }: Step, content: Uint8Array | undefined): void {
  if (!content) throw new Error("its saved copy is gone");
  const obstacle = firstNonFolder(root, path);
  if (obstacle !== undefined) throw new Error(`"${obstacle}" is no longer a folder`);
  const target = `${root}/${path}`;
  if (lstat(target)?.isDirectory && !removeIfHollow(target)) {
    throw new Error("a folder with other files is in its place");
  }
  Deno.mkdirSync(dirname(target), { recursive: true });
  const draft = `${dirname(target)}/.harness-undo-${crypto.randomUUID()}`;
  try {
    if (before.startsWith("120000")) {
      Deno.symlinkSync(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(content), draft);
    } else {
      Deno.writeFileSync(draft, content, { createNew: true, mode: 0o600 });
      Deno.chmodSync(draft, parseInt(before, 8) & 0o7777);
    }
    Deno.renameSync(draft, target);
  } finally {
    if (lstat(draft)) Deno.removeSync(draft);
  }
}

/** Like git, it also removes the folders that this leaves empty, but not the one that the user is in. */
function removeFile(root: string, path: string): void {
  Deno.removeSync(`${root}/${path}`);
  for (const folder of foldersAbove(path).reverse().map((each) => `${root}/${each.slice(0, -1)}`)) {
    if (namesIn(folder).length > 0 || folder === Deno.cwd()) return;
    Deno.removeSync(folder);
  }
}

/** Removes a folder that holds nothing but empty folders. */
function removeIfHollow(dir: string): boolean {
  const isHollow = (path: string): boolean =>
    [...Deno.readDirSync(path)].every(({ name, isDirectory }) => isDirectory && isHollow(`${path}/${name}`));
  if (!isHollow(dir)) return false;
  Deno.removeSync(dir, { recursive: true });
  return true;
}

/** The file or symlink that stands where `path` needs a folder. */
function firstNonFolder(root: string, path: string): string | undefined {
  return foldersAbove(path).map((folder) => folder.slice(0, -1))
    .find((folder) => lstat(`${root}/${folder}`)?.isDirectory === false);
}

function lstat(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
    throw error;
  }
}
