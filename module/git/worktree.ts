// Reads a work tree's file through git, since a hook's grant does not cover the work tree.
import { resolve } from "../core/paths.ts";
import { runGit, spawnGit } from "./run.ts";

const DEFAULT_LIMIT = 4 * 1024 * 1024;

/**
 * The text of a file, tracked or not, or undefined when there is none. It follows symlinks and drops a BOM. Throws for a
 * folder, a binary or UTF-16 file, or one of more than `limit` bytes.
 */
export async function readWorkFile(
  dir: string,
  path: string,
  limit: number = DEFAULT_LIMIT,
): Promise<string | undefined> {
  // Merging no change into a file prints it byte for byte.
  const child = spawnGit("/", ["merge-file", "--stdout", resolve(dir, path), "/dev/null", "/dev/null"]);
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  if (code === 0 && stdout.length <= limit) return decoder.decode(stdout);
  if (code === 0) throw new Error(`Cannot read "${path}": it is larger than ${limit / 1024} KB`);
  const complaint = decoder.decode(stderr).trim();
  if (/No such file|Not a directory/.test(complaint)) return undefined;
  const cause = complaint.includes("binary") ? "it is not UTF-8 text; save it as UTF-8" : complaint;
  throw new Error(`Cannot read "${path}": ${cause}`);
}

/** Stands for no file, in place of a blob's id. */
export const NO_FILE = "none";

/** The blob that git would make of each file; undefined for one that cannot be read. */
export async function blobsOf(root: string, paths: readonly string[]): Promise<(string | undefined)[]> {
  const blobs: (string | undefined)[] = [];
  while (blobs.length < paths.length) {
    // Git stops at the first file that it cannot read.
    const args = ["-c", "core.safecrlf=false", "hash-object", "--", ...paths.slice(blobs.length)];
    const { code, stdout, stderr } = await runGit(root, args);
    blobs.push(...stdout.match(/\w+/g) ?? [], ...code === 0 ? [] : [/No such file/.test(stderr) ? NO_FILE : undefined]);
  }
  return blobs;
}
